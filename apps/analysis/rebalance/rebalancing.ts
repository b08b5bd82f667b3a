// What `taskfit rebalance` works out: a plan of moves, and what it gains.

import { Engine, type Move, type MoveGoal, type TaskSpec } from "taskfit";
import { locateInFile } from "../../files/index.js";
import { fieldError } from "../../support/errors.js";
import { plural } from "../../support/format.js";
import type { Inputs } from "../inputs.js";
import { imbalanceOf } from "../usage.js";
import { RunningPool } from "./running-pool.js";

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
  emptied: string[];
  /** What `before` and `after` are of. */
  measure: string;
  before: number;
  after: number;
  /** On the tasks' file. */
  notes: string[];
}

const CORDONED = "node.kubernetes.io/unschedulable";

function workersToDrain(engine: Engine): string[] {
  const marked = engine
    .workers()
    .filter(({ draining, taints }) => draining || taints.some((one) => one.startsWith(CORDONED)));
  if (marked.length === 0) throw fieldError(["--workers"], "no worker is draining or cordoned, so name those to drain");
  return marked.map(({ id }) => id);
}

function checkCostLabel(engine: Engine, cost: string | undefined): string | undefined {
  if (cost === undefined || engine.workers().some(({ labels }) => Number(labels[cost]) >= 0)) return cost;
  throw fieldError(["--cost"], `no worker has a number as its label ${JSON.stringify(cost)}`);
}

function waitingTasks({ engine, waiting }: RunningPool, { tasks }: Inputs): TaskSpec[] {
  return waiting.map((index) => {
    const spec = tasks.specs[index] as TaskSpec;
    try {
      engine.candidates(spec, 0);
    } catch (error) {
      throw locateInFile(tasks, error, index);
    }
    return spec;
  });
}

function goalOf(pool: RunningPool, inputs: Inputs, { goal, workers, cost }: RebalancingOptions): MoveGoal {
  if (workers && goal !== "drain") throw fieldError(["--workers"], "only for --goal drain");
  if (cost !== undefined && goal !== "consolidate") throw fieldError(["--cost"], "only for --goal consolidate");
  if (goal === "drain") return { goal, workers: workers ?? workersToDrain(pool.engine) };
  if (goal === "fit") return { goal, tasks: waitingTasks(pool, inputs) };
  return goal === "balance" ? { goal } : { goal, cost: checkCostLabel(pool.engine, cost) };
}

function measureOf(engine: Engine, goal: MoveGoal): [name: string, value: number] {
  switch (goal.goal) {
    case "drain":
      return [
        "tasks on the workers to drain",
        [...new Set(goal.workers)].flatMap((id) => engine.placements(id)).length,
      ];
    case "fit": {
      const placements = Engine.restore(engine.snapshot()).placeAll(goal.tasks, { optimize: true });
      return ["waiting tasks that fit", placements.filter(Boolean).length];
    }
    case "balance":
      return ["imbalance", imbalanceOf(engine.workers())];
    case "consolidate": {
      const { cost } = goal;
      const busy = engine.workers().filter(({ tasks }) => tasks > 0);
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
  const [measure, before] = measureOf(engine, goal);
  const plan = engine.planMoves({ ...goal, maxMoves: options.maxMoves });
  for (const { lease, to, devices } of plan.moves) engine.move(lease, to, devices);
  const moves = plan.moves.map(({ lease, from, to, devices }) => ({ task: pool.ids.get(lease), from, to, devices }));
  return { moves, emptied: plan.emptied, measure, before, after: measureOf(engine, goal)[1], notes };
}
