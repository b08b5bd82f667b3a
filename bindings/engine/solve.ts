// One search for a plan, in a core of its own.

import { fieldOf, invalid, within } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { checkCount, checkFields, checkFinite, checkName, checkObject, copyFields, type Fields } from "./check.js";
import { writeDemands } from "./encode-resources.js";
import { WORKER_FIELDS } from "./encode-worker.js";
import { Engine, internalsOf } from "./engine.js";
import { checkQuantity } from "./quantity.js";
import type { EngineOptions, Quantity, WorkerSpec } from "./types.js";

/** A kind of worker that can be bought. */
export interface WorkerType extends WorkerSpec {
  /** Of one worker, in any unit. The default is 1. */
  cost?: number;
  /** What each worker uses before it has any task. */
  overhead?: Record<string, Quantity | undefined>;
  /** How many may be bought. The default is `Infinity`. */
  max?: number;
}

export type PlannedWorker = Plan["workers"][number];

export interface Plan {
  /** The workers to buy, each with the indices of its tasks. Without `order`, place them as listed. */
  workers: { type: string; tasks: number[] }[];
  cost: number;
  /** No plan holds the same tasks for less. */
  lowerBound: number;
  /** The indices of the tasks that have no worker, rising. */
  unplaceable: number[];
  /** With `ordered`: the indices of the other tasks, in the order to place them in once all the workers are added. */
  order?: number[];
}

export const TYPE_FIELDS = [...WORKER_FIELDS, "cost", "overhead", "max"];
/** Two sums of the same costs differ by less than this part of either. */
const ROUNDING = 1e-8;

function checkOverhead(value: unknown): Fields {
  const overhead = copyFields(checkObject(value, "overhead"));
  for (const [name, amount] of Object.entries(overhead)) {
    const field = fieldOf("overhead", name);
    checkName(name, field);
    if (amount !== undefined) checkQuantity(amount, field);
  }
  return overhead;
}

/** Adds the type as a worker, and returns its cost. */
function addType(engine: Engine, problem: Address, type: unknown, taskCount: number): number {
  const { core, workerIds } = internalsOf(engine);
  const { cost = 1, overhead = {}, max = Infinity, ...worker } = checkFields(type, "", TYPE_FIELDS, "worker");
  const price = checkFinite(cost, "cost");
  if (price < 0) throw invalid("cost", "a number of 0 or more", cost);
  engine.addWorker(worker as unknown as WorkerSpec);
  core.begin();
  writeDemands(core, checkOverhead(overhead));
  core.calls.addPlanType(
    problem,
    workerIds.require(worker.id, "id"),
    price,
    Math.min(checkCount(max, "max"), taskCount),
  );
  return price;
}

export function settleBound(bound: number, cost: number): number {
  return Math.abs(cost - bound) <= cost * ROUNDING ? cost : bound;
}

export function solve(tasks: readonly unknown[], types: readonly unknown[], options: EngineOptions): Plan {
  const taskCount = tasks.length;
  const engine = new Engine(options);
  const channel = internalsOf(engine);
  const { calls, outbox } = channel.core;
  const problem = calls.startPlan();
  const costs = types.map((type, index) => {
    checkObject(type, fieldOf("types", index));
    try {
      return addType(engine, problem, type, taskCount);
    } catch (error) {
      throw within(fieldOf("types", index), error);
    }
  });
  channel.sendAll(tasks);
  const bound = calls.plan(problem, taskCount);

  const isPlaced = new Uint8Array(taskCount);
  let cost = 0;
  const workers = Array.from({ length: outbox.read() }, () => {
    const slot = outbox.read();
    const held = Array.from(outbox.view(outbox.read()));
    for (const task of held) isPlaced[task] = 1;
    cost += costs[slot] as number;
    return { type: channel.workerIds.idAt(slot), tasks: held };
  });
  const lowerBound = settleBound(bound, cost);
  return { workers, cost, lowerBound, unplaceable: [...isPlaced.keys()].filter((task) => !isPlaced[task]) };
}
