import type { TaskSpec } from "taskfit";
import { CondorJobScheduler, type Resources } from "taskfit/lapis";
import { formatCount } from "../../bindings/cli/report.js";
import { amountOf } from "../churn.js";
import { median } from "../race.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const DRONES = 1523;
const CYCLES = 15;

/** LAPIS has no devices, so GPUs are one plain amount. */
function plainAmounts({ resources = {} }: Pick<TaskSpec, "resources">): Resources {
  return Object.fromEntries(Object.keys(resources).map((name) => [name, amountOf(resources, name)]));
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
export function lapis(dataFolder: string | undefined): string[][] {
  const workload = clusterWorkload(DRONES, dataFolder);
  const cycles = Array.from({ length: CYCLES }, () => timeCycle(workload));
  const [{ placed, milliseconds: first } = { placed: 0, milliseconds: Number.NaN }] = cycles;
  const row = (cycle: string, milliseconds: number): string[] => [
    cycle,
    workload.name,
    ...[DRONES, workload.tasks.length, placed].map(formatCount),
    milliseconds.toFixed(1),
    formatCount((placed * 1000) / milliseconds),
  ];
  return [
    ["cycle", "workload", "drones", "jobs", "placed", "ms", "placements a second"],
    row("first", first),
    row("median", median(cycles.map(({ milliseconds }) => milliseconds))),
  ];
}
