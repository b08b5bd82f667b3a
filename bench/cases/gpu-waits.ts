// How long tasks wait for many GPU workers, beside a queue that holds no room and so keeps no worker idle.

import type { WorkerSpec } from "taskfit";
import { totalOf } from "../../apps/support/amounts.js";
import { Random } from "../../apps/support/random.js";
import { chosenRows, poolSize, type Row, type Setting } from "../case.js";
import { ratioOf, singleCost } from "../figure.js";
import { DURATIONS, type Mode, NO_DURATIONS, NO_HELD_ROOM, type Task, waitsInQueue } from "../waits/queue-scheduler.js";
import { clusterWorkload, type Trace } from "../workloads.js";

const DAY = 86_400;
const WORKER = { CPU: 96, memory: "384Gi", GPU: { devices: 8 } };
const RESOURCES = ["CPU", "memory", "GPU"] as const;
const SEEDS = [1, 2, 3, 4, 5];
/** About two weeks of the trace's tasks, so that the first day's empty pool counts for little. */
const TASKS_PER_WORKER = 2500;
const SCENARIOS = [8, 64].flatMap((workers) =>
  [70, 85].map((percent) => ({ name: `${workers} workers, ${percent}%`, workers, percent })),
);

type Kind = Pick<Task, "resources" | "run">;

function shareOfWorker({ resources }: Kind, name: (typeof RESOURCES)[number]): number {
  return totalOf(resources?.[name]) / totalOf(WORKER[name]);
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Those that fit a worker. Without a trace, most take minutes and a few all day. */
function kindsOf(trace: Trace | undefined): Kind[] {
  const random = new Random(1);
  const kinds = clusterWorkload(1, trace).tasks.map(({ resources }, index) => ({
    resources,
    run: Math.min(trace?.durations?.[index] ?? Math.round(200 / random.next() ** 1.25), DAY),
  }));
  return kinds.filter((kind) => RESOURCES.every((name) => shareOfWorker(kind, name) <= 1));
}

/** Poisson arrivals that ask for `load` of the scarcest resource. Each estimate is exact. */
function drawTasks(kinds: readonly Kind[], workers: number, load: number, seed: number): Task[] {
  const random = new Random(seed);
  const workerSeconds = RESOURCES.map((name) => mean(kinds.map((kind) => kind.run * shareOfWorker(kind, name))));
  const meanGap = Math.max(...workerSeconds) / (workers * load);
  let submitted = 0;
  return Array.from({ length: workers * TASKS_PER_WORKER }, (_, index) => {
    const { resources, run } = random.pick(kinds);
    submitted -= meanGap * Math.log(1 - random.next());
    return { id: `task-${index}`, resources, submitted, run, estimate: run };
  });
}

function meanWait(runs: readonly Task[][], workers: readonly WorkerSpec[], mode: Mode): number | undefined {
  const waits = runs.flatMap((tasks) => waitsInQueue(tasks, workers, mode)?.mean ?? []);
  return waits.length > 0 ? mean(waits) : undefined;
}

function row(kinds: readonly Kind[], size: number, percent: number): Row {
  const workers = Array.from({ length: size }, (_, index) => ({ id: `node-${index}`, resources: WORKER }));
  const runs = SEEDS.map((seed) => drawTasks(kinds, size, percent / 100, seed));
  const unheld = singleCost(meanWait(runs, workers, NO_HELD_ROOM));
  const untimed = singleCost(meanWait(runs, workers, NO_DURATIONS));
  const timed = singleCost(meanWait(runs, workers, DURATIONS));
  return {
    workers: size,
    load: `${percent}%`,
    "patience: Infinity s": unheld,
    "no durations s": untimed,
    "durations s": timed,
    "no durations x": ratioOf(untimed, unheld),
    "durations x": ratioOf(timed, unheld),
  };
}

/** Mean waits over all the seeds. */
export function gpuWaits(setting: Setting): Row[] {
  const kinds = kindsOf(setting.trace);
  return chosenRows(setting, SCENARIOS).map(({ workers, percent }) => row(kinds, poolSize(setting, workers), percent));
}
