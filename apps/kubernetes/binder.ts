// Carries decisions to the API server.
//
// A binding names the version of the pod that was decided on, so it can take effect only while that version is the
// newest. Its room is therefore held until the watch shows another version: bound, or past being bound by this request.
// When a binding fails or its answer is lost, a condition is written to the pod, to bring that new version about.

import { fullNameOf } from "../manifests/objects.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, isOutdated, isRefusal, Status } from "./api/client.js";
import { bind, markUnscheduled } from "./api/writes.js";
import { priorityOf, type Ticket } from "./backlog.js";
import { log, messageOf } from "./log.js";
import type { Metrics } from "./metrics.js";
import type { Reporter } from "./reporter.js";

const MOST_IN_FLIGHT = 32;
// Decisions are cheapest in one run, with the engine in the processor's cache and no answers to handle. But a change to
// the cluster wastes those not yet sent, so batches are small after one, and double while there is none.
const SMALLEST_BATCH = 256;
const LARGEST_BATCH = 8192;

export interface Decision {
  readonly ticket: Ticket;
  readonly node: string;
}

export interface Decider {
  isCurrent(ticket: Ticket): boolean;
  /** The decision surely has had no effect, and never will. */
  undo(ticket: Ticket): void;
  /** There is room to send more. */
  proceed(): void;
}

export class Binder {
  #batchSize = LARGEST_BATCH;
  /** Highest priority first. */
  #unsent: Decision[] = [];
  readonly #inFlight = new Set<Decision>();
  readonly #client: ApiClient;
  readonly #decider: Decider;
  readonly #reporter: Reporter;
  readonly #metrics: Metrics;

  constructor(client: ApiClient, decider: Decider, reporter: Reporter, metrics: Metrics) {
    this.#client = client;
    this.#decider = decider;
    this.#reporter = reporter;
    this.#metrics = metrics;
  }

  get unsent(): number {
    return this.#unsent.length;
  }

  get isBatchFull(): boolean {
    return this.#unsent.length >= this.#batchSize;
  }

  get isIdle(): boolean {
    return this.#unsent.length + this.#inFlight.size === 0;
  }

  add(decision: Decision): void {
    this.#unsent.push(decision);
  }

  send(): void {
    while (this.#inFlight.size < MOST_IN_FLIGHT && this.#unsent.length > 0) {
      const decision = this.#unsent.shift() as Decision;
      if (this.#decider.isCurrent(decision.ticket)) void this.#bind(decision);
      if (this.#unsent.length === 0) this.#batchSize = Math.min(2 * this.#batchSize, LARGEST_BATCH);
    }
  }

  /** Undoes the decisions that have not been sent, because the cluster is no longer as it was when they were made. */
  recall(): void {
    const recalled = this.#unsent;
    this.#unsent = [];
    if (recalled.length > 0) this.#batchSize = SMALLEST_BATCH;
    for (const { ticket } of recalled) this.#decider.undo(ticket);
  }

  /** Keeps a pod from waiting behind unsent decisions of lower priority, or losing its room to them. */
  makeWayFor(ticket: Ticket): void {
    const last = this.#unsent.at(-1);
    if (last && priorityOf(last.ticket) < priorityOf(ticket)) this.recall();
  }

  /** The API server would bind a pod to a node that is gone, so this races the bindings that are on their way there. */
  intercept(node: string): void {
    for (const decision of this.#inFlight) {
      if (decision.node === node) void this.#fence(decision, new Error("the node was deleted"));
    }
  }

  async #bind(decision: Decision): Promise<void> {
    const { ticket, node } = decision;
    this.#inFlight.add(decision);
    try {
      await bind(this.#client, ticket.pod, node);
      this.#metrics.bindings.bound++;
      this.#reporter.noteEvent(ticket.pod, "Scheduled", `Successfully assigned ${fullNameOf(ticket.pod)} to ${node}`);
    } catch (error) {
      this.#recover(decision, error);
    }
    this.#inFlight.delete(decision);
    this.#decider.proceed();
  }

  #recover(decision: Decision, error: unknown): void {
    const { history } = decision.ticket;
    if (hasStatus(error, Status.TooManyRequests)) {
      this.#metrics.bindings.throttled++;
      this.#decider.undo(decision.ticket);
      return;
    }
    this.#metrics.bindings[isOutdated(error) ? "outdated" : "failed"]++;
    // The first retry is at once, so that a pod of lower priority does not slip into its room.
    if (history.failedBinds > 0) history.notBefore = performance.now() + backoffMs(history.failedBinds);
    history.failedBinds++;
    void this.#fence(decision, error);
  }

  /** Goes on until the watch shows a newer version of the pod. */
  async #fence({ ticket, node }: Decision, failure: unknown): Promise<void> {
    const { closed } = this.#client;
    const { pod } = ticket;
    // The version makes each message new. A write that changed nothing would leave the version as it is.
    const message = `Binding version ${pod.metadata.resourceVersion} of the pod to ${node} failed: ${messageOf(failure)}`;
    if (isOutdated(failure)) await sleep(backoffMs(3), closed);
    else if (!closed.aborted) log(`Cannot bind ${fullNameOf(pod)} to ${node}: ${messageOf(failure)}`);

    for (let attempt = 1; this.#decider.isCurrent(ticket) && !closed.aborted; attempt++) {
      try {
        await markUnscheduled(this.#client, pod, "SchedulerError", message);
        this.#reporter.noteEvent(pod, "FailedScheduling", message);
      } catch (error) {
        if (isRefusal(failure) && !isOutdated(failure) && !isOutdated(error)) return this.#decider.undo(ticket);
        if (!isOutdated(error) && !closed.aborted) log(`Cannot update ${fullNameOf(pod)}: ${messageOf(error)}`);
      }
      await sleep(Math.max(backoffMs(attempt), this.#client.throttledMs), closed);
    }
  }
}
