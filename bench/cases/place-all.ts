// Churn by batches, beside the same number of single decisions.

import { poolSizes, type Row, type Setting } from "../case.js";
import { Churn, deciding } from "../churn.js";
import { dividedBy } from "../figure.js";
import { timeInTurns } from "../race.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const BATCH = 256;

function row(workload: Workload): Row {
  const workers = workload.workers.length;
  const batch = Math.min(BATCH, workers);
  const [batches, single] = timeInTurns([new Churn(workload, "best-fit").batchContender(batch), deciding(workload)]);
  return {
    workload: workload.name,
    workers,
    batch,
    "place µs": single,
    "placeAll µs": { ...dividedBy(batches, batch), versus: "place µs" },
  };
}

export function placeAll(setting: Setting): Row[] {
  return poolSizes(setting, [16, 1523, 152_300, 1_000_000]).map((size) => row(clusterWorkload(size, setting.trace)));
}
