// One run of one method on one cluster, with every placement audited.

import { Engine, type Placement, type Policy, type TaskSpec, type WorkerSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import { takeAny } from "../take-any.js";
import { Audit } from "./audit.js";
import { amountOf, totalOf } from "./trace.js";

export type Method = Policy | "optimize";

export interface Cluster {
  workers: WorkerSpec[];
  tasks: TaskSpec[];
  /** The resource whose allocation is measured. */
  measured: string;
}

export interface Outcome {
  /** Shares of the capacity, of all the tasks, and of those that ask for none of the measured resource. */
  allocated: number;
  placed: number;
  othersPlaced: number;
  /** Of CPU time, spent in the engine. */
  seconds: number;
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function cpuSecondsSince(start: NodeJS.CpuUsage): number {
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

function engineFor(method: Method, workers: readonly WorkerSpec[]): Engine {
  const engine = new Engine({ policy: method === "optimize" ? "best-fit" : method });
  for (const worker of workers) engine.addWorker(worker);
  return engine;
}

function shareOf(tasks: readonly TaskSpec[], results: readonly unknown[], counts: (task: TaskSpec) => boolean): number {
  return tasks.filter((task, index) => counts(task) && results[index]).length / tasks.filter(counts).length;
}

/** Nothing departs. */
export function fill(method: Method, { workers, tasks, measured }: Cluster): Outcome {
  const engine = engineFor(method, workers);
  const start = process.cpuUsage();
  const results =
    method === "optimize" ? engine.placeAll(tasks, { optimize: true }) : tasks.map((task) => engine.place(task));
  const seconds = cpuSecondsSince(start);
  const audit = new Audit(workers);
  for (const [index, result] of results.entries()) {
    if (result) audit.placed(tasks[index] as TaskSpec, result);
  }
  const placed = tasks.filter((_, index) => results[index]);
  return {
    allocated: totalOf(placed, measured) / totalOf(workers, measured),
    placed: shareOf(tasks, results, () => true),
    othersPlaced: shareOf(tasks, results, (task) => amountOf(task, measured) === 0),
    seconds,
  };
}

/**
 * Tasks depart at random, as many as keep the demand, refused tasks included, at the capacity.
 * Returns the mean share allocated after the first third of the arrivals. Every policy sees the same departures.
 */
export function churn(policy: Policy, { workers, tasks, measured }: Cluster, seed: number): number {
  const engine = engineFor(policy, workers);
  const audit = new Audit(workers);
  const random = new Random(seed);
  const capacity = totalOf(workers, measured);
  const present: { task: TaskSpec; placement: Placement | null }[] = [];
  const totals = { demand: 0, allocated: 0, sum: 0, samples: 0 };

  const depart = (): void => {
    const { task, placement } = takeAny(present, random);
    totals.demand -= amountOf(task, measured);
    if (!placement) return;
    engine.release(placement.lease);
    audit.released(task, placement);
    totals.allocated -= amountOf(task, measured);
  };

  for (const [index, task] of tasks.entries()) {
    totals.demand += amountOf(task, measured);
    while (totals.demand > capacity) depart();
    const placement = engine.place(task);
    present.push({ task, placement });
    if (placement) {
      audit.placed(task, placement);
      totals.allocated += amountOf(task, measured);
    }
    if (index < tasks.length / 3) continue;
    totals.sum += totals.allocated;
    totals.samples++;
  }
  return totals.sum / totals.samples / capacity;
}
