// `taskfit place` against the model, pick by pick.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect } from "vitest";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { Model } from "../model/model.js";
import { taskfit, writeFiles } from "../support/programs.js";

/** A trace repeats a few shapes of task, and a worker's verdict on one stands until it takes another task. */
class RememberingModel extends Model {
  #verdictsByShape = new Map();
  #verdicts;

  fits(task) {
    const shape = JSON.stringify({ ...task, id: undefined });
    if (!this.#verdictsByShape.has(shape)) this.#verdictsByShape.set(shape, new Map());
    this.#verdicts = this.#verdictsByShape.get(shape);
    return super.fits(task);
  }

  assess(worker, task) {
    if (!this.#verdicts.has(worker)) this.#verdicts.set(worker, super.assess(worker, task));
    return this.#verdicts.get(worker);
  }

  hold(task, worker, holdings) {
    for (const verdicts of this.#verdictsByShape.values()) verdicts.delete(worker);
    return super.hold(task, worker, holdings);
  }
}

/** Reads the files apart from the command's own reader, so that it is checked too. */
export function openbTrace(data) {
  const files = ["node_list_all_node", "pod_list_default"].map((name) => resolve(data, `openb/openb_${name}.csv`));
  const [nodes, pods] = files.map((file) => readFileSync(file, "utf8").trim().split(/\r?\n/).slice(1));
  const resources = (milli, mebibytes, GPU) => ({ CPU: milli / 1000, memory: mebibytes * 1024 * 1024, GPU });
  const workers = nodes.map((line) => {
    const [id, milli, mebibytes, gpus] = line.split(",");
    return { id, resources: resources(milli, mebibytes, { devices: Number(gpus) }) };
  });
  const tasks = pods.map((line) => {
    const [id, milli, mebibytes, gpus, gpuMilli] = line.split(",");
    return { id, resources: resources(milli, mebibytes, (gpus * gpuMilli) / 1000) };
  });
  return { files, workers, tasks, sizes: [1523, 8152] };
}

export function generatedTrace(folder, seed, sizes) {
  const [workerCount, taskCount] = sizes;
  const random = new Random(seed);
  const workers = generateWorkers(workerCount, random);
  const tasks = Array.from({ length: taskCount }, (_, index) => ({ id: `task-${index}`, ...generateTask(random) }));
  writeFiles(folder, { "workers.json": workers, "tasks.json": tasks });
  return { files: ["workers.json", "tasks.json"], workers, tasks, sizes };
}

export function checkPicks(folder, { files, workers, tasks, sizes }, policy) {
  const { placements, unplaced } = JSON.parse(taskfit(folder, "place", ...files, "--json", "--policy", policy).stdout);
  expect([workers.length, placements.length + unplaced.length]).toEqual(sizes);
  const picks = new Map(placements.map(({ task, worker, devices }) => [task, { worker, devices }]));
  const model = new RememberingModel({ policy });
  for (const worker of workers) model.addWorker(worker);
  for (const task of tasks) {
    const placed = model.place(task);
    expect(picks.get(task.id) ?? null, task.id).toEqual(placed && { worker: placed.worker, devices: placed.devices });
  }
}
