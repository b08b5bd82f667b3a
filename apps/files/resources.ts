// The resources that nearly every file has, under the many names that it gives them.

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
