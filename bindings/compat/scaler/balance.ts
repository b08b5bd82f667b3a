// Advice on which tasks to take off which workers. Nothing here changes a worker.

import type { HeldTask, Holdings, Worker } from "./holdings.js";
import { Ranking } from "./ranking.js";

/** Task ids by the id of the worker that should give them up. */
export type Advice = [workerId: string, taskIds: string[]][];

interface Giver {
  readonly id: string;
  /** Oldest first. Receivers only fill up, so a task that none could take need not be offered again. */
  readonly unoffered: HeldTask[];
  readonly given: string[];
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}

/** The workers below a load, in a ranking of their own that each leaves when it reaches that load. */
function rankReceivers(workers: readonly Worker[], enough: number): Ranking {
  const receivers = new Ranking();
  for (const { names, load } of workers) {
    if (load < enough) receivers.preload(receivers.add(names, enough), load);
  }
  return receivers;
}

/** Gives away the newest task that some receiver can take. Returns whether there was one. */
function giveOne(giver: Giver, receivers: Ranking): boolean {
  for (let task = giver.unoffered.pop(); task; task = giver.unoffered.pop()) {
    const taken = receivers.loadFirst(task.names);
    if (!taken) continue;
    receivers.sendToBack(taken.slot);
    giver.given.push(task.taskId);
    return true;
  }
  return false;
}

/** Moves tasks one at a time, from workers at least one above the mean to workers at least one below it. */
export function balanceByCapability(workers: readonly Worker[], holdings: Holdings): Advice {
  const target = Math.max(1, sum(workers.map(({ load }) => load)) / workers.length);
  const giversByLoad: Giver[][] = [];
  for (const worker of workers) {
    if (worker.load < target + 1) continue;
    const equals = giversByLoad[worker.load] ?? [];
    equals.push({ id: worker.id, unoffered: holdings.tasksOf(worker), given: [] });
    giversByLoad[worker.load] = equals;
  }
  if (giversByLoad.length === 0) return [];

  const receivers = rankReceivers(workers, Math.floor(target));
  let stepsDown: Giver[] = [];
  for (let load = giversByLoad.length - 1; load >= target + 1; load--) {
    // Whoever came to this load last gives first.
    const givers = [...(giversByLoad[load] ?? []), ...stepsDown].reverse();
    stepsDown = givers.filter((giver) => giveOne(giver, receivers));
  }
  return giversByLoad.flat().map(({ id, given }) => [id, given]);
}

/** Takes what is above the mean of the waiting tasks, and then enough more to give each idle worker one. */
export function balanceEvenly(workers: readonly Worker[], holdings: Holdings): Advice {
  const spares = workers.map(({ load }) => Math.max(0, load - 1));
  const mean = Math.ceil(sum(spares) / workers.length);
  const excessOf = (spare: number): number => Math.max(0, spare - mean);
  const idle = workers.filter(({ load }) => load === 0).length;
  let needed = Math.max(0, Math.min(idle, sum(spares)) - sum(spares.map(excessOf)));
  return workers.map((worker, index) => {
    const spare = spares[index] as number;
    const more = Math.min(spare - excessOf(spare), needed);
    needed -= more;
    return [worker.id, holdings.tasksOf(worker, excessOf(spare) + more).map(({ taskId }) => taskId)];
  });
}
