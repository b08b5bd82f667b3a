import type { Core } from "../core/core.js";
import type { Address } from "../core/exports.js";
import type { Epoch } from "../core/shape-cache.js";
import { checkList, checkName, checkObject, copyFields, type Fields, isObject } from "./check.js";
import { TASK_FIELDS, writeShape } from "./encode-shape.js";
import { MAX_SELECTOR_SIZE } from "./limits.js";
import { setEntry } from "./records.js";
import type { WorkerIds } from "./worker-ids.js";

/** No task has objects or lists nested deeper than this. */
const DEEPEST = 7;

function copyOf(value: unknown, depth: number): unknown {
  if (depth === DEEPEST) return value;
  if (Array.isArray(value)) return checkList(value, "task", MAX_SELECTOR_SIZE).map((item) => copyOf(item, depth + 1));
  if (!isObject(value)) return value;
  const copy = copyFields(value, depth === 0 ? TASK_FIELDS : []);
  for (const name in copy) {
    if (typeof copy[name] === "object") setEntry(copy, name, copyOf(copy[name], depth + 1));
  }
  return copy;
}

/**
 * What `prepare` returns: a copy of a task, and the address of its shape in the core that last saw it. If that
 * is another engine's, or has left the cache, the copy is encoded again. So it needs no freeing.
 */
export class Prepared {
  static name = "Prepared";
  /** A copy has this field and none of the private ones, and so is refused, not taken for a task that needs nothing. */
  readonly prepared = true;
  readonly #spec: Fields;
  #shape: Address = 0;
  #epoch: Epoch | undefined;

  constructor(spec: Fields) {
    this.#spec = spec;
  }

  /** Unlike `instanceof`, it is not taken in by a proxy. */
  static is(task: unknown): task is Prepared {
    return task instanceof Prepared && #spec in task;
  }

  /** The task's fields, in a copy that no getter can change. A task past the limits must have been refused already. */
  static specOf(task: unknown): Fields {
    return Prepared.is(task) ? task.#spec : (copyOf(task, 0) as Fields);
  }

  /** The address of its shape in this core, valid until the next call begins. */
  static shapeIn(core: Core, workerIds: WorkerIds, task: Prepared): Address {
    if (task.#epoch !== core.shapes.epoch) {
      task.#shape = cacheShape(core, workerIds, task.#spec, task.#epoch);
      task.#epoch = core.shapes.epoch;
    }
    return task.#shape;
  }
}

/** Checks a task's shape and makes it resident. It leaves the message as it was. */
export function cacheShape(core: Core, workerIds: WorkerIds, spec: Fields, last?: Epoch): Address {
  const start = core.inbox.length;
  writeShape(core, workerIds, spec);
  core.inbox.length = start;
  return core.shapes.add(start, last);
}

/** Checks a task and adds it to the message. Returns its id, if it has one. */
export function writeTask(core: Core, workerIds: WorkerIds, task: unknown): string | undefined {
  if (Prepared.is(task)) {
    core.inbox.writeAddress(Prepared.shapeIn(core, workerIds, task));
    core.inbox.write(0);
    return undefined;
  }
  const spec = (task as Fields)?.constructor === Object ? (task as Fields) : checkObject(task, "task");
  writeShape(core, workerIds, spec);
  const given = spec.id;
  const id = given === undefined ? undefined : checkName(given, "id");
  if (id === undefined) core.inbox.write(0);
  else core.inbox.writeText(id);
  return id;
}
