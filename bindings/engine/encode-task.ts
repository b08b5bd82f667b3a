import { TaskField } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { errorAt, TaskfitError } from "../core/errors.js";
import { checkFinite, checkName, checkObject, type Fields, isObject, unknownField } from "./check.js";
import { tenantId } from "./encode-labels.js";
import { writeDemands } from "./encode-resources.js";
import { writeSelector, writeTolerations } from "./encode-selector.js";
import { writePreferences, writeSpread } from "./encode-wishes.js";
import type { Roster } from "./roster.js";

const SHAPE_FIELDS = ["resources", "selector", "tolerations", "worker", "prefer", "spread", "priority", "tenant"];
const TASK_FIELDS = ["id", ...SHAPE_FIELDS];

/**
 * What `prepare` returns. It holds nothing in the core, so it needs no freeing and works with any engine:
 * when the ids in its words are not that engine's present ones, it is encoded again from its own copy of the task.
 */
export class Prepared {
  /** A copy has this field and none of the private ones, and so is refused, not taken for a task that needs nothing. */
  readonly prepared = true;
  readonly #spec: Fields;
  #words: Float64Array = new Float64Array(0);
  #epoch: object | undefined;

  private constructor(spec: Fields) {
    this.#spec = Object.fromEntries(SHAPE_FIELDS.map((name) => [name, copyOf(spec[name])]));
  }

  /** For a task that has passed its checks. Any id is left out. */
  static of(task: unknown): Prepared {
    return task instanceof Prepared ? task : new Prepared(task as Fields);
  }

  static specOf(task: unknown): Fields {
    return task instanceof Prepared ? task.#spec : (task as Fields);
  }

  static write(core: Core, roster: Roster, task: Prepared): void {
    if (task.#epoch === core.names.epoch) {
      core.inbox.writeAll(task.#words);
      return;
    }
    const start = core.inbox.length;
    writeShape(core, roster, task.#spec);
    task.#words = core.inbox.copyFrom(start);
    task.#epoch = core.names.epoch;
  }
}

function copyOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isObject(value)) return value;
  const entries: [string, unknown][] = [];
  for (const name in value) entries.push([name, copyOf(value[name])]);
  return Object.fromEntries(entries);
}

function misplacedField(name: string, value: unknown): TaskfitError {
  if (name === "prepared") return errorAt("prepared", "invalid-input", "a prepared task cannot be copied or added to");
  const error = unknownField("", name, TASK_FIELDS);
  const looksLikeAmount = typeof value === "number" || typeof value === "string";
  return looksLikeAmount
    ? new TaskfitError(error.code, `${error.message}. Amounts go under resources`, error.path)
    : error;
}

function writeRules(core: Core, roster: Roster, spec: Fields): void {
  const { inbox, names } = core;
  const { selector, tolerations, worker } = spec;
  if (selector !== undefined) {
    inbox.write(TaskField.Selector);
    writeSelector(core, selector, "selector");
  }
  if (tolerations !== undefined) {
    inbox.write(TaskField.Tolerations);
    writeTolerations(core, tolerations);
  }
  if (worker !== undefined) {
    const id = checkName(worker, "worker");
    inbox.write(TaskField.Worker);
    inbox.write(names.pins.get(id) ?? names.addPin(id, roster.find(id) ?? 0));
  }
}

function writeWishes(core: Core, { prefer, spread, priority, tenant }: Fields): void {
  const inbox = core.inbox;
  if (prefer !== undefined) {
    inbox.write(TaskField.Prefer);
    writePreferences(core, prefer);
  }
  if (spread !== undefined) {
    inbox.write(TaskField.Spread);
    writeSpread(core, spread);
  }
  if (priority !== undefined) {
    inbox.write(TaskField.Priority);
    inbox.write(checkFinite(priority, "priority"));
  }
  if (tenant !== undefined) {
    inbox.write(TaskField.Tenant);
    inbox.write(tenantId(core, tenant, "tenant"));
  }
}

/** Everything but the id. */
function writeShape(core: Core, roster: Roster, spec: Fields): void {
  for (const name in spec) {
    const isKnown = name === "resources" || name === "id" || SHAPE_FIELDS.includes(name);
    if (!isKnown && spec[name] !== undefined) throw misplacedField(name, spec[name]);
  }
  const resources = spec.resources;
  if (resources === undefined) core.inbox.write(0);
  else writeDemands(core, resources);
  writeRules(core, roster, spec);
  writeWishes(core, spec);
}

/** Checks a task and adds it to the message, with its id or without. Returns the id, if it has one. */
export function writeTask(core: Core, roster: Roster, task: unknown, withId: boolean): string | undefined {
  const inbox = core.inbox;
  const lengthAt = inbox.skip();
  const isPrepared = task instanceof Prepared;
  if (isPrepared) Prepared.write(core, roster, task);
  else writeShape(core, roster, checkObject(task, "task"));
  const given = isPrepared ? undefined : (task as Fields).id;
  const id = given === undefined ? undefined : checkName(given, "id");
  if (id !== undefined && withId) {
    inbox.write(TaskField.Id);
    inbox.writeText(id);
  }
  inbox.fill(lengthAt, inbox.length - lengthAt);
  return id;
}
