// Placing a group in a pool that is 85% full, and releasing it. The picks may improve, so they are not compared.

import type { Engine, GroupOptions, GroupStrategy, TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { poolSizes, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { dividedBy } from "../figure.js";
import { timeInTurns } from "../race.js";
import { repeating } from "../repeating.js";
import { clusterWorkload } from "../workloads.js";

/** One repeat tries them all, as their costs differ widely and each round must do the same work. */
const GROUPS = 16;
const KINDS: readonly (readonly [GroupStrategy, members: number])[] = [
  ["pack", 4],
  ["spread", 4],
  ["strict-pack", 4],
  ["strict-spread", 4],
  ["pack", 32],
  ["spread", 32],
];

export function tryGroup(engine: Engine, group: TaskSpec[], strategy: GroupStrategy, options?: GroupOptions): boolean {
  const placements = engine.placeGroup(group, strategy, options);
  for (const { lease } of placements ?? []) engine.release(lease);
  return placements !== null;
}

function row({ engine, workload }: Churn, strategy: GroupStrategy, members: number): Row {
  const random = new Random(8);
  const drawGroup = (): TaskSpec[] => Array.from({ length: members }, () => random.pick(workload.tasks));
  const groups = Array.from({ length: GROUPS }, drawGroup);
  const countPlaced = (): number => groups.filter((group) => tryGroup(engine, group, strategy)).length;
  const [time] = timeInTurns([repeating(countPlaced)]);
  return {
    strategy,
    members,
    workers: workload.workers.length,
    "µs a group": dividedBy(time, GROUPS),
    "placed %": (100 * countPlaced()) / GROUPS,
  };
}

export function placeGroup(setting: Setting): Row[] {
  return poolSizes(setting, [1523, 15_230]).flatMap((size) => {
    const churn = new Churn(clusterWorkload(size, setting.trace), "best-fit");
    return KINDS.map(([strategy, members]) => row(churn, strategy, members));
  });
}
