// Pools whose tasks already run, and the measures of a plan for one.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Engine, type Resources, type WorkerSpec } from "taskfit";

export interface RunningTask {
  resources: Resources;
  worker: string;
  devices?: Record<string, number[]>;
}

export interface Pool {
  workers: WorkerSpec[];
  tasks: RunningTask[];
}

export function readPool(folder: string, name: string): Pool {
  return JSON.parse(gunzipSync(readFileSync(join(folder, `${name}.json.gz`))).toString());
}

export function repeated({ workers, tasks }: Pool, times: number): Pool {
  const copies = Array.from({ length: times }, (_, copy) => copy);
  return {
    workers: copies.flatMap((copy) => workers.map((worker) => ({ ...worker, id: `${worker.id}/${copy}` }))),
    tasks: copies.flatMap((copy) => tasks.map((task) => ({ ...task, worker: `${task.worker}/${copy}` }))),
  };
}

/** A task's lease is its position plus 1. */
export function engineOf({ workers, tasks }: Pool): Engine {
  const engine = new Engine();
  for (const worker of workers) engine.addWorker(worker);
  for (const { resources, worker, devices } of tasks) engine.adopt({ resources, movable: true }, worker, devices);
  return engine;
}

export function idleCost(engine: Engine): number {
  return engine.workers().reduce((sum, { tasks, labels }) => sum + (tasks === 0 ? Number(labels.cost) : 0), 0);
}
