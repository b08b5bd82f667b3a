// A small engine in use, made anew for each case, and everything that can be seen of it afterwards.

import assert from "node:assert/strict";
import { AsyncQueue, Queue, TaskfitError } from "taskfit";
import { checkInvariants } from "../../support/debug-core.js";
import { poolOf } from "../helpers.js";

export const ABORT_REASON = "given up";
export const CALLERS_ERROR = new Error("the caller's own");

export const cpu = (id, CPU, rest) => ({ id, resources: { CPU }, ...rest });
export const gpuWorker = (id, CPU) => ({ id, resources: { CPU, GPU: { devices: 2 } }, labels: { zone: "a" } });

/** Lets an AsyncQueue dispatch. */
export const turn = () => new Promise(setImmediate);

const placementIn = ({ lease, worker, task, devices }) => ({ lease, worker, task, devices });

/** Makes a call, and returns a record of its `answer` or `error`. For a promise, that is filled in when it settles. */
export function attempt(call) {
  const result = {};
  try {
    const answer = call();
    if (!(answer instanceof Promise)) return { answer };
    answer.then(
      (grant) => Object.assign(result, { answer: placementIn(grant) }),
      (error) => Object.assign(result, error === ABORT_REASON ? { answer: error } : { error }),
    );
  } catch (error) {
    result.error = error;
  }
  return result;
}

/** A refusal must change nothing. Any other error is a fault. */
export function isRefusal({ error }) {
  if (error === undefined) return false;
  if (error instanceof TaskfitError || error === CALLERS_ERROR) return true;
  throw error;
}

/** Every amount here is a multiple of a quarter, so these sums are exact. */
function checkLedger(engine, workers, tasks) {
  checkInvariants(engine);
  for (const { id, capacity, free } of workers) {
    const held = tasks.filter(({ worker }) => worker === id);
    const left = (name) => held.reduce((amount, { resources }) => amount - (resources[name] ?? 0), capacity[name]);
    for (const name of Object.keys(capacity)) assert.equal(free[name], left(name), `${name} on ${id}`);
  }
}

export function stateOf(engine) {
  const workers = engine.workers();
  const tasks = engine.placements().map((placement) => ({ ...placement, ...engine.task(placement.lease) }));
  checkLedger(engine, workers, tasks);
  return { workers, tasks };
}

/** The calls under test use the worker "used" and the task "held". */
export class Scene {
  engine = poolOf([gpuWorker("used", 8), cpu("other", 2)]);
  controller = new AbortController();

  /** Resolves once the scene is set, for one that has to wait for its queue. */
  ready = undefined;

  constructor() {
    this.engine.place({ id: "held", resources: { CPU: 1, GPU: 0.5 }, worker: "used", movable: true });
  }

  /** A call under test may have made the queue. */
  submit(task) {
    if (this.queue instanceof AsyncQueue) return this.queue.acquire(task, { signal: this.controller.signal });
    return this.queue?.submit(task);
  }

  dispatch() {
    return this.queue instanceof Queue ? this.queue.dispatch() : undefined;
  }

  async look() {
    const dispatched = this.dispatch();
    if (this.queue instanceof AsyncQueue) await turn();
    return { dispatched, pending: this.queue?.pending?.(), ...stateOf(this.engine) };
  }

  /** Also shows what was kept for later: a prepared task, the tasks that wait, and those that wait again. */
  async aftermath() {
    const prepared = this.prepared && this.engine.place(this.prepared);
    const first = await this.look();
    if (!this.queue) return { prepared, first };
    const urgent = attempt(() => this.submit(cpu("evicts-all", 8, { priority: 9 })));
    this.dispatch();
    this.engine.addWorker(gpuWorker("roomy", 64));
    return { prepared, first, urgent, waiting: this.waiting, last: await this.look() };
  }
}

/** One task can start, and one is too large. */
export class QueueScene extends Scene {
  /** What the queue's clock does before it answers. */
  onClock = () => {};

  constructor(Kind = Queue) {
    super();
    const clock = () => {
      this.onClock();
      return 0;
    };
    this.queue = new Kind(this.engine, { preempt: true, clock });
    this.waiting = attempt(() => this.submit(cpu("waiting", 32)));
    if (Kind === Queue) this.submit(cpu("ready", 1));
  }
}

export class AsyncScene extends QueueScene {
  constructor() {
    super(AsyncQueue);
  }
}

/** A grant fills the worker "other". */
export class GrantScene extends AsyncScene {
  ready = this.submit(cpu("granted", 2, { worker: "other" }));
}
