// Notes on where a plan of moves falls short of its goal.

import type { MoveGoal } from "taskfit";
import { formatCount, formatList, plural } from "../../support/format.js";
import { show } from "../../support/text.js";
import type { RunningPool } from "./running-pool.js";

const MAX_NAMED = 5;

function noteOn({ ids }: RunningPool, leases: number[], reason: string): string[] {
  if (leases.length === 0) return [];
  const names = leases.slice(0, MAX_NAMED).map((lease) => show(ids.get(lease)));
  return [`did not drain ${formatList(names, leases.length)}, which ${reason}`];
}

function undrained(pool: RunningPool, workers: readonly string[], maxMoves: number | undefined): string[] {
  const leases = pool.leasesOn(workers);
  const pinned = leases.filter((lease) => pool.pinned.has(lease));
  const movable = leases.filter((lease) => !pool.pinned.has(lease));
  const limit = maxMoves === undefined ? "" : ` within ${plural(maxMoves, "move")}`;
  return [...noteOn(pool, pinned, "may not move"), ...noteOn(pool, movable, `found no room elsewhere${limit}`)];
}

/** `pool` has had the moves made, and `after` is the goal's figure then. */
export function shortfallsOf(pool: RunningPool, goal: MoveGoal, after: number, maxMoves: number | undefined): string[] {
  if (pool.ids.size === 0) return ['found no task to move. Name the worker that each runs on, under "worker"'];
  if (goal.goal === "drain") return undrained(pool, goal.workers, maxMoves);
  if (goal.goal !== "fit" || after === goal.tasks.length) return [];
  return [
    `found no room for ${formatCount(goal.tasks.length - after)} of ${plural(goal.tasks.length, "waiting task")}`,
  ];
}
