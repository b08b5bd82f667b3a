// The same calls on an `AsyncQueue`, whose promises and signals must follow what the judge is told.

import assert from "node:assert/strict";
import { AsyncQueue } from "taskfit";
import { Simulation } from "./simulation.js";

const copyOf = ({ signal: _signal, release: _release, [Symbol.dispose]: _dispose, ...placement }) => placement;

export class AsyncSimulation extends Simulation {
  /** By id, for each promise that has not settled. */
  controllers = new Map();
  grants = new Map();
  /** The cause of each lease's loss. */
  losses = new Map();

  constructor(seed) {
    super(seed, AsyncQueue);
  }

  submit(task) {
    const controller = new AbortController();
    this.controllers.set(task.id, controller);
    this.roster.submit([task], "pack", this.now);
    this.queue.acquire(task, { signal: controller.signal }).then(
      (grant) => this.controllers.delete(task.id) && this.grants.set(grant.lease, grant),
      (reason) => reason === task.id && this.controllers.delete(task.id),
    );
  }

  submitGroup(tasks) {
    for (const task of tasks) this.submit(task);
  }

  /** A signal is not listened to until the next dispatch, so the task may still be counted until then. */
  cancel(id) {
    this.roster.remove(this.roster.find(id));
    this.controllers.get(id)?.abort(id);
    this.isCancelling = true;
  }

  learnOrder() {
    if (!this.isCancelling) super.learnOrder();
  }

  /** After a long time its timer would have dispatched. A call that changes nothing stands in for that. */
  advance(time) {
    super.advance(time);
    if (time >= 1000) this.queue.setPriority("nobody", 0);
  }

  next() {}

  release(lease) {
    this.queue.grant(lease).release();
    this.model.release(lease);
  }

  removeWorker(id) {
    for (const { lease } of super.removeWorker(id)) this.noteLoss(lease, "worker-removed");
  }

  noteLoss(lease, cause) {
    if (!this.losses.has(lease)) this.losses.set(lease, cause);
  }

  async dispatchQueue() {
    await new Promise(setImmediate);
    this.isCancelling = false;
  }

  checkReport(_result, started, evicted) {
    for (const { lease } of evicted) this.noteLoss(lease, "evicted");
    for (const placement of started) assert.deepEqual(copyOf(this.grants.get(placement.lease)), placement);
    for (const [lease, { signal }] of this.grants) assert.equal(signal.reason?.cause, this.losses.get(lease));
    assert.deepEqual([...this.controllers.keys()], this.roster.pending);
  }
}
