// The process that fills one empty pool, so that its peak of memory is that fill's alone. It reads a `Fill` from
// standard input, and writes a `FillCost`.

import { readFileSync } from "node:fs";
import { Engine, type Placement, type TaskSpec } from "taskfit";
import { clusterWorkload, type Trace } from "./workloads.js";

export interface Fill {
  trace?: Trace;
  workers: number;
  tasks: number;
  hasIds: boolean;
  call: "place" | "placeAll";
}

export interface FillCost {
  /** For each task, of all threads, so that garbage collection counts. */
  cpuMicroseconds: number;
  peakMebibytes: number;
}

const fill: Fill = JSON.parse(readFileSync(0, "utf8"));
const workload = clusterWorkload(fill.workers, fill.trace);
const engine = new Engine();

function taskAt(index: number): TaskSpec {
  const task = workload.tasks[index % workload.tasks.length] as TaskSpec;
  return fill.hasIds ? { id: `task-${index}`, resources: task.resources } : task;
}

function placeEvery(tasks: TaskSpec[]): (Placement | null)[] {
  return fill.call === "placeAll" ? engine.placeAll(tasks) : tasks.map((task) => engine.place(task));
}

for (const worker of workload.workers) engine.addWorker(worker);
const tasks = Array.from({ length: fill.tasks }, (_, index) => taskAt(index));
globalThis.gc?.();
const before = process.cpuUsage();
const placements = placeEvery(tasks);
const { user, system } = process.cpuUsage(before);
const cost: FillCost = {
  cpuMicroseconds: (user + system) / placements.length,
  peakMebibytes: process.resourceUsage().maxRSS / 1024,
};
console.log(JSON.stringify(cost));
