// How many workers a node runs, and the threads and memory of each.

import { invalid } from "../../core/errors.js";
import { checkWhole } from "../../engine/check.js";
import { checkBytes, describeBytes } from "./bytes.js";
import type { Host } from "./host.js";
import { detectCpus } from "./machine.js";
import { getUsableCpusPerNode, getUsableMemoryPerNode } from "./slurm.js";

const MOST_CORES_WITHOUT_THREADS = 4;

/** Splits cores into about as many processes as each has threads. The default is the machine's, not Slurm's. */
export function nprocessesNthreads(cores: number = detectCpus()): [processes: number, threads: number] {
  if (!Number.isSafeInteger(cores) || cores < 1) throw invalid("cores", "a whole number, 1 or more", cores);
  if (cores <= MOST_CORES_WITHOUT_THREADS) return [cores, 1];
  let threads = Math.floor(Math.sqrt(cores));
  while (cores % threads !== 0) threads--;
  return [cores / threads, threads];
}

/** 0 stands for a count that is not set. */
function shareCpus(cpus: number, workers: number, threads: number): [workers: number, threads: number] {
  if (workers) return [workers, threads || Math.ceil(cpus / workers)];
  return threads ? [Math.max(1, Math.floor(cpus / threads)), threads] : nprocessesNthreads(cpus);
}

/**
 * Fills in whichever of the three are not set, from the node's usable CPUs and memory. `memoryPerWorker` is
 * `"auto"` for an equal share, null for no limit, or a size, which is a minimum unless the workers are given.
 */
export function resolveWorkerConfiguration(
  workersPerNode?: number | null,
  threadsPerWorker?: number | null,
  memoryPerWorker: string | number | null = "auto",
  host: Host = {},
): [workers: number, threads: number, memoryBytes: number] {
  const cpus = getUsableCpusPerNode(host);
  const memory = getUsableMemoryPerNode(host);
  const givenWorkers = checkWhole(workersPerNode ?? 0, "workersPerNode");
  const givenThreads = checkWhole(threadsPerWorker ?? 0, "threadsPerWorker");
  const isAuto = memoryPerWorker === "auto";
  const asked = isAuto ? 0 : checkBytes(memoryPerWorker ?? 0, "memoryPerWorker");
  const usable = describeBytes(memory);
  if (asked > memory) {
    host.logger?.warn?.(`memoryPerWorker: ${describeBytes(asked)} is more than the node's usable ${usable}`);
  }

  const memoryDecides = asked > 0 && givenWorkers === 0;
  const wantedWorkers = memoryDecides ? Math.max(1, Math.floor(memory / asked)) : givenWorkers;
  const [workers, threads] = shareCpus(cpus, wantedWorkers, givenThreads);
  const limit = asked > 0 ? Math.min(asked, memory) : memory;
  const bytes = isAuto || memoryDecides ? Math.floor(memory / workers) : limit;
  host.logger?.info?.(
    `${cpus} CPUs and ${usable} give ${workers} workers of ${threads} threads and ${describeBytes(bytes)}`,
  );
  return [workers, threads, bytes];
}
