// A plan of moves, as `taskfit rebalance` makes it, and the pool before and after.

import type { TaskSpec, WorkerState } from "taskfit";
import { type Inputs, notesOf } from "../../analysis/inputs.js";
import { describeGain, type RebalancingOptions, rebalancingOf } from "../../analysis/rebalance/rebalancing.js";
import type { MovesSummary, Pair, PoolUsage } from "../messages.js";
import { UsageReader } from "./usage-reader.js";

const MAX_MOVES_LISTED = 1000;

function usageAcross(workers: WorkerState[], tasks: readonly TaskSpec[]): PoolUsage {
  return new UsageReader(() => workers, tasks).usage();
}

export class MovedPool {
  readonly summary: MovesSummary;
  readonly #workers: Pair<WorkerState[]>;

  constructor(inputs: Inputs, options: RebalancingOptions) {
    const { workers, tasks } = inputs;
    const plan = rebalancingOf(inputs, options);
    this.#workers = plan.workers;
    this.summary = {
      gain: describeGain(plan),
      measure: plan.measure,
      sides: [
        { value: plan.before, usage: usageAcross(plan.workers[0], tasks.specs) },
        { value: plan.after, usage: usageAcross(plan.workers[1], tasks.specs) },
      ],
      firstMoves: plan.moves.slice(0, MAX_MOVES_LISTED),
      moves: plan.moves.length,
      notes: notesOf(workers, tasks, { name: tasks.name, notes: plan.notes }),
    };
  }

  workerAt(position: number): Pair<WorkerState | undefined> {
    return [this.#workers[0][position], this.#workers[1][position]];
  }
}
