// Single calls, each timed with its own reading of the clock, which adds a little to every one.

import { Engine, type TaskSpec } from "taskfit";
import type { Row, Setting } from "../case.js";
import { Churn } from "../churn.js";
import { millisecondsFor } from "../race.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const DECISIONS = 1_000_000;

/** The slowest call while a pool is built and filled, which is when memory and tables grow. */
function longestWhileGrowing({ workers, tasks }: Workload, placements: number): number {
  const engine = new Engine();
  let longest = 0;
  const time = (call: () => void): void => {
    longest = Math.max(longest, millisecondsFor(call));
  };
  for (const worker of workers) time(() => engine.addWorker(worker));
  for (let i = 0; i < placements; i++) time(() => engine.place(tasks[i % tasks.length] as TaskSpec));
  return longest;
}

/** A worker far larger than the rest changes a scale, and with it every score. */
function rescaling({ engine, workload }: Churn): number {
  engine.addWorker({ id: "giant", resources: { CPU: 1e6 } });
  return millisecondsFor(() => engine.place(workload.tasks[0] as TaskSpec));
}

function row(workload: Workload): Row {
  const churn = new Churn(workload, "best-fit");
  const { advance } = churn.contender();
  const decide = (): void => advance(1);
  advance(DECISIONS / 5);
  const times = new Float64Array(DECISIONS).map(() => millisecondsFor(decide) * 1000).sort();
  const quantile = (share: number): number => times[Math.floor(share * (DECISIONS - 1))] as number;
  return {
    workload: workload.name,
    workers: workload.workers.length,
    "median µs": quantile(0.5),
    "p99 µs": quantile(0.99),
    "p99.9 µs": quantile(0.999),
    "x median": quantile(0.999) / quantile(0.5),
    "longest ms": quantile(1) / 1000,
    "growing ms": longestWhileGrowing(workload, churn.seatCount),
    "rescaling ms": rescaling(churn),
  };
}

export function tail({ trace }: Setting): Row[] {
  return [row(clusterWorkload(1523, trace)), row(clusterWorkload(152_300, trace)), row(distinctWorkload(100_000))];
}
