// One release and one placement, beside rivals that make the same picks.

import { poolSize, poolSizes, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { ratioOf } from "../figure.js";
import { race, timeInTurns } from "../race.js";
import { objectLoop } from "../rivals/object-loop.js";
import { typedScans } from "../rivals/typed-scan.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

function bestFitRow(workload: Workload, { hasRivals, nativeScans }: Setting): Row {
  const churn = new Churn(workload, "best-fit");
  const native = hasRivals ? nativeScans?.(churn) : undefined;
  const [taskfit, prepared, objects, scan, f64, i16] = race([
    [churn.contender()],
    [new Churn(workload, "best-fit").preparedContender()],
    hasRivals ? [objectLoop(churn)] : [],
    hasRivals ? typedScans(churn) : [],
    native ? [native.f64] : [],
    native ? [native.i16] : [],
  ]);
  return {
    workload: workload.name,
    workers: workload.workers.length,
    "taskfit µs": taskfit,
    "prepared µs": { ...prepared, versus: "taskfit µs" },
    "objects µs": objects.value,
    "JS scan µs": scan.value,
    "C++ f64 µs": f64.value,
    "C++ i16 µs": i16.value,
    "x JS scan": ratioOf(scan, taskfit),
    "x C++ i16": ratioOf(i16, taskfit),
  };
}

export function bestFit(setting: Setting): Row[] {
  const clusterRow = (size: number): Row => bestFitRow(clusterWorkload(size, setting.trace), setting);
  const distinctRow = (size: number): Row => bestFitRow(distinctWorkload(size), setting);
  return [
    ...poolSizes(setting, [16, 1523, 15_230, 152_300, 1_000_000]).map(clusterRow),
    ...poolSizes(setting, [100_000, 1_000_000]).map(distinctRow),
  ];
}

export function policies(setting: Setting): Row[] {
  const workloads = [
    ...poolSizes(setting, [1523, 100_000, 152_300]).map((size) => clusterWorkload(size, setting.trace)),
    distinctWorkload(poolSize(setting, 100_000)),
  ];
  return (["first-fit", "least-loaded", "cost-fit"] as const).flatMap((policy) =>
    workloads.map((workload) => {
      const churn = new Churn(workload, policy);
      const [taskfit, scan] = race([[churn.contender()], setting.hasRivals ? typedScans(churn) : []]);
      const pool = { policy, workload: workload.name, workers: workload.workers.length };
      return { ...pool, "taskfit µs": taskfit, "JS scan µs": scan.value, "x JS scan": ratioOf(scan, taskfit) };
    }),
  );
}

/** On the trace's GPU nodes, as the packing figures are. Its picks may improve, so they are not compared. */
export function minFragmentation(setting: Setting): Row[] {
  const { trace } = setting;
  const gpuNodes = trace && { ...trace, workers: trace.workers.filter(({ resources }) => resources?.GPU) };
  return poolSizes(setting, [1213, 12_130]).map((workers) => {
    const workload = clusterWorkload(workers, gpuNodes);
    const [taskfit] = timeInTurns([new Churn(workload, "min-fragmentation").contender().advance]);
    return { workload: workload.name, workers, "taskfit µs": taskfit };
  });
}
