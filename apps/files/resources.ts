// The names of resources. Those that nearly every file has go by many.

import type { WorkerSpec } from "taskfit";
import { fold } from "./fold.js";

export type CommonResource = "CPU" | "memory" | "GPU";

const COUNT_OF = "(numberof|noof|num|no|n|total|req|requested)?";
const NAMES: readonly (readonly [CommonResource, RegExp])[] = [
  ["CPU", new RegExp(`^${COUNT_OF}(guest|default)?v?(cpu|cpucore|core|processor|proc)s?(count|requests?)?$`)],
  ["memory", /^(instance|total|real|req|requested)?(memory|mem|ram)(size|requests?)?$/],
  ["GPU", new RegExp(`^${COUNT_OF}(nvidia\\.com/)?gpus?(count|requests?)?$`)],
];

/** Which of them a name stands for, as `vCPUs` does for CPU. */
export function commonResourceOf(name: string): CommonResource | undefined {
  const folded = fold(name).replace("(s)", "s");
  return NAMES.find(([, pattern]) => pattern.test(folded))?.[0];
}

/** The names of the workers' resources, after `fold`. */
export function foldedResourcesOf(pool: readonly Pick<WorkerSpec, "resources">[] = []): Set<string> {
  return new Set(Array.from(namesIn(pool, "resources"), fold));
}

export function namesIn(specs: readonly Partial<WorkerSpec>[], field: "resources" | "labels"): Set<string> {
  const names = new Set<string>();
  for (const spec of specs) {
    for (const name in spec[field]) names.add(name);
  }
  return names;
}
