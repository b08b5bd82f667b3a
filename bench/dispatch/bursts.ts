// Queues whose next dispatch has much to do. It should cost in proportion to the tasks.

import { Engine, Queue } from "taskfit";
import { Random } from "../../apps/support/random.js";

const POOLS = 20;
const CORES = 8;
const ZONES = 3;
const GANG = 8;

/** Twice the tasks that the workers could hold, with amounts of their own. Seven in ten select the same small pool. */
export function lopsidedBatch(tasks: number): Queue {
  const engine = new Engine();
  const random = new Random(1);
  for (let i = 0; i < tasks / (2 * CORES); i++) {
    engine.addWorker({ id: `node-${i}`, resources: { CPU: CORES, memory: "32Gi" }, labels: { pool: i % POOLS } });
  }
  const queue = new Queue(engine);
  for (let i = 0; i < tasks; i++) {
    const pool = random.chance(0.7) ? 0 : random.between(0, POOLS - 1);
    const memory = random.between(2 ** 30, 3 * 2 ** 30);
    queue.submit({ id: `task-${i}`, resources: { CPU: 1, memory }, selector: { pool } });
  }
  return queue;
}

/** Alike tasks fill the pool, and an urgent task waits for the whole of each worker. */
export function massEviction(victims: number): Queue {
  const engine = new Engine();
  const workers = Math.ceil(victims / CORES);
  for (let i = 0; i < workers; i++) engine.addWorker({ id: `node-${i}`, resources: { CPU: CORES } });
  const queue = new Queue(engine, { preempt: true });
  for (let i = 0; i < workers * CORES; i++) queue.submit({ id: `batch-${i}`, resources: { CPU: 1 } });
  queue.dispatch();
  for (let i = 0; i < workers; i++) queue.submit({ id: `urgent-${i}`, priority: 1, resources: { CPU: CORES } });
  return queue;
}

/** A gang that must spread, and must evict some of its own tenant's tasks to get under a quota. */
export function gangAtQuota(workers: number): Queue {
  const engine = new Engine();
  const spread = { group: "gang", by: "zone", maxSkew: 2 };
  for (let i = 0; i < workers; i++) {
    engine.addWorker({ id: `node-${i}`, resources: { CPU: CORES }, labels: { zone: i % ZONES } });
    engine.adopt({ id: `batch-${i}`, tenant: "team", resources: { CPU: 1 } }, `node-${i}`);
  }
  const queue = new Queue(engine, { preempt: true, tenants: { team: { quota: { CPU: workers } } } });
  const member = { tenant: "team", priority: 1, resources: { CPU: 1 }, spread };
  queue.submitGroup(
    Array.from({ length: GANG }, (_, i) => ({ id: `urgent-${i}`, ...member })),
    "spread",
  );
  return queue;
}
