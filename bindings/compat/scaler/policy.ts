import { fieldOf } from "../../core/errors.js";
import { checkChoice, checkFields } from "../../engine/check.js";
import { checkInteger, checkString } from "../common/check.js";
import { partition, strip } from "../common/python.js";
import { type Allocator, CapabilityAllocator, EvenLoadAllocator } from "./allocators.js";
import { type Capabilities, namesOf, readTask } from "./capabilities.js";
import type { Worker } from "./holdings.js";
import { SCALING_RULES, type ScalingCommand, type ScalingRule, type ScalingState, scalingCommands } from "./scaling.js";

const ALLOCATORS = new Map<string, new () => Allocator>([
  ["capability", CapabilityAllocator],
  ["even_load", EvenLoadAllocator],
]);

function readSettings(policyContent: string): Record<string, string> {
  const pieces = policyContent.split(";").map((piece) => partition(piece, "="));
  return Object.fromEntries(
    pieces.flatMap(([key, value]) => (value === undefined ? [] : [[strip(key), strip(value)]])),
  );
}

/** Scaler's allocation and scaling policies. Only the names of capabilities count, and never their values. */
export class SimplePolicy {
  static name = "SimplePolicy";
  readonly #allocator: Allocator;
  readonly #scaling: ScalingRule;
  /** In join order. */
  readonly #workers = new Map<string, Worker>();

  /** Takes text such as `"allocate=capability; scaling=no"`. */
  constructor(policyContent: string) {
    const settings = readSettings(checkString(policyContent, "policyContent"));
    const { allocate, scaling } = checkFields(settings, "policyContent", ["allocate", "scaling"]);
    const ChosenAllocator = checkChoice(allocate, fieldOf("policyContent", "allocate"), ALLOCATORS);
    this.#scaling = checkChoice(scaling, fieldOf("policyContent", "scaling"), SCALING_RULES);
    this.#allocator = new ChosenAllocator();
  }

  /** False means that the id is taken. */
  addWorker(workerId: string, capabilities: Capabilities, queueSize: number): boolean {
    const names = namesOf(capabilities, "capabilities");
    if (queueSize !== Number.POSITIVE_INFINITY) checkInteger(queueSize, "queueSize");
    if (this.#workers.has(checkString(workerId, "workerId"))) return false;
    this.#workers.set(workerId, this.#allocator.add(workerId, names, queueSize));
    return true;
  }

  /** Forgets a worker and its tasks, and returns their ids, oldest first. */
  removeWorker(workerId: string): string[] {
    const worker = this.#workers.get(checkString(workerId, "workerId"));
    if (!worker) return [];
    this.#workers.delete(workerId);
    return this.#allocator.remove(worker);
  }

  /** In join order. */
  getWorkerIds(): string[] {
    return [...this.#workers.keys()];
  }

  /** Returns the task's worker, or null if none takes it. A task that is held already stays where it is. */
  assignTask(task: { taskId: string; capabilities: Capabilities }): string | null {
    const { taskId, capabilities } = readTask(task);
    const names = namesOf(capabilities, "capabilities");
    const worker = this.#allocator.holderOf(taskId) ?? this.#allocator.assign(taskId, names);
    return worker?.id ?? null;
  }

  /** Returns the worker that held it, if any did. */
  removeTask(taskId: string): string | null {
    return this.#allocator.unassign(checkString(taskId, "taskId"))?.id ?? null;
  }

  getWorkerByTaskId(taskId: string): string | null {
    return this.#allocator.holderOf(checkString(taskId, "taskId"))?.id ?? null;
  }

  /** Whether `assignTask` would take a new task that needs these. */
  hasAvailableWorker(capabilities: Capabilities = {}): boolean {
    return this.#allocator.hasRoomFor(namesOf(capabilities, "capabilities"));
  }

  /** The tasks to take off each worker so that idle ones get some. It is advice, and changes nothing. */
  balance(): Record<string, string[]> {
    const workers = [...this.#workers.values()];
    if (workers.every(({ load }) => load > 0)) return {};
    return Object.fromEntries(this.#allocator.balance(workers).filter(([, taskIds]) => taskIds.length > 0));
  }

  statistics(): Record<string, { free: number; sent: number; capabilities?: string[] }> {
    const entries = [...this.#workers.values()].map((worker) => {
      const sent = worker.load;
      return [worker.id, { free: worker.queueSize - sent, sent, ...this.#allocator.describe(worker) }];
    });
    return Object.fromEntries(entries);
  }

  /** How many workers a manager should run. It depends on `state` alone. Null means that scaling is off. */
  getScalingCommands(state: ScalingState): ScalingCommand[] | null {
    return scalingCommands(this.#scaling, state);
  }
}
