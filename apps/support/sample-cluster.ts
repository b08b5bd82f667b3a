// A generated cluster of CPU and GPU machines, and the kinds of task that run on one.

import type { TaskSpec, WorkerSpec } from "taskfit";
import type { Random } from "./random.js";

const GIB = 2 ** 30;

type Machine = readonly [cores: number, gibibytes: number, gpus: number, model?: string];
type TaskKind = readonly [cores: number, gibibytes: number, gpus: number];

const MACHINES: readonly (readonly [weight: number, Machine])[] = [
  [8, [32, 256, 0]],
  [8, [96, 512, 0]],
  [4, [64, 512, 0]],
  [36, [96, 384, 8, "G2"]],
  [26, [104, 512, 2, "T4"]],
  [8, [16, 120, 2, "P100"]],
  [4, [32, 128, 4, "V100"]],
  [4, [128, 768, 8, "A100"]],
  [2, [8, 60, 1, "V100"]],
];

const TASK_KINDS: readonly (readonly [weight: number, TaskKind])[] = [
  [4, [32, 48, 0]],
  [9, [12, 48, 0]],
  [13, [3, 6, 0.81]],
  [9, [4, 16, 0.47]],
  [6, [6, 24, 0.32]],
  [5, [4, 30, 0.65]],
  [4, [1, 4, 0.14]],
  [24, [11, 46, 1]],
  [16, [8, 30, 1]],
  [8, [16, 56, 1]],
  [0.3, [16, 64, 2]],
  [0.2, [32, 128, 4]],
  [0.5, [64, 256, 8]],
];

export function generateWorkers(count: number, random: Random): WorkerSpec[] {
  return Array.from({ length: count }, (_, index): WorkerSpec => {
    const [cores, gibibytes, gpus, model] = random.weighted(MACHINES);
    const id = `node-${index}`;
    const memory = gibibytes * GIB;
    if (!model) return { id, resources: { CPU: cores, memory } };
    return { id, resources: { CPU: cores, memory, GPU: { devices: gpus } }, labels: { model } };
  });
}

/** Each kind of task comes in twelve sizes. */
export function generateTask(random: Random): TaskSpec {
  const [cores, gibibytes, gpus] = random.weighted(TASK_KINDS);
  const CPU = cores + random.between(0, 3) / 4;
  const memory = (gibibytes + random.between(0, 2)) * GIB;
  return { resources: gpus ? { CPU, memory, GPU: gpus } : { CPU, memory } };
}
