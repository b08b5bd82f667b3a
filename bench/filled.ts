import { Engine, type TaskSpec, type WorkerSpec } from "taskfit";
import { clusterWorkload, type Trace } from "./workloads.js";

const KINDS_OF_WORKER = 1523;
const LEASES_PER_WORKER = 5;

/** So many workers with five leases for each, and nothing left in memory beside the engine. */
export function filledEngine(size: number, trace: Trace | undefined): Engine {
  const { workers, tasks } = clusterWorkload(KINDS_OF_WORKER, trace);
  const engine = new Engine();
  for (let i = 0; i < size; i++) engine.addWorker({ ...(workers[i % workers.length] as WorkerSpec), id: `node-${i}` });
  const wanted = size * LEASES_PER_WORKER;
  for (let offered = 0, held = 0; held < wanted; offered++) {
    if (offered > 2 * wanted) throw new Error("the pool is full too soon");
    if (engine.place(tasks[offered % tasks.length] as TaskSpec)) held++;
  }
  return engine;
}
