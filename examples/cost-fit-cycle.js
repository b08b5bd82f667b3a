// One scheduling cycle by LAPIS's cost, and then the same jobs under the engine's cost-fit policy.

import { Engine } from "taskfit";
import { CondorJobScheduler } from "taskfit/lapis";

const drones = {
  gpu: { cores: 16, memory: 64, gpus: 8 },
  plain: { cores: 8, memory: 32 },
};
const jobs = {
  giant: { cores: 64, memory: 8 },
  train: { cores: 4, memory: 16, gpus: 1 },
  parse: { cores: 2, memory: 4 },
};

const scheduler = new CondorJobScheduler();
for (const [id, resources] of Object.entries(drones)) scheduler.registerDrone(id, resources);
for (const [id, resources] of Object.entries(jobs)) scheduler.submitJob(id, resources);

// Idle GPUs add to the cost, so the plain job keeps off them. The job that fits nowhere blocks no other.
console.log(scheduler.runCycle()); // => [ { job: 'train', drone: 'gpu' }, { job: 'parse', drone: 'plain' } ]
scheduler.jobFinished("train", false);
console.log(scheduler.jobQueue()); // => [ 'giant', 'train' ]

const engine = new Engine({ policy: "cost-fit" });
for (const [id, resources] of Object.entries(drones)) engine.addWorker({ id, resources });
const placed = engine.placeAll(Object.entries(jobs).map(([id, resources]) => ({ id, resources })));
console.log(placed.map((placement) => placement?.worker)); // => [ undefined, 'gpu', 'plain' ]
