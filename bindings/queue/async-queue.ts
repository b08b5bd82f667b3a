/// <reference lib="esnext.disposable" preserve="true" />

import { invalid, show } from "../core/errors.js";
import { checkFields } from "../engine/check.js";
import type { Engine } from "../engine/engine.js";
import type { Placement, Task } from "../engine/types.js";
import { Backlog, isLimit, type Start } from "./backlog.js";
import { attachQueue, type QueueOptions } from "./options.js";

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

function checkSignal(options: unknown): AbortSignal | undefined {
  const signal = checkFields(options, "", ["signal"], "options").signal as AbortSignal | undefined;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function")
    throw invalid("signal", "an AbortSignal", signal);
  return signal;
}

/** A semaphore over many resources and many workers. It follows the rules of `Queue`, and dispatches by itself. */
export class AsyncQueue {
  readonly #engine: Engine;
  readonly #backlog: Backlog<Settle>;
  /** The grants that are held, by lease. */
  readonly #controllers = new Map<number, AbortController>();
  /** What to do when each signal aborts. One listener serves them all, as Node warns about more than ten. */
  readonly #cancellations = new WeakMap<AbortSignal, Set<() => void>>();
  #isDue = false;

  constructor(engine: Engine, options: QueueOptions = {}) {
    const channel = attachQueue(engine, options, {
      isReturning: () => false,
      changed: () => this.#dispatchSoon(),
      released: (lease) => {
        this.#controllers.delete(lease);
        this.#dispatchSoon();
      },
      lost: (placements) => {
        this.#dispatchSoon();
        for (const { lease, worker } of placements) this.#revoke(lease, `its worker ${show(worker)} was removed`);
      },
    });
    this.#engine = engine;
    this.#backlog = new Backlog(channel);
  }

  /** Waits until the task can start. If `signal` aborts before then, it rejects with the signal's reason. */
  acquire(task: Task, options: { signal?: AbortSignal } = {}): Promise<Grant> {
    return new Promise((resolve, reject) => {
      const signal = checkSignal(options);
      const ids = this.#backlog.sendTask(task);
      signal?.throwIfAborted();
      const cancel = (): void => {
        this.#backlog.cancel(ticket);
        this.#dispatchSoon();
        reject(signal?.reason);
      };
      const ticket = this.#backlog.add(ids, (grant) => {
        if (signal) this.#unwatch(signal, cancel);
        resolve(grant);
      });
      if (signal) this.#watch(signal, cancel);
      this.#dispatchSoon();
    });
  }

  readonly #onAbort = ({ target }: Event): void => {
    for (const cancel of this.#cancellations.get(target as AbortSignal) ?? []) cancel();
    this.#cancellations.delete(target as AbortSignal);
  };

  #watch(signal: AbortSignal, cancel: () => void): void {
    const cancellations = this.#cancellations.get(signal) ?? new Set();
    this.#cancellations.set(signal, cancellations.add(cancel));
    signal.addEventListener("abort", this.#onAbort, { once: true });
  }

  #unwatch(signal: AbortSignal, cancel: () => void): void {
    const cancellations = this.#cancellations.get(signal);
    cancellations?.delete(cancel);
    if (cancellations?.size === 0) signal.removeEventListener("abort", this.#onAbort);
  }

  /** In a microtask, so that a caller's run of changes (add a worker, adopt its tasks) is seen whole. */
  #dispatchSoon(): void {
    if (this.#isDue || this.#backlog.size === 0) return;
    this.#isDue = true;
    queueMicrotask(() => this.#dispatch());
  }

  #dispatch(): void {
    this.#isDue = false;
    try {
      for (let start = this.#backlog.startNext(); start; start = this.#backlog.startNext()) this.#grant(start);
    } catch (error) {
      // The engine is full. The tasks go on waiting, and the next release tries again.
      if (!isLimit(error)) throw error;
    }
  }

  #grant({ ticket, placements, victims }: Start<Settle>): void {
    const placement = placements[0] as Placement;
    const controller = new AbortController();
    const release = (): void => {
      this.#engine.release(placement.lease);
    };
    this.#controllers.set(placement.lease, controller);
    ticket.note(Object.assign(placement, { signal: controller.signal, release, [DISPOSE]: release }) as Grant);
    for (const { lease } of victims) this.#revoke(lease, "it was evicted for a task of higher priority");
  }

  #revoke(lease: number, why: string): void {
    const controller = this.#controllers.get(lease);
    this.#controllers.delete(lease);
    controller?.abort(new DOMException(`The task lost its place: ${why}`, "AbortError"));
  }
}
