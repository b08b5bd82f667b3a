// The resources that a replay reports on.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { totalOf } from "../../support/amounts.js";
import { getOwn } from "../../support/objects.js";

/** More resources would not fit a table or a page. */
export const MAX_RESOURCES_SHOWN = 8;

/** The resources that some worker has a finite amount of and some task asks for, the most asked for first. */
export function requestedResources(workers: readonly WorkerSpec[], tasks: readonly TaskSpec[]): string[] {
  const asks = new Map<string, number>();
  for (const worker of workers) {
    for (const name in worker.resources) {
      if (finiteAmount(worker, name) > 0) asks.set(name, 0);
    }
  }
  for (const task of tasks) {
    for (const name in task.resources) {
      const count = asks.get(name);
      if (count !== undefined && finiteAmount(task, name) > 0) asks.set(name, count + 1);
    }
  }
  const asked = [...asks].filter(([, count]) => count > 0);
  return asked.sort(([, a], [, b]) => b - a).map(([name]) => name);
}

/** 0 for none, and for an unlimited amount. */
export function finiteAmount({ resources }: TaskSpec | WorkerSpec, name: string): number {
  const total = totalOf(getOwn(resources, name));
  return Number.isFinite(total) ? total : 0;
}
