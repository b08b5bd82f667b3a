import { createNameIfNew, findName, hashOfName, names } from "../model/names";
import { NameKind, Refusal } from "../protocol";
import { refuse } from "../support/host";
import { prefetch } from "../support/prefetch";
import { Slice } from "../support/slice";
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
  if (!text) return null;
  const id = tryTakeId(text);
  if (!id) refuse(Refusal.DuplicateTask, changetype<usize>(findId(text)));
  return id;
}

/** The same for an id that is given, but null if it is in use. */
export function tryTakeId(text: usize): TaskId | null {
  const id = createNameIfNew<TaskId>(NameKind.TaskId, text);
  if (id) releaseAtEnd(id);
  return id;
}

/** Starts to load what taking these ids will read, one step for them all at a time. It writes over the list. */
export function prefetchIds(texts: Slice<usize>): void {
  for (let i = 0; i < texts.length; i++) texts.set(i, names.bucketOf(hashOfName(NameKind.TaskId, texts.at(i))));
  for (let i = 0; i < texts.length; i++) prefetch(texts.at(i));
  for (let i = 0; i < texts.length; i++) prefetch(load<usize>(texts.at(i)));
}
