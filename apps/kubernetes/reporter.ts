// Tells users what became of their pods, through conditions and events, without getting in the way of bindings.

import type { Refusal } from "../manifests/index.js";
import { fullNameOf, type Pod } from "../manifests/objects.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, isOutdated, isRefusal, Status } from "./api/client.js";
import { createEvent, markUnscheduled, type PodEvent, scheduledConditionOf } from "./api/writes.js";
import { log, messageOf } from "./log.js";
import type { QueuedPod } from "./scheduling-queue.js";

const WRITERS = 4;
/** A message's counts change with every pod that comes or goes, so updates to a message are rate-limited. */
const REVISIONS_PER_SECOND = 50;
const MAX_EVENTS_KEPT = 20_000;

export interface ReporterHost {
  /** Undefined if the pod no longer waits for room. */
  explain(queued: QueuedPod): Refusal | undefined;
  isBinding(): boolean;
}

function takeFirst<K, V>(map: Map<K, V>): V | undefined {
  for (const [key, value] of map) {
    map.delete(key);
    return value;
  }
  return undefined;
}

export class Reporter {
  #writers = 0;
  #failures = 0;
  #revisionsLeft = REVISIONS_PER_SECOND;
  /** Waiting pods by uid: those that have not been given a reason, and those whose reason may have changed. */
  readonly #unreported = new Map<string, QueuedPod>();
  readonly #outdated = new Map<string, QueuedPod>();
  readonly #warnings: PodEvent[] = [];
  readonly #successes: PodEvent[] = [];
  readonly #client: ApiClient;
  readonly #component: string;
  readonly #host: ReporterHost;

  constructor(client: ApiClient, component: string, host: ReporterHost) {
    this.#client = client;
    this.#component = component;
    this.#host = host;
    setInterval(() => {
      this.#revisionsLeft = REVISIONS_PER_SECOND;
      this.resume();
    }, 1000).unref();
  }

  get isIdle(): boolean {
    return this.#writers + this.#warnings.length + this.#successes.length === 0;
  }

  noteWaiting(queued: QueuedPod): void {
    const isReported = scheduledConditionOf(queued.pod)?.reason === "Unschedulable";
    (isReported ? this.#outdated : this.#unreported).set(queued.uid, queued);
  }

  forget(uid: string): void {
    this.#unreported.delete(uid);
    this.#outdated.delete(uid);
  }

  noteEvent({ metadata: { name, namespace, uid } }: Pod, reason: PodEvent["reason"], message: string): void {
    this.#keep({ pod: { name, namespace, uid }, reason, message, time: new Date() });
  }

  /** Starts writing the conditions and events that wait. */
  resume(): void {
    while (this.#writers < WRITERS && this.#client.throttledMs === 0 && !this.#client.closed.aborted) {
      const write = this.#startWrite();
      if (!write) return;
      void this.#follow(write);
    }
  }

  #keep(event: PodEvent): void {
    const events = event.reason === "Scheduled" ? this.#successes : this.#warnings;
    if (events.length < MAX_EVENTS_KEPT) events.push(event);
  }

  async #follow(write: Promise<void>): Promise<void> {
    this.#writers++;
    try {
      await write;
      this.#failures = 0;
    } catch (error) {
      if (!this.#client.closed.aborted) log(`Cannot report on a pod: ${messageOf(error)}`);
      await sleep(backoffMs(++this.#failures), this.#client.closed);
    }
    this.#writers--;
    this.resume();
  }

  #startWrite(): Promise<void> | undefined {
    const warning = this.#warnings.shift();
    if (warning) return this.#writeEvent(warning);
    for (let queued = this.#nextTicket(); queued; queued = this.#nextTicket()) {
      const refusal = this.#host.explain(queued);
      if (refusal && refusal.message !== scheduledConditionOf(queued.pod)?.message)
        return this.#writeCondition(queued, refusal);
    }
    const success = this.#host.isBinding() ? undefined : this.#successes.shift();
    return success && this.#writeEvent(success);
  }

  #nextTicket(): QueuedPod | undefined {
    if (this.#unreported.size > 0) return takeFirst(this.#unreported);
    if (this.#outdated.size === 0 || this.#revisionsLeft === 0) return undefined;
    this.#revisionsLeft--;
    return takeFirst(this.#outdated);
  }

  async #writeCondition(queued: QueuedPod, { message, reasonKey }: Refusal): Promise<void> {
    if (queued.history.lastReasonKey !== reasonKey) this.noteEvent(queued.pod, "FailedScheduling", message);
    queued.history.lastReasonKey = reasonKey;
    try {
      await markUnscheduled(this.#client, queued.pod, "Unschedulable", message);
    } catch (error) {
      if (isOutdated(error)) return;
      if (!this.#outdated.has(queued.uid)) this.#outdated.set(queued.uid, queued);
      throw new Error(`${fullNameOf(queued.pod)}: ${messageOf(error)}`);
    }
  }

  async #writeEvent(event: PodEvent): Promise<void> {
    try {
      await createEvent(this.#client, this.#component, event);
    } catch (error) {
      // A refusal is final, as for a namespace that is being deleted. It is no reason to slow the other events.
      if (isRefusal(error) && !hasStatus(error, Status.TooManyRequests, Status.Unauthorized)) {
        log(`Dropping an event about ${event.pod.namespace}/${event.pod.name}: ${messageOf(error)}`);
        return;
      }
      this.#keep(event);
      throw error;
    }
  }
}
