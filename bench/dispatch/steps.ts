// Small changes to a pool where much is blocked. The dispatch after each should not look at all that waits.

import { Engine, Queue, type TaskSpec } from "taskfit";
import { Random } from "../../apps/support/random.js";
import type { Action } from "../race.js";
import { repeating } from "../repeating.js";

const CORES = 8;
const OPEN_WORKERS = 200;
const FEW_FULL_WORKERS = 10;
const WAITING_PER_HOST = 2;
const WORKERS_PER_MEMBER = 5;
const WHOLE_WORKER: TaskSpec = { resources: { CPU: CORES } };
const HALF_THE_GPUS: TaskSpec = { resources: { CPU: 16, GPU: 4 } };
const TRAINER: TaskSpec = { resources: { CPU: 16, GPU: 8 } };
const LAUNCHER: TaskSpec = { resources: { CPU: 2 } };

/** What keeps a task from every worker but this full one, or but those like it. */
export type Tie = (host: string) => TaskSpec;

function dispatchExactly(queue: Queue, expected: number): void {
  const started = queue.dispatch().started.length;
  if (started !== expected) throw new Error(`${started} tasks started, not ${expected}`);
}

/** Workers that are open to any task, and full ones for which tasks wait. Each full one's task has its name. */
class DividedPool {
  readonly engine = new Engine();
  readonly queue: Queue;
  readonly #random = new Random(1);
  readonly #tie: Tie;
  #submitted = 0;

  constructor(fullWorkers: number, waiting: number, tie: Tie) {
    for (let i = 0; i < OPEN_WORKERS; i++) this.#addWorker(`open-${i}`, "open", {});
    for (let i = 0; i < fullWorkers; i++) {
      const host = `full-${i}`;
      this.#addWorker(host, "full", { licence: CORES });
      this.engine.adopt({ id: host, ...WHOLE_WORKER }, host);
    }
    this.queue = new Queue(this.engine);
    this.#tie = tie;
    for (let i = 0; i < waiting; i++) this.submitFor(`full-${i % fullWorkers}`);
    dispatchExactly(this.queue, 0);
  }

  /** Each has an amount of memory of its own, so that the queue cannot treat them as one. */
  submitFor(host: string): void {
    const tie = this.#tie(host);
    const resources = { CPU: 1, memory: 2 ** 30 + this.#random.between(0, 2 ** 30), ...tie.resources };
    this.queue.submit({ id: `tied-${this.#submitted++}`, ...tie, resources });
  }

  #addWorker(id: string, pool: string, extra: Record<string, number>): void {
    this.engine.addWorker({ id, resources: { CPU: CORES, memory: "64Gi", ...extra }, labels: { pool, host: id } });
  }
}

/** A short task is submitted, starts on an open worker, and ends. */
function passing({ engine, queue }: DividedPool): Action {
  return repeating(() => {
    queue.submit({ id: "short", resources: { CPU: 1 } });
    dispatchExactly(queue, 1);
    engine.release("short");
  });
}

export function passingBacklog(waiting: number, tie: Tie): Action {
  return passing(new DividedPool(FEW_FULL_WORKERS, waiting, tie));
}

export function passingHosts(hosts: number, tie: Tie): Action {
  return passing(new DividedPool(hosts, hosts * WAITING_PER_HOST, tie));
}

/** A random host's task ends, the next that waits for that host starts, and another joins its line. */
export function servingHosts(hosts: number, tie: Tie): Action {
  const pool = new DividedPool(hosts, hosts * WAITING_PER_HOST, (host) => ({ ...tie(host), ...WHOLE_WORKER }));
  const random = new Random(2);
  const running = Array.from({ length: hosts }, (_, index): string | number => `full-${index}`);
  return repeating(() => {
    const index = random.between(0, hosts - 1);
    pool.engine.release(running[index] as string | number);
    pool.submitFor(`full-${index}`);
    const [next] = pool.queue.dispatch().started;
    if (next?.worker !== `full-${index}`) throw new Error("a free host did not take its next task");
    running[index] = next.lease;
  });
}

function submitGang(queue: Queue, name: string, trainers: number, hasLauncher: boolean): void {
  const members = [...(hasLauncher ? [LAUNCHER] : []), ...Array.from({ length: trainers }, () => TRAINER)];
  queue.submitGroup(members.map((member, index) => ({ id: `${name}-${index}`, ...member })));
}

/** Gangs wait with nine in ten of the empty workers that they need. A task that ends frees only half of another. */
export function besideGangs(trainers: number, gangs: number, hasLauncher: boolean): Action {
  const engine = new Engine();
  const ids = Array.from({ length: trainers * WORKERS_PER_MEMBER }, (_, index) => `node-${index}`);
  for (const id of ids) engine.addWorker({ id, resources: { CPU: 96, GPU: { devices: 8 } } });
  const busy = ids.slice(Math.floor(trainers * 0.9));
  for (const id of busy) {
    engine.adopt(HALF_THE_GPUS, id);
    engine.adopt({ id, ...HALF_THE_GPUS }, id);
  }
  const queue = new Queue(engine);
  for (let gang = 0; gang < gangs; gang++) submitGang(queue, `gang-${gang}`, trainers + gang, hasLauncher);
  dispatchExactly(queue, 0);
  const random = new Random(1);
  return repeating(() => {
    const id = random.pick(busy);
    engine.release(id);
    dispatchExactly(queue, 0);
    engine.adopt({ id, ...HALF_THE_GPUS }, id);
  });
}
