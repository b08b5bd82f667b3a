import { Strategy } from "../../assembly/protocol.js";
import { show } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Channel } from "../engine/channel.js";
import { checkFields } from "../engine/check.js";
import { writeTask } from "../engine/encode-task.js";
import { type Engine, internalsOf } from "../engine/engine.js";
import type { Placement, Task } from "../engine/types.js";
import { Backlog, isLimit, type Start } from "./backlog.js";
import { type Grant, Loan } from "./grant.js";
import { SignalWatch } from "./signal-watch.js";
import type { QueueOptions, QueueStats, TenantOptions, WaitStatus } from "./types.js";

interface Waiter {
  resolve(grant: Grant): void;
  reject(reason: unknown): void;
}

/** A new grant is not evicted for so many turns of the microtask queue, which gets it through some ten `async` wrappers. */
const TURNS_TO_ARRIVE = 32;
/** While room is held for a task that waits on another's duration, the queue looks this often whether that has run out. */
const POLL_MILLISECONDS = 1000;

/** A semaphore over many resources and many workers. It follows the rules of `Queue`, and dispatches by itself. */
export class AsyncQueue {
  static name = "AsyncQueue";
  readonly #engine: Engine;
  readonly #channel: Channel;
  readonly #backlog: Backlog;
  /** By submission, the oldest first. */
  readonly #waiting = new Map<Address, Waiter>();
  /** The grants that are held, by lease. */
  readonly #loans = new Map<number, Loan>();
  /** The signals of the tasks that have come since the last dispatch. */
  readonly #newWatches = new Set<SignalWatch>();
  #isDue = false;
  #isPolling = false;
  /** The first lease whose grant may still be on its way, and how many turns it has left. */
  #arrivingFrom = Infinity;
  #turnsLeft = 0;

  constructor(engine: Engine, options: QueueOptions = {}) {
    const channel = internalsOf(engine);
    this.#channel = channel;
    this.#engine = engine;
    this.#backlog = Backlog.attach(channel, options, false);
    channel.observer = {
      changed: () => {
        this.#backlog.tellTime();
        this.#dispatchSoon();
      },
      released: (lease) => {
        this.#loans.delete(lease);
        this.#dispatchSoon();
      },
      lost: (placements) => {
        this.#dispatchSoon();
        for (const { lease, worker } of placements)
          this.#takeLoan(lease)?.revoke("worker-removed", `its worker ${show(worker)} was removed`);
      },
    };
  }

  /** Waits until the task can start. If `signal` aborts before then, it rejects with the signal's reason. */
  acquire(task: Task, options: { signal?: AbortSignal } = {}): Promise<Grant> {
    return new Promise((resolve, reject) => {
      const { signal } = checkFields(options, "", ["signal"], "options");
      if (signal === undefined) this.#enqueue(task, { resolve, reject });
      else this.#enqueueUnlessAborted(task, SignalWatch.of(signal as AbortSignal), { resolve, reject });
    });
  }

  /** The grant of any held task, also one that was placed directly, adopted or restored. Undefined if it is not held. */
  grant(leaseOrId: number | string): Grant | undefined {
    const placement = this.#engine.placement(leaseOrId);
    return placement && this.#loanOf(placement).grant;
  }

  /** Why a task waits, and where it stands. Undefined unless it waits. */
  status(id: string): WaitStatus | undefined {
    return this.#backlog.status(id);
  }

  stats(): QueueStats {
    return this.#backlog.stats();
  }

  /** Replaces a tenant's weight and quota. It evicts nothing. */
  setTenant(name: string, options: TenantOptions): void {
    this.#backlog.setTenant(name, options);
    this.#dispatchSoon();
  }

  /** For a task that waits or is held. It keeps its age. False means that there is none. */
  setPriority(leaseOrId: number | string, priority: number): boolean {
    this.#dispatchSoon();
    return this.#backlog.setPriority(leaseOrId, priority);
  }

