// Finds an order for a draft's tasks by placing them on its workers, in a real engine and under their own rules.

import type { Engine } from "../engine.js";
import type { Plan, PlannedWorker } from "../solve.js";
import { groupsOf } from "./groups.js";
import { countThatFit, type PlanTask } from "./shares.js";

/** How many tasks of a line may be tried for one turn, when no line's next task can go. */
const MAX_DEPTH = 256;

/** A task, and the position of its worker in the draft, which is also that worker's id. */
interface Step {
  index: number;
  worker: string;
}

/** Tasks that have the same rules, on workers of one type, and so in the same domains. The last is next. */
type Line = Step[];

/** A batch of lines for each set of rules. A line gives each worker one task before any has two, to keep them level. */
function batchesOf(draft: Plan, tasks: PlanTask[]): Line[][] {
  const rulesOf = (index: number): unknown => (tasks[index] as PlanTask).spread;
  const steps = draft.workers.flatMap(({ type, tasks: load }, position) =>
    groupsOf(load, rulesOf).flatMap((alike) =>
      alike.map((index, rank) => ({ index, worker: `${position}`, type, rank })),
    ),
  );
  steps.sort((a, b) => b.rank - a.rank);
  return groupsOf(steps, ({ index }) => rulesOf(index)).map((batch) => groupsOf(batch, ({ type }) => type));
}

/**
 * Returns each task's worker, in the order of placing. A task that gets no turn on its own worker goes to another, or
 * is left out.
 */
export function rehearse(draft: Plan, tasks: PlanTask[], pool: Engine): Map<number, string> {
  const batches = batchesOf(draft, tasks);
  const taken = new Map<number, string>();

  /** Devices fit in the draft's order. A task may leave that order only if the rest of its worker's tasks still fit. */
  function leavesRoom(index: number, worker: string): boolean {
    const load = (draft.workers[+worker] as PlannedWorker).tasks;
    const rest = load.filter((other) => other !== index && !taken.has(other));
    const probes = rest.map((other) => ({ ...tasks[other], worker, spread: [] }));
    return countThatFit(probes, pool) === rest.length;
  }

  function take(index: number, worker?: string): boolean {
    const placed = pool.place({ ...tasks[index], worker });
    if (!placed) return false;
    if (worker && placed.devices && !leavesRoom(index, worker)) return !pool.release(placed.lease);
    taken.set(index, placed.worker);
    return true;
  }

  function advance(lines: Line[], maxDepth: number): void {
    let depth = 1;
    while (depth <= maxDepth) {
      const before = taken.size;
      for (const line of lines) {
        const next = line.slice(-depth).findLast(({ index, worker }) => take(index, worker));
        if (next) line.splice(line.lastIndexOf(next), 1);
      }
      depth = taken.size > before ? 1 : depth * 4;
    }
  }

  for (const lines of batches) advance(lines, 1);
  // Batches wait for each other where they share a group or a worker's devices.
  advance(batches.flat(), MAX_DEPTH);
  for (const { index } of batches.flat(2)) {
    if (!(tasks[index] as PlanTask).worker) take(index);
  }
  return taken;
}
