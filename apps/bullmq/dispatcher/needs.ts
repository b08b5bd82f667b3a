// From a job in Redis to a task.

import { TaskfitError, type TaskSpec } from "taskfit";
import { fieldError, invalidField } from "../../support/errors.js";
import { isObject } from "../../support/objects.js";
import type { DispatcherOptions, Needs } from "../types.js";
import type { WaitingJob } from "./store.js";

export type NeedsOf = NonNullable<DispatcherOptions["needs"]>;

const NOT_NEEDS: Record<string, string> = {
  id: "use the job's own id",
  priority: "use the job's own priority",
  worker: "give the runner a label, and select that",
  movable: "a job is never moved",
  preempt: "a job is never evicted",
};

/** Later than any job's timestamp for the next century, and so a scale on which they are all under a half. */
const END_OF_TIME = 2 ** 44;

export const needsInData: NeedsOf = ({ data }) => data?.needs;

function checkNeeds(needs: unknown): Needs {
  if (needs instanceof Promise) throw fieldError(["needs"], "gave a promise, but may not be async");
  if (!isObject(needs)) throw invalidField(["needs"], "an object", needs);
  for (const [field, advice] of Object.entries(NOT_NEEDS)) {
    if (needs[field] !== undefined) throw fieldError(["needs", field], `not allowed here: ${advice}`);
  }
  return needs;
}

/** BullMQ's priorities run the other way. A fraction puts a job at the front of its own, where BullMQ would. */
function priorityOf(job: WaitingJob, goesFirst: boolean): number {
  if (goesFirst) return 0.5 - job.priority;
  return (job.isLifo ? job.timestamp / END_OF_TIME : 0) - job.priority;
}

/** The error, if the job's data or the user's function is at fault. */
export function taskOf(job: WaitingJob, needsOf: NeedsOf, goesFirst: boolean): TaskSpec | Error {
  try {
    const needs = job.isDoomed ? {} : needsOf({ id: job.id, name: job.name, data: JSON.parse(job.data) });
    return { ...checkNeeds(needs ?? {}), priority: priorityOf(job, goesFirst) };
  } catch (error) {
    if (error instanceof TaskfitError) return error;
    return new Error(`needs: ${error instanceof Error ? error.message : error}`);
  }
}
