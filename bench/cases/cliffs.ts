// Pools and requests that defeat simple indexes, each beside ordinary churn on as many workers.

import { Engine, type TaskSpec, type WorkerSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import type { Row, Setting } from "../case.js";
import { deciding } from "../churn.js";
import { type Action, median, millisecondsFor, timeInTurns } from "../race.js";
import { clusterWorkload } from "../workloads.js";

const WORKERS = 100_000;
const GIB = 2 ** 30;

function pool(size: number, fields: (index: number) => Omit<WorkerSpec, "id">): WorkerSpec[] {
  return Array.from({ length: size }, (_, index) => ({ id: `node-${index}`, ...fields(index) }));
}

function churning(workers: WorkerSpec[], tasks: TaskSpec[]): Action {
  return deciding({ name: "", workers, tasks, scarce: "CPU" });
}

/** Places and releases a task that only one worker takes. */
function finding(workers: WorkerSpec[], task: TaskSpec): Action {
  const engine = new Engine();
  for (const worker of workers) engine.addWorker(worker);
  return (repeats) => {
    for (let i = 0; i < repeats; i++) {
      if (!engine.release(engine.place(task)?.lease ?? 0)) throw new Error("the task found no worker");
    }
  };
}

function oneByteShort(): Action {
  const short = pool(WORKERS, (index) => ({ resources: { CPU: 8 + (index % 57), memory: 64 * GIB - 1 } }));
  const large = { id: "large", resources: { CPU: 64, memory: 128 * GIB } };
  return finding([...short, large], { resources: { CPU: 1, memory: 64 * GIB } });
}

function onePasses(selector: TaskSpec["selector"]): Action {
  const workers = pool(WORKERS, (index) => ({
    resources: { CPU: 8 + (index % 57) },
    labels: { serial: index, kind: index === WORKERS / 2 ? "rare" : "usual" },
  }));
  return finding(workers, { resources: { CPU: 1 }, selector });
}

function ownNames(size: number): Action {
  const workers = pool(size, (index) => ({ resources: { CPU: 16, [`node:${index}`]: 1 } }));
  const tasks = workers.map((_, index) => ({ resources: { CPU: 1, [`node:${index}`]: 0.001 } }));
  return churning(workers, tasks);
}

/** Microseconds to add a worker and place a task, until there are WORKERS. */
function growing(sizeOf: (index: number) => number): number {
  const engine = new Engine();
  const workers = pool(WORKERS, (index) => ({ resources: { CPU: sizeOf(index), memory: sizeOf(index) * 2 ** 20 } }));
  const task = { resources: { CPU: 1, memory: 2 ** 20 } };
  const milliseconds = millisecondsFor(() => {
    for (const worker of workers) {
      engine.addWorker(worker);
      engine.place(task);
    }
  });
  return (milliseconds * 1000) / WORKERS;
}

function row(cliff: string, [time = Number.NaN, ordinary = Number.NaN]: number[]): Row {
  return { cliff, µs: time, "ordinary µs": ordinary, "x ordinary": time / ordinary };
}

function risingRow(): Row {
  const random = new Random(7);
  const rounds = [0, 1, 2].map(() => [growing((index) => index + 1), growing(() => random.between(1, WORKERS))]);
  const medians = [0, 1].map((side) => median(rounds.map((round) => round[side] as number)));
  return row("workers added in rising size", medians);
}

export function cliffs({ trace }: Setting): Row[] {
  const ordinaryAt = (size: number): Action => deciding(clusterWorkload(size, trace));
  const ordinary = ordinaryAt(WORKERS);
  const beside = (action: Action, other = ordinary): number[] => timeInTurns([action, other]);
  const identical = pool(WORKERS, () => ({ resources: { CPU: 16, memory: 64 * GIB } }));
  const oneLarge = pool(1, () => ({ resources: { CPU: 1_000_000 / 0.85 } }));
  return [
    row("all one byte short", beside(oneByteShort())),
    risingRow(),
    row("all identical", beside(churning(identical, [{ resources: { CPU: 2, memory: 8 * GIB } }]))),
    row("one passes an equality", beside(onePasses({ kind: "rare" }))),
    row("one passes a not", beside(onePasses({ kind: { not: "usual" } }))),
    row("one passes a range", beside(onePasses({ serial: { gte: 777, lt: 778 } }))),
    row("10,000 resource names", beside(ownNames(10_000), ordinaryAt(10_000))),
    row("a million tasks on one worker", beside(churning(oneLarge, [{ resources: { CPU: 1 } }]))),
  ];
}
