// Carries decisions to the API server.
//
// A binding names the version of the pod that was decided on, so it can take effect only while that version is the
// newest. So the pod's room is held until the watch shows a newer version, which settles whether the binding worked.
// When a binding fails or its answer is lost, a condition is written to the pod, to bring that new version about.

import { fullNameOf, priorityOf } from "../manifests/objects.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, ApiError, hasStatus, isOutdated, isRefusal, Status } from "./api/client.js";
import { bind, markUnscheduled } from "./api/writes.js";
import { log, messageOf } from "./log.js";
import type { Metrics } from "./metrics.js";
import type { Reporter } from "./reporter.js";
import type { QueuedPod } from "./scheduling-queue.js";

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
  /** Whether the watch has shown the pod on that node. */
  isBound(decision: Decision): boolean;
  /** Their decisions surely have had no effect, and never will. */
  undo(pods: QueuedPod[]): void;
  /** A request has ended, so another may be sent. */
  proceed(): void;
}

export class Binder {
  #batchSize = MAX_BATCH_SIZE;
  /** Highest priority first. Each entry is a pod, or a gang's members, and is sent whole or recalled whole. */
  #recallable: Decision[][] = [];
  #recallablePods = 0;
  /** Unsent, but past recall: the rest of a gang that has begun, and pods whose volumes have been bound for them. */
  #committed: Decision[] = [];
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
    return this.#recallablePods + this.#committed.length;
  }

  get isBatchFull(): boolean {
    return this.unsent >= this.#batchSize;
  }

  get isIdle(): boolean {
    return this.unsent + this.#inFlight.size === 0;
  }

  add(decisions: Decision[]): void {
    this.#recallable.push(decisions);
    this.#recallablePods += decisions.length;
  }

  commit(decisions: Decision[]): void {
    for (const decision of decisions) {
      decision.queued.history.wasCommitted = true;
      this.#committed.push(decision);
    }
  }

  send(): void {
    while (this.#inFlight.size < MAX_IN_FLIGHT && this.unsent > 0) {
      if (this.#committed.length === 0) this.#commitNext();
      const decision = this.#committed.shift() as Decision;
      if (this.#host.isCurrent(decision.queued)) void this.#bind(decision);
    }
  }

  /** Undoes the decisions that can be, because the cluster is no longer as it was when they were made. */
  recall(): void {
    if (this.#recallablePods === 0) return;
    const recalled = this.#recallable.flat();
    this.#recallable = [];
    this.#recallablePods = 0;
    this.#batchSize = MIN_BATCH_SIZE;
    this.#host.undo(recalled.map(({ queued }) => queued));
  }

  /** Keeps a pod from waiting behind unsent decisions of lower priority, or losing its room to them. */
  makeWayFor({ pod }: QueuedPod): void {
    const last = this.#recallable.at(-1)?.at(-1);
    if (last && priorityOf(last.queued.pod) < priorityOf(pod)) this.recall();
  }

  /** The API server would bind a pod to a node that is gone, so this tries to outdate the bindings in flight to it. */
  intercept(node: string): void {
    const stranded = this.#committed.filter((decision) => decision.node === node);
    this.#committed = this.#committed.filter((decision) => decision.node !== node);
    this.#host.undo(stranded.map(({ queued }) => queued));
    for (const decision of this.#inFlight) {
      if (decision.node === node) void this.#forceNewVersion(decision, new Error("the node was deleted"));
    }
  }

  #commitNext(): void {
    this.commit(this.#recallable.shift() as Decision[]);
    this.#recallablePods -= this.#committed.length;
    if (this.#recallablePods === 0) this.#batchSize = Math.min(2 * this.#batchSize, MAX_BATCH_SIZE);
  }

  async #bind(decision: Decision): Promise<void> {
    const { queued, node } = decision;
    this.#inFlight.add(decision);
    try {
      await bind(this.#client, queued.pod, node);
      this.#metrics.bindings.bound++;
      this.#announce(decision);
    } catch (error) {
      this.#recover(decision, error);
    }
    this.#inFlight.delete(decision);
    this.#host.proceed();
  }

  #announce({ queued: { pod }, node }: Decision): void {
    this.#reporter.noteEvent(pod, "Scheduled", `Successfully assigned ${fullNameOf(pod)} to ${node}`);
  }

  #recover(decision: Decision, error: unknown): void {
    const { history } = decision.queued;
    if (hasStatus(error, Status.TooManyRequests)) {
      this.#metrics.bindings.throttled++;
      // A gang's member keeps its room and its turn, since others may have been bound.
      if (decision.queued.group === undefined) this.#host.undo([decision.queued]);
      else this.#committed.unshift(decision);
      return;
    }
    this.#metrics.bindings[isOutdated(error) ? "outdated" : "failed"]++;
    // The first retry is at once, so that a pod of lower priority does not slip into its room.
    if (history.failedBinds > 0) history.notBefore = performance.now() + backoffMs(history.failedBinds);
    history.failedBinds++;
    void this.#forceNewVersion(decision, error);
  }

  /** Writes a condition to the pod until the watch shows a newer version, which the failed binding cannot affect. */
  async #forceNewVersion(decision: Decision, failure: unknown): Promise<void> {
    const { queued, node } = decision;
    const { closed } = this.#client;
    const { pod } = queued;
    // The version makes each message new. A write that changed nothing would leave the version as it is.
    const message = `Binding version ${pod.metadata.resourceVersion} of the pod to ${node} failed: ${messageOf(failure)}`;
    if (isOutdated(failure)) await sleep(backoffMs(3), closed);
    else if (!closed.aborted) log(`Cannot bind ${fullNameOf(pod)} to ${node}: ${messageOf(failure)}`);
    if (this.#client.throttledMs > 0) await sleep(this.#client.throttledMs, closed);

    for (let attempt = 1; this.#host.isCurrent(queued) && !closed.aborted; attempt++) {
      try {
        await markUnscheduled(this.#client, pod, "SchedulerError", message);
        this.#reporter.warn(queued, { message, reasonKey: `binding ${failure instanceof ApiError && failure.status}` });
      } catch (error) {
        if (isRefusal(failure) && !isOutdated(failure) && !isOutdated(error)) return this.#host.undo([queued]);
        if (!isOutdated(error) && !closed.aborted) log(`Cannot update ${fullNameOf(pod)}: ${messageOf(error)}`);
      }
      await sleep(Math.max(backoffMs(attempt), this.#client.throttledMs), closed);
    }
    // The binding may have worked, and only its answer have been lost.
    if (!isRefusal(failure) && this.#host.isBound(decision)) this.#announce(decision);
  }
}
