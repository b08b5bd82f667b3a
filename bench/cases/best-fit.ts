import { formatCount } from "../../bindings/cli/report.js";
import { Churn } from "../churn.js";
import { race } from "../race.js";
import { typedScans } from "../rivals/typed-scan.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

function row(workload: Workload): string[] {
  const churn = new Churn(workload, "best-fit");
  const rivals = typedScans(churn);
  const [taskfit = Number.NaN, ...scans] = race(churn, [churn.contender("taskfit", workload.tasks), ...rivals]);
  const scan = Math.min(...scans);
  return [
    workload.name,
    formatCount(workload.workers.length),
    taskfit.toFixed(2),
    scan.toFixed(2),
    `${(scan / taskfit).toFixed(1)}x`,
  ];
}

/** Release + place with plain objects, beside the quickest of the JavaScript scans. */
export function bestFit(dataFolder: string | undefined): string[][] {
  return [
    ["workload", "workers", "taskfit µs", "scan µs", "ratio"],
    ...[1523, 15_230, 152_300].map((size) => row(clusterWorkload(size, dataFolder))),
    row(distinctWorkload(100_000)),
  ];
}
