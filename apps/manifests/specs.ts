// One node or pod as the engine takes it, leaving out whatever depends on other pods.

import type { TaskSpec, WorkerSpec } from "taskfit";
import { allocatableOf, requestsOf } from "./amounts.js";
import { labelsOf, preferencesOf, selectorOf, taintsOf, tolerationsOf } from "./node-rules.js";
import type { Node, Pod } from "./objects.js";

export function workerOf(node: Node): WorkerSpec {
  const { pods, ...resources } = allocatableOf(node);
  const maxTasks = pods as number | undefined;
  return { id: node.metadata.name, resources, labels: labelsOf(node), taints: taintsOf(node), maxTasks };
}

export function taskOf(pod: Pod): TaskSpec {
  return {
    resources: requestsOf(pod),
    selector: selectorOf(pod),
    tolerations: tolerationsOf(pod),
    prefer: preferencesOf(pod),
  };
}

/** The `decimals` option for these workers. Only CPUs come in fractions, and bytes need the range. */
export function decimalsFor(workers: Iterable<WorkerSpec>): Record<string, number> {
  const names = new Set(["memory", "ephemeral-storage"]);
  for (const { resources } of workers) {
    for (const name in resources) names.add(name);
  }
  names.delete("cpu");
  return Object.fromEntries(Array.from(names, (name) => [name, 0]));
}
