import type { TaskSpec } from "taskfit";
import { CondorJobScheduler, type Resources } from "taskfit/lapis";
import { totalOf } from "../../apps/support/amounts.js";
import type { Row, Setting } from "../case.js";
import { median } from "../race.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const DRONES = 1523;
const CYCLES = 15;

/** LAPIS has no devices, so GPUs are one plain amount. */
function plainAmounts({ resources = {} }: Pick<TaskSpec, "resources">): Resources {
  return Object.fromEntries(Object.entries(resources).map(([name, amount]) => [name, totalOf(amount)]));
}

/** A cycle uses up its queue, so each is timed alone, on a scheduler of its own. */
function timeCycle({ workers, tasks }: Workload): { placed: number; milliseconds: number } {
  const scheduler = new CondorJobScheduler();
  for (const worker of workers) scheduler.registerDrone(worker.id, plainAmounts(worker));
  for (const [index, task] of tasks.entries()) scheduler.submitJob(`job-${index}`, plainAmounts(task));
  const start = performance.now();
  const placed = scheduler.runCycle().length;
  return { placed, milliseconds: performance.now() - start };
}

/** One scheduling cycle, with every task of the trace queued on an empty pool. */
export function lapis({ trace }: Setting): Row[] {
  const workload = clusterWorkload(DRONES, trace);
  const cycles = Array.from({ length: CYCLES }, () => timeCycle(workload));
  const [{ placed, milliseconds: first } = { placed: 0, milliseconds: Number.NaN }] = cycles;
  const row = (cycle: string, ms: number): Row => ({
    cycle,
    workload: workload.name,
    drones: DRONES,
    jobs: workload.tasks.length,
    placed,
    ms,
    "placements a second": (placed * 1000) / ms,
  });
  return [row("first", first), row("median", median(cycles.map(({ milliseconds }) => milliseconds)))];
}
