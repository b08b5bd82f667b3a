// Generated tasks run nowhere, and so have nothing to move. This gives them a past.

import type { TaskSpec } from "taskfit";
import type { Inputs } from "../../analysis/inputs.js";
import { poolOf } from "../../analysis/pool.js";
import { type DerivedTask, deriveTasks, withNotes } from "../../analysis/tasks.js";
import { formatPercent } from "../../support/format.js";
import { Random } from "../../support/random.js";

const SHARE_ENDED = 0.4;
const MAX_WAITING = 100;

/** As a pool is after a while: it was filled, some tasks have ended, and some of those refused still wait. */
export function withRunningTasks({ workers, tasks }: Inputs): Inputs {
  const random = new Random(1);
  const placements = poolOf(workers, "least-loaded").placeAll(tasks.specs);
  const kept: DerivedTask[] = [];
  const devices = new Map<number, Record<string, number[]>>();
  let waiting = 0;
  for (const [from, placement] of placements.entries()) {
    const isKept = placement ? !random.chance(SHARE_ENDED) : waiting++ < MAX_WAITING;
    if (!isKept) continue;
    if (placement?.devices) devices.set(kept.length, placement.devices);
    kept.push({ from, spec: { ...(tasks.specs[from] as TaskSpec), worker: placement?.worker } });
  }
  const note = `placed by least-loaded, and then ${formatPercent(SHARE_ENDED, 0)} of them have ended`;
  return { workers, tasks: withNotes({ ...deriveTasks(tasks, kept), devices, gangs: new Map() }, [note]) };
}
