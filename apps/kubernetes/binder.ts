// Carries decisions to the API server.
//
// A binding names the version of the pod that was decided on, so it can take effect only while that version is the
// newest. So the pod's room is held until the watch shows a newer version, which settles whether the binding worked.
// When a binding fails or its answer is lost, a condition is written to the pod, to bring that new version about.

import { fullNameOf } from "../manifests/objects.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, isOutdated, isRefusal, Status } from "./api/client.js";
import { bind, markUnscheduled } from "./api/writes.js";
import { log, messageOf } from "./log.js";
import type { Metrics } from "./metrics.js";
import type { Reporter } from "./reporter.js";
import { priorityOf, type QueuedPod } from "./scheduling-queue.js";

const MAX_IN_FLIGHT = 32;
// Decisions are cheapest in one run, with the engine in the processor's cache and no answers to handle. But a change to
// the cluster wastes those not yet sent, so batches are small after one, and double while there is none.
const MIN_BATCH_SIZE = 256;
const MAX_BATCH_SIZE = 8192;

export interface Decision {
  readonly queued: QueuedPod;
  readonly node: string;
}

export interface BinderHost {
  isCurrent(queued: QueuedPod): boolean;
  /** The decision surely has had no effect, and never will. */
  undo(queued: QueuedPod): void;
  /** A request has ended, so another may be sent. */
  proceed(): void;
}

export class Binder {
  #batchSize = MAX_BATCH_SIZE;
  /** Highest priority first. */
  #unsent: Decision[] = [];
  readonly #inFlight = new Set<Decision>();
  readonly #client: ApiClient;
  readonly #host: BinderHost;
  readonly #reporter: Reporter;
  readonly #metrics: Metrics;

  constructor(client: ApiClient, host: BinderHost, reporter: Reporter, metrics: Metrics) {
    this.#client = client;
    this.#host = host;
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
    while (this.#inFlight.size < MAX_IN_FLIGHT && this.#unsent.length > 0) {
      const decision = this.#unsent.shift() as Decision;
      if (this.#host.isCurrent(decision.queued)) void this.#bind(decision);
      if (this.#unsent.length === 0) this.#batchSize = Math.min(2 * this.#batchSize, MAX_BATCH_SIZE);
    }
  }

  /** Undoes the decisions that have not been sent, because the cluster is no longer as it was when they were made. */
  recall(): void {
    const recalled = this.#unsent;
    this.#unsent = [];
    if (recalled.length > 0) this.#batchSize = MIN_BATCH_SIZE;
    for (const { queued } of recalled) this.#host.undo(queued);
  }

  /** Keeps a pod from waiting behind unsent decisions of lower priority, or losing its room to them. */
  makeWayFor(queued: QueuedPod): void {
    const last = this.#unsent.at(-1);
    if (last && priorityOf(last.queued) < priorityOf(queued)) this.recall();
  }

  /** The API server would bind a pod to a node that is gone, so this tries to outdate the bindings in flight to it. */
  intercept(node: string): void {
    for (const decision of this.#inFlight) {
      if (decision.node === node) void this.#forceNewVersion(decision, new Error("the node was deleted"));
    }
  }

  async #bind(decision: Decision): Promise<void> {
    const { queued, node } = decision;
    this.#inFlight.add(decision);
    try {
      await bind(this.#client, queued.pod, node);
      this.#metrics.bindings.bound++;
      this.#reporter.noteEvent(queued.pod, "Scheduled", `Successfully assigned ${fullNameOf(queued.pod)} to ${node}`);
    } catch (error) {
      this.#recover(decision, error);
    }
    this.#inFlight.delete(decision);
    this.#host.proceed();
  }

  #recover(decision: Decision, error: unknown): void {
    const { history } = decision.queued;
    if (hasStatus(error, Status.TooManyRequests)) {
      this.#metrics.bindings.throttled++;
      this.#host.undo(decision.queued);
      return;
    }
    this.#metrics.bindings[isOutdated(error) ? "outdated" : "failed"]++;
    // The first retry is at once, so that a pod of lower priority does not slip into its room.
    if (history.failedBinds > 0) history.notBefore = performance.now() + backoffMs(history.failedBinds);
    history.failedBinds++;
    void this.#forceNewVersion(decision, error);
  }

  /** Writes a condition to the pod until the watch shows a newer version, which the failed binding cannot affect. */
  async #forceNewVersion({ queued, node }: Decision, failure: unknown): Promise<void> {
    const { closed } = this.#client;
    const { pod } = queued;
    // The version makes each message new. A write that changed nothing would leave the version as it is.
    const message = `Binding version ${pod.metadata.resourceVersion} of the pod to ${node} failed: ${messageOf(failure)}`;
    if (isOutdated(failure)) await sleep(backoffMs(3), closed);
    else if (!closed.aborted) log(`Cannot bind ${fullNameOf(pod)} to ${node}: ${messageOf(failure)}`);

    for (let attempt = 1; this.#host.isCurrent(queued) && !closed.aborted; attempt++) {
      try {
        await markUnscheduled(this.#client, pod, "SchedulerError", message);
        this.#reporter.noteEvent(pod, "FailedScheduling", message);
      } catch (error) {
        if (isRefusal(failure) && !isOutdated(failure) && !isOutdated(error)) return this.#host.undo(queued);
        if (!isOutdated(error) && !closed.aborted) log(`Cannot update ${fullNameOf(pod)}: ${messageOf(error)}`);
      }
      await sleep(Math.max(backoffMs(attempt), this.#client.throttledMs), closed);
    }
  }
}
