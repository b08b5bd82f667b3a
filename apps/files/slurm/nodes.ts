// A Slurm node as a worker, whichever command or file described it.

import type { Resources } from "taskfit";
import { plural } from "../../support/format.js";
import { getOwn, setOwn } from "../../support/objects.js";
import type { Collector, Remark } from "../collector.js";
import { inputError } from "../errors.js";
import { type Gres, partitionLabel, resourceOf, typeLabel } from "./values.js";

export interface SlurmNode {
  name: string;
  /** Its line or row. */
  origin: number;
  cpus: number;
  /** In bytes. */
  memory: number | undefined;
  gres: readonly Gres[];
  features: readonly string[];
  partitions: string[];
  state: string;
}

/** The states, long and short, in which a node gets no new jobs. A star marks one that does not respond. */
const OUT_OF_SERVICE = /(^|\+)(down|drain|drng|fail|futr|future|inval|maint|not_responding|no_respond)|\*/i;
const DRAINING: Remark = (count) => `placing nothing on ${plural(count, "node")} that Slurm has out of service`;

function resourcesOf({ cpus, memory, gres }: SlurmNode): Resources {
  const counts: Record<string, number> = {};
  for (const each of gres) setOwn(counts, resourceOf(each), (getOwn(counts, resourceOf(each)) ?? 0) + each.count);
  const { GPU: gpus, ...others } = counts;
  return { CPU: cpus, ...(memory ? { memory } : {}), ...(gpus ? { GPU: { devices: gpus } } : {}), ...others };
}

function labelsOf({ partitions, features, gres }: SlurmNode): Record<string, string> {
  const types = gres.filter(({ type }) => type !== undefined).map(typeLabel);
  return Object.fromEntries([...partitions.map(partitionLabel), ...features, ...types].map((key) => [key, "true"]));
}

export function checkIsForWorkers({ kind }: Collector): void {
  if (kind === "tasks") throw inputError("expected tasks, but these are Slurm's nodes. Are the files swapped?");
}

export function addNodes(nodes: Iterable<SlurmNode>, collector: Collector): void {
  collector.format = "slurm";
  for (const node of nodes) {
    // A node that is down today is still a type that could be bought.
    const isDraining = collector.kind === "workers" && OUT_OF_SERVICE.test(node.state);
    if (isDraining) collector.tally(DRAINING, node.name);
    const spec = { resources: resourcesOf(node), labels: labelsOf(node), ...(isDraining ? { draining: true } : {}) };
    collector.add({ id: node.name, spec }, node.origin);
  }
}
