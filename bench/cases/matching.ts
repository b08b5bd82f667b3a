// One release and one placement, beside rivals that make the same picks.

import type { Row, Setting } from "../case.js";
import { Churn } from "../churn.js";
import { race } from "../race.js";
import { objectLoop } from "../rivals/object-loop.js";
import { typedScans } from "../rivals/typed-scan.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

/** Prepared tasks need an engine of their own, and save too little to see in a larger pool. */
const MOST_WORKERS_PREPARED = 20_000;

function bestFitRow(workload: Workload, { nativeScans }: Setting): Row {
  const churn = new Churn(workload, "best-fit");
  const workers = workload.workers.length;
  const native = nativeScans?.(churn);
  const [taskfit, prepared, objects, scan, f64, i16] = race([
    [churn.contender()],
    workers <= MOST_WORKERS_PREPARED ? [new Churn(workload, "best-fit").preparedContender()] : [],
    [objectLoop(churn)],
    typedScans(churn),
    native ? [native.f64] : [],
    native ? [native.i16] : [],
  ]);
  const ratio = (rival?: number): number | null => (rival && taskfit ? rival / taskfit : null);
  return {
    workload: workload.name,
    workers,
    "taskfit µs": taskfit ?? null,
    "prepared µs": prepared ?? null,
    "objects µs": objects ?? null,
    "JS scan µs": scan ?? null,
    "C++ f64 µs": f64 ?? null,
    "C++ i16 µs": i16 ?? null,
    "x JS scan": ratio(scan),
    "x C++ i16": ratio(i16),
  };
}

export function bestFit(setting: Setting): Row[] {
  const clusterRow = (size: number): Row => bestFitRow(clusterWorkload(size, setting.trace), setting);
  const distinctRow = (size: number): Row => bestFitRow(distinctWorkload(size), setting);
  return [...[16, 1523, 15_230, 152_300, 1_000_000].map(clusterRow), ...[100_000, 1_000_000].map(distinctRow)];
}

export function policies({ trace }: Setting): Row[] {
  const workloads = [clusterWorkload(1523, trace), clusterWorkload(100_000, trace), distinctWorkload(100_000)];
  return (["first-fit", "least-loaded", "cost-fit"] as const).flatMap((policy) =>
    workloads.map((workload) => {
      const churn = new Churn(workload, policy);
      const [taskfit = Number.NaN, scan = Number.NaN] = race([[churn.contender()], typedScans(churn)]);
      const pool = { policy, workload: workload.name, workers: workload.workers.length };
      return { ...pool, "taskfit µs": taskfit, "JS scan µs": scan, "x JS scan": scan / taskfit };
    }),
  );
}
