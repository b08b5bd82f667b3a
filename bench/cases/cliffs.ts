// Pools and requests that defeat simple indexes, each beside ordinary churn on as many workers.

import { Engine, type TaskSpec, type WorkerSpec } from "taskfit";
import { formatCount } from "../../apps/support/format.js";
import { Random } from "../../apps/support/random.js";
import { poolSize, type Row, type Setting } from "../case.js";
import { type Contender, deciding } from "../churn.js";
import { costOf, type Figure, ratioOf } from "../figure.js";
import { type Action, millisecondsFor, timeInTurns } from "../race.js";
import { inRounds } from "../turns.js";
import { clusterWorkload } from "../workloads.js";

const WORKERS = 100_000;
const GIB = 2 ** 30;

function pool(size: number, fields: (index: number) => Omit<WorkerSpec, "id">): WorkerSpec[] {
  return Array.from({ length: size }, (_, index) => ({ id: `node-${index}`, ...fields(index) }));
}

function churning(workers: WorkerSpec[], tasks: TaskSpec[]): Contender {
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

function oneByteShort(size: number): Action {
  const short = pool(size, (index) => ({ resources: { CPU: 8 + (index % 57), memory: 64 * GIB - 1 } }));
  const large = { id: "large", resources: { CPU: 64, memory: 128 * GIB } };
  return finding([...short, large], { resources: { CPU: 1, memory: 64 * GIB } });
}

function onePasses(size: number, selector: TaskSpec["selector"]): Action {
  const workers = pool(size, (index) => ({
    resources: { CPU: 8 + (index % 57) },
    labels: { serial: index, kind: index === size >> 1 ? "rare" : "usual" },
  }));
  return finding(workers, { resources: { CPU: 1 }, selector });
}

function ownNames(size: number): Contender {
  const workers = pool(size, (index) => ({ resources: { CPU: 16, [`node:${index}`]: 1 } }));
  const tasks = workers.map((_, index) => ({ resources: { CPU: 1, [`node:${index}`]: 0.001 } }));
  return churning(workers, tasks);
}

/** Microseconds to add a worker and place a task, until there are `size`. */
function growing(size: number, sizeOf: (index: number) => number): number {
  const engine = new Engine();
  const workers = pool(size, (index) => ({ resources: { CPU: sizeOf(index), memory: sizeOf(index) * 2 ** 20 } }));
  const task = { resources: { CPU: 1, memory: 2 ** 20 } };
  const milliseconds = millisecondsFor(() => {
    for (const worker of workers) {
      engine.addWorker(worker);
      engine.place(task);
    }
  });
  return (milliseconds * 1000) / size;
}

function row(cliff: string, [time, ordinary]: [Figure, Figure]): Row {
  return { cliff, µs: time, "ordinary µs": ordinary.value, "x ordinary": ratioOf(time, ordinary) };
}

function risingRow(size: number): Row {
  const random = new Random(7);
  const rounds = inRounds(3, () => ({
    rising: growing(size, (index) => index + 1),
    shuffled: growing(size, () => random.between(1, size)),
  }));
  const rising = costOf(rounds.map((round) => round.rising));
  return row("workers added in rising size", [rising, costOf(rounds.map((round) => round.shuffled))]);
}

export function cliffs(setting: Setting): Row[] {
  const size = poolSize(setting, WORKERS);
  const names = poolSize(setting, 10_000);
  const ordinaryAt = (workers: number): Contender => deciding(clusterWorkload(workers, setting.trace));
  const ordinary = ordinaryAt(size);
  const beside = (entrant: Action | Contender, other = ordinary): [Figure, Figure] => timeInTurns([entrant, other]);
  const identical = pool(size, () => ({ resources: { CPU: 16, memory: 64 * GIB } }));
  const oneLarge = pool(1, () => ({ resources: { CPU: 1_000_000 / 0.85 } }));
  return [
    row("all one byte short", beside(oneByteShort(size))),
    risingRow(size),
    row("all identical", beside(churning(identical, [{ resources: { CPU: 2, memory: 8 * GIB } }]))),
    row("one passes an equality", beside(onePasses(size, { kind: "rare" }))),
    row("one passes a not", beside(onePasses(size, { kind: { not: "usual" } }))),
    row("one passes a range", beside(onePasses(size, { serial: { gte: 777 % size, lt: (777 % size) + 1 } }))),
    row(`${formatCount(names)} resource names`, beside(ownNames(names), ordinaryAt(names))),
    row("a million tasks on one worker", beside(churning(oneLarge, [{ resources: { CPU: 1 } }]))),
  ];
}
