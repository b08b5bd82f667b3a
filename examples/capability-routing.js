// A GPU task and a plain task, routed by capability as Scaler does it, and then with gpu=2 counted.

import { Engine } from "taskfit";
import { SimplePolicy, toTaskSpec, toWorkerSpec, WorkerCapabilities } from "taskfit/scaler";

const workers = {
  "cpu-1": new WorkerCapabilities("linux").toObject(),
  "gpu-1": new WorkerCapabilities("linux,gpu=2").toObject(),
};

const policy = new SimplePolicy("allocate=capability; scaling=no");
for (const [id, capabilities] of Object.entries(workers)) policy.addWorker(id, capabilities, 1000);

console.log(policy.assignTask({ taskId: "train", capabilities: { gpu: 1 } })); // => gpu-1
console.log(policy.assignTask({ taskId: "parse", capabilities: {} })); // => cpu-1

// To Scaler, gpu=2 is only a tag. On the engine it is two GPUs.
const engine = new Engine({ policy: "least-loaded" });
for (const [id, capabilities] of Object.entries(workers)) engine.addWorker(toWorkerSpec(id, capabilities));

const tasks = ["a", "b", "c"].map((taskId) => ({ taskId, capabilities: { gpu: 1 } }));
console.log(tasks.map((task) => policy.assignTask(task))); // => [ 'gpu-1', 'gpu-1', 'gpu-1' ]
console.log(tasks.map((task) => engine.place(toTaskSpec(task))?.worker)); // => [ 'gpu-1', 'gpu-1', undefined ]
