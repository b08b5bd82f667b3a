import { TaskField } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { errorAt, TaskfitError } from "../core/errors.js";
import { checkFinite, checkName, type Fields, isAmong, unknownField } from "./check.js";
import { tenantId } from "./encode-labels.js";
import { writePreferences, writeSpread } from "./encode-preferences.js";
import { writeDemands } from "./encode-resources.js";
import { writeSelector, writeTolerations } from "./encode-selector.js";
import type { WorkerIds } from "./worker-ids.js";

const SHAPE_FIELDS = ["resources", "selector", "tolerations", "worker", "prefer", "spread", "priority", "tenant"];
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

function writeOtherFields(core: Core, { prefer, spread, priority, tenant }: Fields): void {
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

/** Checks all of a task but its id, and adds it to the message. */
export function writeShape(core: Core, workerIds: WorkerIds, spec: Fields): void {
  for (const name in spec) {
    if (name !== "resources" && name !== "id") checkField(spec, name);
  }
  const inbox = core.inbox;
  const start = inbox.skip();
  const { resources = NO_RESOURCES, selector, tolerations, worker, prefer, spread, priority, tenant } = spec;
  writeDemands(core, resources);
  if (selector !== undefined || tolerations !== undefined || worker !== undefined) {
    writeRules(core, workerIds, { selector, tolerations, worker });
  }
  if (prefer !== undefined || spread !== undefined || priority !== undefined || tenant !== undefined) {
    writeOtherFields(core, { prefer, spread, priority, tenant });
  }
  inbox.closeText(start);
}
