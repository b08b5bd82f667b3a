import type { TaskSpec } from "taskfit";
import { CondorJobScheduler, type Resources } from "taskfit/lapis";
import { totalOf } from "../../apps/support/amounts.js";
import { poolSize, type Row, type Setting } from "../case.js";
import { costOf, median } from "../figure.js";
import { inRounds } from "../turns.js";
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
export function lapis(setting: Setting): Row[] {
  const drones = poolSize(setting, DRONES);
  const workload = clusterWorkload(drones, setting.trace);
  const cycles = inRounds(CYCLES, () => timeCycle(workload));
  const placed = cycles[0]?.placed ?? 0;
  const times = cycles.map(({ milliseconds }) => milliseconds);
  const row = (cycle: string, samples: number[]): Row => ({
    cycle,
    workload: workload.name,
    drones,
    jobs: workload.tasks.length,
    placed,
    ms: costOf(samples),
    "placements a second": (placed * 1000) / median(samples),
  });
  return [row("first", times.slice(0, 1)), row("median", times)];
}