  #enqueue(task: Task, waiter: Waiter, onceRead?: () => void): Address {
    const { core, workerIds } = this.#channel;
    core.compose(() => {
      writeTask(core, workerIds, task);
      onceRead?.();
    });
    const submission = this.#backlog.submit(1, Strategy.Pack);
    this.#waiting.set(submission, waiter);
    this.#dispatchSoon();
    return submission;
  }

  #enqueueUnlessAborted(task: Task, watch: SignalWatch, { resolve, reject }: Waiter): void {
    let submission: Address = 0;
    const waiter: Waiter = {
      resolve: (grant) => {
        resolve(grant);
        watch.delete(cancel);
      },
      reject: (reason) => {
        reject(reason);
        watch.delete(cancel);
      },
    };
    const cancel = (reason: unknown): void => {
      // The address may stand for another submission by now.
      if (this.#waiting.get(submission) === waiter) this.#turnAway(submission, reason);
    };
    watch.add(cancel);
    try {
      // Reading the task may run a getter that aborts the signal, so that is asked last.
      submission = this.#enqueue(task, waiter, () => watch.throwIfAborted());
      this.#newWatches.add(watch);
    } catch (error) {
      watch.delete(cancel);
      throw error;
    }
  }

  #takeWaiter(submission: Address): Waiter {
    const waiter = this.#waiting.get(submission) as Waiter;
    this.#waiting.delete(submission);
    return waiter;
  }

  #turnAway(submission: Address, reason: unknown): void {
    const waiter = this.#takeWaiter(submission);
    this.#backlog.cancel(submission);
    this.#dispatchSoon();
    waiter.reject(reason);
  }

  /** In a microtask, so that a caller's run of changes (add a worker, adopt its tasks) is seen whole. */
  #dispatchSoon(): void {
    if (this.#isDue || this.#waiting.size === 0) return;
    this.#isDue = true;
    queueMicrotask(this.#dispatch);
  }

  readonly #dispatch = (): void => {
    const watches = [...this.#newWatches];
    this.#newWatches.clear();
    this.#isDue = false;
    for (const watch of watches) watch.poll();
    this.#startAll();
    for (const watch of watches) watch.follow();
    this.#pollIfTimeMatters();
  };

  #startAll(): void {
    const time = this.#backlog.readClock();
    try {
      while (this.#waiting.size > 0) {
        const start = this.#backlog.startNext(time, this.#arrivingFrom);
        if (start === "put off") this.#dispatchSoon();
        if (start === "put off" || start === undefined) return;
        this.#carryOut(start);
      }
    } catch (error) {
      if (!isLimit(error)) throw error;
      // The engine is full. The next release tries again, and where none is to come, the oldest task makes room.
      if (this.#loans.size === 0) this.#turnAway(this.#waiting.keys().next().value as Address, error);
    }
  }

  #carryOut({ submission, placements: [placement], victims }: Start): void {
    const loans = victims.map((victim) => (placement ? this.#takeLoan(victim.lease) : this.#loanOf(victim)));
    if (placement) {
      if (this.#backlog.preempts) this.#spareUntilArrived(placement.lease);
      const grant = this.#loanOf(placement).grant;
      this.#takeWaiter(submission).resolve(grant);
    }
    for (const loan of loans) loan?.revoke("evicted", "it was evicted for a task of higher priority");
  }

  #spareUntilArrived(lease: number): void {
    if (this.#turnsLeft === 0) queueMicrotask(this.#countTurn);
    this.#arrivingFrom = Math.min(this.#arrivingFrom, lease);
    this.#turnsLeft = TURNS_TO_ARRIVE;
  }

  readonly #countTurn = (): void => {
    if (--this.#turnsLeft > 0) queueMicrotask(this.#countTurn);
    else this.#arrivingFrom = Infinity;
  };

  /** The timer keeps no process alive. */
  #pollIfTimeMatters(): void {
    if (this.#isPolling || !this.#channel.core.calls.awaitsTime()) return;
    this.#isPolling = true;
    const timer: unknown = setTimeout(() => {
      this.#isPolling = false;
      this.#dispatchSoon();
    }, POLL_MILLISECONDS);
    (timer as { unref?: () => void }).unref?.();
  }

  #loanOf(placement: Placement): Loan {
    const lease = placement.lease;
    const loan = this.#loans.get(lease) ?? new Loan(placement, () => void this.#engine.release(lease));
    this.#loans.set(lease, loan);
    return loan;
  }

  #takeLoan(lease: number): Loan | undefined {
    const loan = this.#loans.get(lease);
    this.#loans.delete(lease);
    return loan;
  }
}
