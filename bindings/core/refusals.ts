import { MAX_LEASES, MAX_RESOURCES, MAX_WORKERS, Refusal } from "../../assembly/protocol.js";
import { errorAt, fieldOf, formatCount, pastLimit, show, type TaskfitError } from "./errors.js";

function outOfRange(name: string, problem: string): TaskfitError {
  const advice = `Amounts reach 9e13, and ten times more for each decimal given up: new Engine({ decimals: { ${show(name)}: 0 } })`;
  return errorAt(fieldOf("resources", name), "limit", `${problem}. ${advice}`);
}

function showAmount(amount: unknown): string {
  return typeof amount === "object" ? JSON.stringify(amount) : show(amount);
}

/** The error for a call that the core turned down. `amount` is what the call gave for the name at fault. */
export function refusalError(refusal: Refusal, name: string, amount: unknown): TaskfitError {
  const resource = fieldOf("resources", name);
  const devices = fieldOf("devices", name);
  switch (refusal) {
    case Refusal.OutOfMemory:
      return errorAt("memory", "limit", "the engine's WebAssembly memory cannot grow any further");
    case Refusal.TooManyWorkers:
      return pastLimit("worker", MAX_WORKERS + 1, MAX_WORKERS, "workers");
    case Refusal.TooManyLeases:
      return errorAt("task", "limit", `an engine holds at most ${formatCount(MAX_LEASES)} leases`);
    case Refusal.TooManyResources:
      return errorAt("resources", "limit", `a worker has at most ${MAX_RESOURCES}, counting those that its tasks hold`);
    case Refusal.TooManyDemands:
      return errorAt("resources", "limit", `a row asks for at most ${MAX_RESOURCES}, counting those of its shape`);
    case Refusal.CapacityOutOfRange:
      return outOfRange(name, `${showAmount(amount)} is past the range`);
    case Refusal.DebtOutOfRange:
      return outOfRange(name, "what the worker's tasks would hold is past the range");
    case Refusal.DeviceInUse:
      return errorAt(resource, "invalid-input", "this would take away a device that is in use");
    case Refusal.KindInUse:
      return errorAt(resource, "invalid-input", "cannot change between a plain amount and devices while in use");
    case Refusal.NoSuchDevice:
      return errorAt(devices, "invalid-input", `expected devices that the worker has, got ${showAmount(amount)}`);
    case Refusal.WrongDeviceCount:
      return errorAt(
        devices,
        "invalid-input",
        `expected as many devices as the task asks for, got ${showAmount(amount)}`,
      );
    case Refusal.NotMovable:
      return errorAt("leaseOrId", "invalid-input", "the task was not placed with movable: true");
    case Refusal.BadSnapshot:
      return errorAt("bytes", "bad-snapshot", "the snapshot's body is not valid");
    case Refusal.DuplicateTask:
      return duplicateTask(name);
  }
}

export function duplicateTask(id: string): TaskfitError {
  return errorAt("id", "duplicate-id", `there is already a task ${show(id)}`);
}

export function calledByGetter(): TaskfitError {
  return errorAt("argument", "invalid-input", "a getter in it may not call the engine");
}
