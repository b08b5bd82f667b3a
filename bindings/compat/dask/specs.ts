// From a Slurm allocation and a Dask resource spec to the engine's workers.

import { MAX_WORKERS } from "../../../assembly/protocol.js";
import { fieldOf, pastLimit } from "../../core/errors.js";
import { checkFields, checkName } from "../../engine/check.js";
import { checkQuantity } from "../../engine/quantity.js";
import type { WorkerSpec } from "../../engine/types.js";
import { type Host, variable } from "./host.js";
import { type ResourceSpec, readResourceSpec } from "./resource-spec.js";
import { resolveWorkerConfiguration } from "./sizing.js";

interface NodeOptions {
  /** Starts each worker's id, and is its `node` label. The default is `SLURMD_NODENAME`, or else `"local"`. */
  node?: string;
  workersPerNode?: number | null;
  threadsPerWorker?: number | null;
  memoryPerWorker?: string | number | null;
  /** What each worker has besides `CPU` and `memory`, or in their place. */
  resources?: ResourceSpec;
}

const FIELDS = ["node", "workersPerNode", "threadsPerWorker", "memoryPerWorker", "resources"];

/** One node's workers. Each has a `CPU` and takes a task for each of its threads, and has its `memory` in bytes. */
export function toWorkerSpecs(options: NodeOptions = {}, host: Host = {}): WorkerSpec[] {
  checkFields(options, "", FIELDS, "options");
  const { workersPerNode, threadsPerWorker, memoryPerWorker } = options;
  const [workers, threads, memory] = resolveWorkerConfiguration(
    workersPerNode,
    threadsPerWorker,
    memoryPerWorker,
    host,
  );
  if (workers > MAX_WORKERS) throw pastLimit("workersPerNode", workers, MAX_WORKERS, "workers");
  const node = checkName(options.node ?? (variable(host, "SLURMD_NODENAME") || "local"), "node");
  const declared = readResourceSpec(options.resources, host, "resources");
  for (const [name, amount] of Object.entries(declared)) {
    checkName(name, fieldOf("resources", name));
    checkQuantity(amount, fieldOf("resources", name));
  }
  return Array.from({ length: workers }, (_, index) => ({
    id: `${node}-${index}`,
    resources: { CPU: threads, memory, ...declared },
    labels: { node },
    maxTasks: threads,
  }));
}
