import { createName, findName } from "../model/names";
import { NameKind, Refusal } from "../protocol";
import { refuse } from "../support/host";
import { TaskId } from "./lease";
import { releaseAtEnd } from "./transaction";

export function findId(text: usize): TaskId | null {
  return changetype<TaskId | null>(findName(NameKind.TaskId, null, text));
}

/**
 * The record for a new task's id, or null if `text` is 0. It is refused if the id is in use. The transaction keeps
 * it until it ends, and after that only a lease or a submission does.
 * @inline
 */
export function takeId(text: usize): TaskId | null {
  return text ? createId(text) : null;
}

function createId(text: usize): TaskId {
  const taken = findId(text);
  if (taken) refuse(Refusal.DuplicateTask, changetype<usize>(taken));
  const id = createName<TaskId>(NameKind.TaskId, null, text);
  releaseAtEnd(id);
  return id;
}
