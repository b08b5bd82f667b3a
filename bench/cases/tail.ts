// Single calls, each timed with its own reading of the clock, which adds a little to every one.

import { Engine, type TaskSpec } from "taskfit";
import { poolSize, poolSizes, type Row, type Setting } from "../case.js";
import { Churn } from "../churn.js";
import { costOf, median } from "../figure.js";
import { millisecondsFor } from "../race.js";
import { awaitTurn, inRounds } from "../turns.js";
import { clusterWorkload, distinctWorkload, type Workload } from "../workloads.js";

const ROUNDS = 10;
const DECISIONS_PER_ROUND = 100_000;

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
  advance(2 * DECISIONS_PER_ROUND);
  const timeRound = (): Float64Array => new Float64Array(DECISIONS_PER_ROUND).map(() => millisecondsFor(decide) * 1000);
  const rounds = inRounds(ROUNDS, timeRound).map((times) => times.sort());
  // The longest call while growing, and the rescaling, are timed below.
  awaitTurn();
  const inEachRound = (share: number): number[] =>
    rounds.map((times) => times[Math.floor(share * (times.length - 1))] as number);
  return {
    workload: workload.name,
    workers: workload.workers.length,
    "median µs": costOf(inEachRound(0.5)),
    "p99 µs": costOf(inEachRound(0.99)),
    "p99.9 µs": costOf(inEachRound(0.999)),
    "x median": median(inEachRound(0.999)) / median(inEachRound(0.5)),
    "longest ms": Math.max(...inEachRound(1)) / 1000,
    "growing ms": longestWhileGrowing(workload, churn.seatCount),
    "rescaling ms": rescaling(churn),
  };
}

export function tail(setting: Setting): Row[] {
  const clusterRows = poolSizes(setting, [1523, 152_300]).map((size) => row(clusterWorkload(size, setting.trace)));
  return [...clusterRows, row(distinctWorkload(poolSize(setting, 100_000)))];
}
