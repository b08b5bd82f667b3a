// Sizes a node's workers from its Slurm allocation, and places a task on them.

import { Engine } from "taskfit";
import { resolveWorkerConfiguration, toWorkerSpecs } from "taskfit/dask";

// Inside a real job, leave `host` out, and the process's own environment is read.
const host = { env: { SLURMD_NODENAME: "n042", SLURM_CPUS_ON_NODE: "32", SLURM_MEM_PER_CPU: "2048" } };

// Workers, the threads of each, and the bytes of each.
console.log(resolveWorkerConfiguration(null, null, "auto", host)); // => [ 8, 4, 8589934592 ]
console.log(resolveWorkerConfiguration(null, null, "30GiB", host)); // => [ 2, 16, 34359738368 ]

const engine = new Engine();
for (const worker of toWorkerSpecs({ memoryPerWorker: "30GiB", resources: "GPU=1" }, host)) engine.addWorker(worker);

const task = { resources: { CPU: 8, memory: "20Gi", GPU: 1 } };
console.log(engine.placeAll([task, task, task]).map((placed) => placed?.worker)); // => [ 'n042-0', 'n042-1', undefined ]
