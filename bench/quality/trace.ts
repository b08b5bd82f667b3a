// The experiment of Weng et al., "Beware of Fragmentation" (USENIX ATC 2023), on Alibaba's openb trace.

import { join } from "node:path";
import type { TaskSpec, WorkerSpec } from "taskfit";
import { totalOf as overDevices } from "../../apps/support/amounts.js";
import { Random } from "../../apps/support/random.js";
import { readTasks, readWorkers } from "../read-specs.js";

export const TASK_LISTS = ["default", "cpu250", "gpushare100", "gpuspec33", "multigpu50"];
export const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

export function readNodes(folder: string): WorkerSpec[] {
  return readWorkers(join(folder, "openb", "openb_node_list_gpu_node.csv"));
}

export function readPods(folder: string, list: string): TaskSpec[] {
  const pods = readTasks(join(folder, "openb", `openb_pod_list_${list}.csv`));
  return pods.map(({ resources, selector }) => (selector ? { resources, selector } : { resources }));
}

/** In thousandths, so that sums are exact. */
export function amountOf({ resources }: TaskSpec | WorkerSpec, name: string): number {
  return Math.round(1000 * overDevices(resources?.[name]));
}

export function totalOf(specs: readonly (TaskSpec | WorkerSpec)[], name: string): number {
  return specs.reduce((sum, spec) => sum + amountOf(spec, name), 0);
}

function shuffled<T>(items: readonly T[], random: Random): T[] {
  const result = [...items];
  for (let last = result.length - 1; last > 0; last--) {
    const other = random.between(0, last);
    [result[last], result[other]] = [result[other] as T, result[last] as T];
  }
  return result;
}

/** Ties go to the earliest node, so each run has its own order. */
export function nodeOrder(nodes: readonly WorkerSpec[], seed: number): WorkerSpec[] {
  return shuffled(nodes, new Random(~seed));
}

/** The tasks shuffled, then cut at random or padded with random copies until they ask for just under `target`. */
export function arrivals(pods: readonly TaskSpec[], name: string, target: number, seed: number): TaskSpec[] {
  const random = new Random(seed);
  const sequence = shuffled(pods, random);
  let demand = totalOf(pods, name);
  if (demand >= target) {
    while (demand > target) demand -= totalOf(sequence.splice(random.between(0, sequence.length - 1), 1), name);
    return sequence;
  }
  for (let copy = random.pick(pods); demand + amountOf(copy, name) <= target; copy = random.pick(pods)) {
    demand += amountOf(copy, name);
    sequence.push(copy);
  }
  return sequence;
}

/** The first of the tasks that together ask for no more than `target`. */
export function upTo(tasks: readonly TaskSpec[], name: string, target: number): TaskSpec[] {
  let demand = 0;
  const end = tasks.findIndex((task) => {
    demand += amountOf(task, name);
    return demand > target;
  });
  return end < 0 ? [...tasks] : tasks.slice(0, end);
}
