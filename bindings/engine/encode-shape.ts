import { TaskField } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { errorAt, invalid, TaskfitError } from "../core/errors.js";
import { checkBoolean, checkFinite, checkName, type Fields, isAmong, unknownField } from "./check.js";
import { keyOf, tenantId } from "./encode-labels.js";
import { writePreferences, writeSpread } from "./encode-preferences.js";
import { writeDemands } from "./encode-resources.js";
import { writeSelector, writeTolerations } from "./encode-selector.js";
import type { WorkerIds } from "./worker-ids.js";

const SHAPE_FIELDS = [
  "resources",
  "selector",
  "tolerations",
  "worker",
  "prefer",
  "spread",
  "minimize",
  "movable",
  "priority",
  "tenant",
  "duration",
  "preempt",
];
const NO_RESOURCES = {};
export const TASK_FIELDS = ["id", ...SHAPE_FIELDS];

function misplacedField(name: string, value: unknown): TaskfitError {
  if (name === "prepared") return errorAt("prepared", "invalid-input", "a prepared task cannot be copied or added to");
  const error = unknownField("", name, TASK_FIELDS);
  const looksLikeAmount = typeof value === "number" || typeof value === "string";
  return looksLikeAmount
    ? new TaskfitError(error.code, `${error.message}. Amounts go under resources`, error.path)
    : error;
}

function checkField(spec: Fields, name: string): void {
  if (!isAmong(name, SHAPE_FIELDS) && spec[name] !== undefined) throw misplacedField(name, spec[name]);
}

function writeRules(core: Core, workerIds: WorkerIds, spec: Fields): void {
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
    inbox.write(names.workerIds.get(id) ?? names.addWorkerId(id, workerIds.find(id) ?? 0));
  }
}

function writeWishes(core: Core, { prefer, spread, minimize, movable }: Fields): void {
  const inbox = core.inbox;
  if (prefer !== undefined) {
    inbox.write(TaskField.Prefer);
    writePreferences(core, prefer);
  }
  if (spread !== undefined) {
    inbox.write(TaskField.Spread);
    writeSpread(core, spread);
  }
  if (minimize !== undefined) inbox.writeTwo(TaskField.Minimize, keyOf(core, checkName(minimize, "minimize"), "").id);
  if (movable !== undefined && checkBoolean(movable, "movable")) inbox.write(TaskField.Movable);
}

function checkDuration(value: unknown): number {
  if (typeof value !== "number" || !(value >= 0)) throw invalid("duration", "a number, 0 or more", value);
  // Adding 0 turns -0 into 0.
  return value + 0;
}

function writeQueueFields(core: Core, { priority, tenant, duration, preempt }: Fields): void {
  const inbox = core.inbox;
  if (priority !== undefined) inbox.writeTwo(TaskField.Priority, checkFinite(priority, "priority"));
  if (tenant !== undefined) inbox.writeTwo(TaskField.Tenant, tenantId(core, tenant, "tenant"));
  if (duration !== undefined) inbox.writeTwo(TaskField.Duration, checkDuration(duration));
  if (preempt !== undefined) inbox.writeTwo(TaskField.Preempt, Number(checkBoolean(preempt, "preempt")));
}

/** Checks all of a task but its id, and adds it to the message. */
export function writeShape(core: Core, workerIds: WorkerIds, spec: Fields): void {
  for (const name in spec) {
    if (name !== "resources" && name !== "id") checkField(spec, name);
  }
  const inbox = core.inbox;
  const start = inbox.skip();
  const { resources = NO_RESOURCES, selector, tolerations, worker, prefer, spread } = spec;
  const { minimize, movable, priority, tenant, duration, preempt } = spec;
  writeDemands(core, resources);
  if (selector !== undefined || tolerations !== undefined || worker !== undefined) {
    writeRules(core, workerIds, { selector, tolerations, worker });
  }
  if (prefer !== undefined || spread !== undefined || minimize !== undefined || movable !== undefined) {
    writeWishes(core, { prefer, spread, minimize, movable });
  }
  if (priority !== undefined || tenant !== undefined || duration !== undefined || preempt !== undefined) {
    writeQueueFields(core, { priority, tenant, duration, preempt });
  }
  inbox.closeText(start);
}
