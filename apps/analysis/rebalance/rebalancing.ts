// What `taskfit rebalance` works out: a plan of moves, and what it gains.

import { Engine, type Move, type MoveGoal, TaskfitError, type TaskSpec, type WorkerState } from "taskfit";
import { isCordon } from "../../manifests/node-rules.js";
import { describeExcess, fieldError } from "../../support/errors.js";
import { formatNumber, plural, withoutNoise } from "../../support/format.js";
import { MAX_GROUP_SIZE } from "../../support/limits.js";
import { show } from "../../support/text.js";
import type { Inputs } from "../inputs.js";
import { imbalanceOf } from "../usage.js";
import { RunningPool } from "./running-pool.js";
import { shortfallsOf } from "./shortfalls.js";

export interface RebalancingOptions {
  goal: MoveGoal["goal"];
  maxMoves?: number | undefined;
  /** For `drain`. The default is those that the file has as draining or cordoned. */
  workers?: string[] | undefined;
  /** For `consolidate`. */
  cost?: string | undefined;
}

export interface Rebalancing {
  moves: Omit<Move, "lease">[];
  maxMoves: number | undefined;
  emptied: string[];
  /** What `before` and `after` are of. */
  measure: string;
  before: number;
  after: number;
  /** The pool before the moves and after them. */
  workers: [before: WorkerState[], after: WorkerState[]];
  /** On the tasks' file. */
  notes: string[];
}

function workersToDrain(engine: Engine): string[] {
  const marked = engine.workers().filter(({ draining, taints }) => draining || taints.some(isCordon));
  if (marked.length === 0) throw fieldError(["--workers"], "no worker is draining or cordoned, so name those to drain");
  return marked.map(({ id }) => id);
}

function checkCostLabel(engine: Engine, cost: string | undefined): string | undefined {
  if (cost === undefined || engine.workers().some(({ labels }) => Number(labels[cost]) >= 0)) return cost;
  const advice = `In a table, head its column ${show(`label:${cost}`)}`;
  throw fieldError(["--cost"], `no worker has a number as its label ${show(cost)}. ${advice}`);
}

function checkWorkers(engine: Engine, ids: string[], { workers }: Inputs): string[] {
  const unknown = ids.find((id) => engine.worker(id) === undefined);
  if (unknown === undefined) return ids;
  throw fieldError(["--workers"], `there is no worker ${show(unknown)} in ${workers.name}`);
}

/** A job on several workers is left out, since `planMoves` would make room for its parts one by one. */
function waitingTasks({ waiting, notes }: RunningPool, { tasks }: Inputs): TaskSpec[] {
  const single = waiting.filter((index) => !tasks.gangs.has(index));
  const gangs = waiting.length - single.length;
  if (gangs > 0) notes.push(`made no room for ${plural(gangs, "job")} on several workers`);
  if (single.length > MAX_GROUP_SIZE)
    throw new TaskfitError("limit", `${tasks.name}: ${describeExcess(single.length, MAX_GROUP_SIZE, "waiting tasks")}`);
  return single.map((index) => tasks.specs[index] as TaskSpec);
}

function goalOf(pool: RunningPool, inputs: Inputs, { goal, workers, cost }: RebalancingOptions): MoveGoal {
  if (workers && goal !== "drain") throw fieldError(["--workers"], "only for --goal drain");
  if (cost !== undefined && goal !== "consolidate") throw fieldError(["--cost"], "only for --goal consolidate");
  if (goal === "drain")
    return { goal, workers: workers ? checkWorkers(pool.engine, workers, inputs) : workersToDrain(pool.engine) };
  if (goal === "fit") return { goal, tasks: waitingTasks(pool, inputs) };
  return goal === "balance" ? { goal } : { goal, cost: checkCostLabel(pool.engine, cost) };
}

function measureOf(pool: RunningPool, workers: readonly WorkerState[], goal: MoveGoal): [name: string, value: number] {
  switch (goal.goal) {
    case "drain":
      return ["tasks on the workers to drain", pool.leasesOn(goal.workers).length];
    case "fit": {
      const placements = Engine.restore(pool.engine.snapshot()).placeAll(goal.tasks, { optimize: true });
      return ["waiting tasks that fit", placements.filter(Boolean).length];
    }
    case "balance":
      return ["imbalance", imbalanceOf(workers)];
    case "consolidate": {
      const { cost } = goal;
      const busy = workers.filter(({ tasks }) => tasks > 0);
      if (cost === undefined) return ["workers in use", busy.length];
      return [`${cost} of the workers in use`, busy.reduce((sum, { labels }) => sum + (Number(labels[cost]) || 0), 0)];
    }
  }
}

export function rebalancingOf(inputs: Inputs, options: RebalancingOptions): Rebalancing {
  const pool = new RunningPool(inputs, options.goal !== "balance");
  const { engine, waiting, notes } = pool;
  const goal = goalOf(pool, inputs, options);
  if (waiting.length > 0 && goal.goal !== "fit") notes.push(`left out ${plural(waiting.length, "task")} on no worker`);
  const first = engine.workers();
  const [measure, before] = measureOf(pool, first, goal);
  const plan = engine.planMoves({ ...goal, maxMoves: options.maxMoves });
  for (const { lease, to, devices } of plan.moves) engine.move(lease, to, devices);
  const moves = plan.moves.map(({ lease, from, to, devices }) => ({ task: pool.ids.get(lease), from, to, devices }));
  const last = engine.workers();
  const [, after] = measureOf(pool, last, goal);
  notes.push(...shortfallsOf(pool, goal, after, options.maxMoves));
  const figures = { measure, before: withoutNoise(before), after: withoutNoise(after) };
  return { moves, maxMoves: options.maxMoves, emptied: plan.emptied, ...figures, workers: [first, last], notes };
}

export function describeGain(plan: Rebalancing): string {
  const { moves, maxMoves, measure } = plan;
  const [before, after] = [plan.before, plan.after].map((value) => formatNumber(value, value < 1 ? 1 : 3));
  const none = maxMoves === undefined ? "No move" : `No plan of at most ${plural(maxMoves, "move")}`;
  if (moves.length === 0) return `${none} helps (${measure}: ${before}).`;
  return `${plural(moves.length, "move")}, in this order (${measure}: ${before} before, ${after} after).`;
}
