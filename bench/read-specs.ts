// The command line's readers, for a path.

import { readFileSync } from "node:fs";
import type { TaskSpec, WorkerSpec } from "taskfit";
import * as files from "../apps/files/index.js";

export function readWorkers(path: string): WorkerSpec[] {
  return files.readWorkers(readFileSync(path), path).specs;
}

export function readTasks(path: string): TaskSpec[] {
  const { specs, ids } = files.readTasks(readFileSync(path), path);
  return specs.map((spec, index) => ({ id: ids[index], ...spec }));
}
