import { Dispatched, MAX_NAME_LENGTH, type Strategy } from "../../assembly/protocol.js";
import { errorAt, invalid, pastLimit, TaskfitError } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Channel } from "../engine/channel.js";
import { checkFinite } from "../engine/check.js";
import { tenantId } from "../engine/encode-labels.js";
import { MAX_WAITING } from "../engine/limits.js";
import type { RunningTotals } from "../engine/snapshot.js";
import type { Placement } from "../engine/types.js";
import { readStats, readStatus } from "./describe.js";
import { type Clock, writeOptions, writeTerms } from "./options.js";
import type { QueueStats, WaitStatus } from "./types.js";

/** One step of a dispatch. */
export interface Start {
  /** What `submit` returned for it. */
  submission: Address;
  /** None if it starts later, when its victims have been released. */
  placements: Placement[];
  /** What was evicted to make room. */
  victims: Placement[];
}

/** The calls to the core's queue that `Queue` and `AsyncQueue` share. */
export class Backlog {
  readonly totals: RunningTotals;
  /** Whether a dispatch can evict tasks. */
  preempts = false;
  readonly #channel: Channel;
  readonly #clock: Clock;

  /** For a core that has its queue. */
  constructor(channel: Channel, clock: Clock, totals: RunningTotals) {
    this.#channel = channel;
    this.#clock = clock;
    this.totals = totals;
  }

  /** Gives an engine its one queue. With `requeues`, the tasks that it starts wait again if they are evicted. */
  static attach(channel: Channel, options: unknown, requeues: boolean): Backlog {
    const core = channel.core;
    const { clock, preempts } = core.compose(() => writeOptions(core, options, requeues));
    if (channel.observer) throw errorAt("engine", "invalid-input", "it has a queue already, and can have only one");
    const backlog = new Backlog(channel, clock, { started: 0, evicted: 0 });
    backlog.preempts = preempts;
    core.calls.attachQueue(backlog.readClock(), core.inbox.length);
    return backlog;
  }

  /** NaN, which leaves the time as it was, if the clock fails. It may no more call the engine than a getter may. */
  readClock(): number {
    const core = this.#channel.core;
    const clock = this.#clock;
    if (core.isReadingArgument) return Number.NaN;
    core.isReadingArgument = true;
    try {
      return Number(clock() ?? Number.NaN);
    } catch {
      return Number.NaN;
    } finally {
      core.isReadingArgument = false;
    }
  }

  /** Before a task is placed directly, since its duration runs from then. */
  tellTime(): void {
    this.#channel.core.calls.tellTime(this.readClock());
  }

  /** Makes the tasks just sent wait, as one. What it returns stands for them until they start or are cancelled. */
  submit(count: number, strategy: Strategy, hasTopology = false): Address {
    const calls = this.#channel.core.calls;
    const waiting = calls.countWaiting() + count;
    if (waiting > MAX_WAITING) throw pastLimit("task", waiting, MAX_WAITING, "waiting tasks");
    return calls.submit(this.readClock(), count, strategy, hasTopology);
  }

  /** The submission that an id waits in, or 0. */
  find(id: unknown): Address {
    const core = this.#channel.core;
    if (typeof id !== "string") throw invalid("id", "text", id);
    if (id.length > MAX_NAME_LENGTH) return 0;
    core.begin();
    core.inbox.writeText(id);
    return core.calls.submissionOfId();
  }

  /** It is safe at any time, even while a getter of another call's runs. */
  cancel(submission: Address): void {
    this.#channel.core.calls.cancel(submission);
  }

  /** The next step, if there is one. It is "put off" if it would evict a lease numbered `sparedFrom` or more. */
  startNext(time: number, sparedFrom: number): Start | "put off" | undefined {
    const core = this.#channel.core;
    core.begin();
    const dispatched = core.calls.startNext(time, sparedFrom);
    return dispatched === Dispatched.PutOff ? "put off" : this.#readStart(dispatched);
  }

  startOn(worker: unknown): Start | undefined {
    const { core, workerIds } = this.#channel;
    const address = workerIds.require(worker, "worker");
    core.begin();
    return this.#readStart(core.calls.startOn(this.readClock(), address));
  }

  status(id: unknown): WaitStatus | undefined {
    const time = this.readClock();
    const submission = this.find(id);
    if (submission === 0) return undefined;
    this.#channel.core.calls.describeWait(time, submission);
    return readStatus(this.#channel);
  }

  stats(): QueueStats {
    const core = this.#channel.core;
    core.begin();
    core.calls.describeQueue();
    return readStats(core, this.totals);
  }

  setTenant(name: unknown, terms: unknown): void {
    const core = this.#channel.core;
    core.compose(() => {
      core.inbox.write(tenantId(core, name, "name"));
      writeTerms(core, terms, "");
    });
    core.calls.setTenant();
  }

  setPriority(leaseOrId: unknown, value: unknown): boolean {
    const core = this.#channel.core;
    const lease = this.#channel.leaseOf(leaseOrId);
    const priority = checkFinite(value, "priority");
    const submission = typeof leaseOrId === "string" ? this.find(leaseOrId) : 0;
    core.begin();
    if (submission === 0) return core.calls.setHeldPriority(lease, priority) === 1;
    core.calls.setWaitingPriority(submission, priority);
    return true;
  }

  #readStart(dispatched: Dispatched): Start | undefined {
    if (dispatched === Dispatched.Nothing) return undefined;
    const channel = this.#channel;
    const outbox = channel.core.outbox;
    // Calls return addresses as signed numbers.
    const submission = outbox.read() | 0;
    const victims = channel.readNamedPlacements(outbox.read());
    const placements = dispatched === Dispatched.Started ? channel.readNamedPlacements(outbox.read()) : [];
    this.totals.started += placements.length;
    this.totals.evicted += victims.length;
    return { submission, placements, victims };
  }
}

/** Whether an error says that the engine is full, which a later release may cure. */
export function isLimit(error: unknown): boolean {
  return error instanceof TaskfitError && error.code === "limit";
}
