/// <reference lib="esnext.disposable" preserve="true" />

import { Strategy } from "../../assembly/protocol.js";
import { show } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Channel } from "../engine/channel.js";
import { checkFields } from "../engine/check.js";
import { writeTask } from "../engine/encode-task.js";
import type { Engine } from "../engine/engine.js";
import type { Placement, Task } from "../engine/types.js";
import { Backlog, isLimit, type Start } from "./backlog.js";
import { attachQueue, type QueueOptions } from "./options.js";
import { SignalWatch } from "./signal-watch.js";

/** A placement that is held until it is released, which `using` does too. */
export interface Grant extends Placement, Disposable {
  /** Aborts if the task is evicted, or its worker is removed. */
  signal: AbortSignal;
  /** It may be called twice. */
  release(): void;
}

type Settle = (grant: Grant) => void;

/** Where the runtime has no symbol of its own, this is the one that compilers fall back on. */
const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");

/** A semaphore over many resources and many workers. It follows the rules of `Queue`, and dispatches by itself. */
export class AsyncQueue {
  static name = "AsyncQueue";
  readonly #engine: Engine;
  readonly #channel: Channel;
  readonly #backlog: Backlog;
  /** By submission. */
  readonly #waiting = new Map<Address, Settle>();
  /** The grants that are held, by lease. */
  readonly #controllers = new Map<number, AbortController>();
  /** The signals of the tasks that have come since the last dispatch. */
  readonly #newWatches = new Set<SignalWatch>();
  #isDue = false;

  constructor(engine: Engine, options: QueueOptions = {}) {
    const channel = attachQueue(engine, options, false);
    channel.observer = {
      changed: () => this.#dispatchSoon(),
      released: (lease) => {
        this.#controllers.delete(lease);
        this.#dispatchSoon();
      },
      lost: (placements) => {
        this.#dispatchSoon();
        for (const { lease, worker } of placements) this.#revoke(lease, `its worker ${show(worker)} was removed`);
      },
    };
    this.#channel = channel;
    this.#engine = engine;
    this.#backlog = new Backlog(channel);
  }

  /** Waits until the task can start. If `signal` aborts before then, it rejects with the signal's reason. */
  acquire(task: Task, options: { signal?: AbortSignal } = {}): Promise<Grant> {
    return new Promise((resolve, reject) => {
      const { signal } = checkFields(options, "", ["signal"], "options");
      if (signal === undefined) this.#enqueue(task, resolve);
      else this.#enqueueUnlessAborted(task, SignalWatch.of(signal as AbortSignal), resolve, reject);
    });
  }

  #enqueue(task: Task, settle: Settle, onceRead?: () => void): Address {
    const { core, workerIds } = this.#channel;
    core.compose(() => {
      writeTask(core, workerIds, task);
      onceRead?.();
    });
    const submission = this.#backlog.submit(1, Strategy.Pack);
    this.#waiting.set(submission, settle);
    this.#dispatchSoon();
    return submission;
  }

  #enqueueUnlessAborted(task: Task, watch: SignalWatch, resolve: Settle, reject: (reason: unknown) => void): void {
    let submission: Address = 0;
    const settle: Settle = (grant) => {
      resolve(grant);
      watch.delete(cancel);
    };
    const cancel = (reason: unknown): void => {
      // The address may stand for another submission by now.
      if (this.#waiting.get(submission) !== settle) return;
      this.#waiting.delete(submission);
      this.#backlog.cancel(submission);
      this.#dispatchSoon();
      reject(reason);
      watch.delete(cancel);
    };
    watch.add(cancel);
    try {
      // Reading the task may run a getter that aborts the signal, so that is asked last.
      submission = this.#enqueue(task, settle, () => watch.throwIfAborted());
      this.#newWatches.add(watch);
    } catch (error) {
      watch.delete(cancel);
      throw error;
    }
  }

  /** In a microtask, so that a caller's run of changes (add a worker, adopt its tasks) is seen whole. */
  #dispatchSoon(): void {
    if (this.#isDue || this.#waiting.size === 0) return;
    this.#isDue = true;
    queueMicrotask(() => this.#dispatch());
  }

  #dispatch(): void {
    const watches = [...this.#newWatches];
    this.#newWatches.clear();
    this.#isDue = false;
    for (const watch of watches) watch.poll();
    this.#startAll();
    for (const watch of watches) watch.follow();
  }

  #startAll(): void {
    try {
      for (let start = this.#backlog.startNext(); start; start = this.#backlog.startNext()) this.#grant(start);
    } catch (error) {
      // The engine is full. The tasks go on waiting, and the next release tries again.
      if (!isLimit(error)) throw error;
    }
  }

  #grant({ submission, placements, victims }: Start): void {
    const placement = placements[0] as Placement;
    const controller = new AbortController();
    const release = (): void => {
      this.#engine.release(placement.lease);
    };
    this.#controllers.set(placement.lease, controller);
    const settle = this.#waiting.get(submission) as Settle;
    this.#waiting.delete(submission);
    settle(Object.assign(placement, { signal: controller.signal, release, [DISPOSE]: release }) as Grant);
    for (const { lease } of victims) this.#revoke(lease, "it was evicted for a task of higher priority");
  }

  #revoke(lease: number, why: string): void {
    const controller = this.#controllers.get(lease);
    this.#controllers.delete(lease);
    controller?.abort(new DOMException(`The task lost its place: ${why}`, "AbortError"));
  }
}
