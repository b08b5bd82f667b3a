// Sizes a node's workers from its Slurm allocation, and places a task on them.

import { Engine } from "taskfit";
import { resolveWorkerConfiguration, toWorkerSpecs } from "taskfit/dask";

// Inside a real job, leave `host` out, and the process's own environment is read.
const host = { env: { SLURMD_NODENAME: "n042", SLURM_CPUS_ON_NODE: "32", SLURM_MEM_PER_CPU: "2048" } };

function describeWorkers(memoryPerWorker) {
  const [workers, threads, bytes] = resolveWorkerConfiguration(null, null, memoryPerWorker, host);
  return `${workers} workers, each with ${threads} threads and ${bytes / 2 ** 30}GiB`;
}

console.log(describeWorkers("auto")); // => 8 workers, each with 4 threads and 8GiB
console.log(describeWorkers("30GiB")); // => 2 workers, each with 16 threads and 32GiB

const engine = new Engine();
for (const worker of toWorkerSpecs({ memoryPerWorker: "30GiB", resources: "GPU=1" }, host)) engine.addWorker(worker);

const task = { resources: { CPU: 8, memory: "20Gi", GPU: 1 } };
console.log(engine.placeAll([task, task, task]).map((placed) => placed?.worker)); // => [ 'n042-0', 'n042-1', undefined ]
