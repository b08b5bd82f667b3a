// A million tasks into an empty pool, by a loop and by one call.

import { Engine, type TaskSpec } from "taskfit";
import { poolSize, type Row, type Setting } from "../case.js";
import { costOf } from "../figure.js";
import { awaitTurn, inRounds } from "../turns.js";
import { clusterWorkload, type Workload } from "../workloads.js";

const WORKERS = 200_000;
const TASKS_PER_WORKER = 5;
const ROUNDS = 7;

type Way = (engine: Engine, tasks: TaskSpec[]) => unknown;

const byLoop: Way = (engine, tasks) => tasks.map((task) => engine.place(task));
const byOneCall: Way = (engine, tasks) => engine.placeAll(tasks);

/** The CPU time of all threads, so that garbage collection counts. */
function cpuMicrosecondsEach({ workers }: Workload, tasks: TaskSpec[], way: Way): number {
  const engine = new Engine();
  for (const worker of workers) engine.addWorker(worker);
  globalThis.gc?.();
  awaitTurn();
  const before = process.cpuUsage();
  way(engine, tasks);
  const { user, system } = process.cpuUsage(before);
  awaitTurn();
  return (user + system) / tasks.length;
}

function row(kind: string, workload: Workload, tasks: TaskSpec[]): Row {
  const rounds = inRounds(ROUNDS, () => ({
    loop: cpuMicrosecondsEach(workload, tasks, byLoop),
    oneCall: cpuMicrosecondsEach(workload, tasks, byOneCall),
  }));
  return {
    kind,
    workload: workload.name,
    tasks: tasks.length,
    "place CPU µs": costOf(rounds.map(({ loop }) => loop)),
    "placeAll CPU µs": costOf(rounds.map(({ oneCall }) => oneCall)),
  };
}

export function fill(setting: Setting): Row[] {
  const workload = clusterWorkload(poolSize(setting, WORKERS), setting.trace);
  const length = workload.workers.length * TASKS_PER_WORKER;
  const plain = Array.from({ length }, (_, index) => workload.tasks[index % workload.tasks.length] as TaskSpec);
  const named = plain.map(({ resources }, index) => ({ id: `task-${index}`, resources }));
  return [row("without ids", workload, plain), row("with ids", workload, named)];
}
