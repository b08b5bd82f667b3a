import { TaskField } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { TaskfitError } from "../core/errors.js";
import { checkName, checkObject, type Fields, isObject, unknownField } from "./check.js";
import { writeDemands } from "./encode-resources.js";
import { writeSelector, writeTolerations } from "./encode-selector.js";
import type { Roster } from "./roster.js";

const TASK_FIELDS = ["id", "resources", "selector", "tolerations", "worker"];

/**
 * What `prepare` returns. It holds nothing in the core, so it needs no freeing and works with any engine:
 * when the ids in its words are not that engine's present ones, it is encoded again from its own copy of the task.
 */
export class Prepared {
  readonly #spec: Fields;
  /** Kept apart from the rest, since workers come and go. */
  readonly #worker: unknown;
  #words: Float64Array = new Float64Array(0);
  #epoch: object | undefined;

  constructor(spec: Fields) {
    this.#spec = { ...(copyOf(spec) as Fields), worker: undefined };
    this.#worker = spec.worker;
  }

  static is(task: unknown): task is Prepared {
    return task instanceof Prepared;
  }

  static write(core: Core, roster: Roster, task: Prepared): void {
    if (task.#epoch === core.names.epoch) {
      core.inbox.writeAll(task.#words);
    } else {
      const start = core.inbox.length;
      writeSpec(core, roster, task.#spec);
      task.#words = core.inbox.copyFrom(start);
      task.#epoch = core.names.epoch;
    }
    if (task.#worker !== undefined) writeField(core, roster, "worker", task.#worker);
  }
}

/** A deep copy of a value that has passed its checks. */
export function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isObject(value)) return value;
  const entries: [string, unknown][] = [];
  for (const name in value) {
    if (value[name] !== undefined) entries.push([name, copyOf(value[name])]);
  }
  return Object.fromEntries(entries);
}

function writeField(core: Core, roster: Roster, name: string, value: unknown): void {
  const inbox = core.inbox;
  switch (name) {
    case "id":
      inbox.write(TaskField.Id);
      inbox.writeText(checkName(value, "id"));
      break;
    case "selector":
      inbox.write(TaskField.Selector);
      writeSelector(core, value, "selector");
      break;
    case "tolerations":
      inbox.write(TaskField.Tolerations);
      writeTolerations(core, value);
      break;
    case "worker":
      inbox.write(TaskField.Worker);
      inbox.write(roster.find(checkName(value, "worker")) ?? 0);
      break;
    default:
      throw misplacedField(name, value);
  }
}

function misplacedField(name: string, value: unknown): TaskfitError {
  const error = unknownField("", name, TASK_FIELDS);
  const looksLikeAmount = typeof value === "number" || typeof value === "string";
  return looksLikeAmount ? new TaskfitError(error.code, `${error.message}. Amounts go under resources`) : error;
}

function writeSpec(core: Core, roster: Roster, spec: Fields): void {
  if (spec.resources === undefined) core.inbox.write(0);
  else writeDemands(core, spec.resources);
  for (const name in spec) {
    if (name !== "resources" && spec[name] !== undefined) writeField(core, roster, name, spec[name]);
  }
}

/** Checks a task and adds it to the message. Returns its id, if it has one. */
export function writeTask(core: Core, roster: Roster, task: unknown): string | undefined {
  const inbox = core.inbox;
  const lengthAt = inbox.skip();
  const isPrepared = Prepared.is(task);
  if (isPrepared) Prepared.write(core, roster, task);
  else writeSpec(core, roster, checkObject(task, "task"));
  inbox.fill(lengthAt, inbox.length - lengthAt);
  return isPrepared ? undefined : ((task as Fields).id as string | undefined);
}
