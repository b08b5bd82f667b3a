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
/** The server drops an event after its time to live, which it does not tell. So a waiting pod's is offered again. */
const REMIND_AFTER_MS = 20_000;
const REMINDERS_PER_SECOND = 10;

export interface ReporterHost {
  /** Undefined if the pod no longer waits for room. */
  explain(queued: QueuedPod): Refusal | undefined;
  /** The newest version of a pod that waits. */
  pending(uid: string): QueuedPod | undefined;
  isBinding(): boolean;
}

function takeFirst<K, V>(map: Map<K, V>): V | undefined {
  for (const [key, value] of map) {
    map.delete(key);
    return value;
  }
  return undefined;
}

function ignoreIfOutdated(error: unknown): void {
  if (!isOutdated(error)) throw error;
}

/** A server that does not keep `observedGeneration` drops it, and must not be written to for ever. */
function isShownOn(pod: Pod, { message }: Refusal): boolean {
  const condition = scheduledConditionOf(pod);
  const generation = condition?.observedGeneration ?? pod.metadata.generation;
  return condition?.message === message && generation === pod.metadata.generation;
}

export class Reporter {
  #writers = 0;
  #failures = 0;
  #revisionsLeft = REVISIONS_PER_SECOND;
  /** Waiting pods by uid: those that have not been given a reason, and those whose reason may have changed. */
  readonly #unreported = new Map<string, QueuedPod>();
  readonly #outdated = new Map<string, QueuedPod>();
  /** Pods whose volumes failed, by uid, with what to tell them. */
  readonly #errors = new Map<string, { pod: Pod; message: string }>();
  /** By uid, the earliest first: when to offer each waiting pod's event again. */
  readonly #reminders = new Map<string, number>();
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
      this.#remind();
      this.resume();
    }, 1000).unref();
  }

  get isIdle(): boolean {
    return this.#writers + this.#warnings.length + this.#successes.length === 0;
  }

  noteWaiting(queued: QueuedPod): void {
    const isReported = scheduledConditionOf(queued.pod)?.reason === "Unschedulable";
    (isReported ? this.#outdated : this.#unreported).set(queued.uid, queued);
    if (!this.#reminders.has(queued.uid)) this.#reminders.set(queued.uid, performance.now() + REMIND_AFTER_MS);
  }

  noteError(queued: QueuedPod, message: string): void {
    this.#errors.set(queued.uid, { pod: queued.pod, message });
    this.warn(queued, { message, reasonKey: "volumes" });
  }

  /** A reason has one event for as long as it lasts. */
  warn({ pod, history }: QueuedPod, { message, reasonKey }: Refusal): void {
    const last = history.warning;
    const isSame = last?.reasonKey === reasonKey;
    if (isSame && performance.now() - last.at < REMIND_AFTER_MS / 2) return;
    const serial = last ? last.serial + Number(!isSame) : 0;
    history.warning = { reasonKey, serial, at: performance.now() };
    this.noteEvent(pod, "FailedScheduling", message, `${serial} ${reasonKey}`);
  }

  forget(uid: string): void {
    this.#errors.delete(uid);
    this.#reminders.delete(uid);
    this.#unreported.delete(uid);
    this.#outdated.delete(uid);
  }

  noteEvent({ metadata: { name, namespace, uid } }: Pod, reason: PodEvent["reason"], message: string, key = ""): void {
    this.#keep({ pod: { name, namespace, uid }, reason, key, message, time: new Date() });
  }

  /** Starts writing the conditions and events that wait. */
  resume(): void {
    const client = this.#client;
    while (this.#writers < WRITERS && client.throttledMs === 0 && !client.closed.aborted && client.mayWrite()) {
      const write = this.#startWrite();
      if (!write) return;
      void this.#follow(write);
    }
  }

  #remind(): void {
    let left = REMINDERS_PER_SECOND;
    for (const [uid, due] of this.#reminders) {
      if (due > performance.now() || left-- === 0) return;
      this.#reminders.delete(uid);
      const queued = this.#host.pending(uid);
      const refusal = queued && this.#host.explain(queued);
      if (refusal) this.warn(queued, refusal);
      if (queued) this.#reminders.set(uid, performance.now() + REMIND_AFTER_MS);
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
    const error = takeFirst(this.#errors);
    if (error) return markUnscheduled(this.#client, error.pod, "SchedulerError", error.message).catch(ignoreIfOutdated);
    for (let queued = this.#nextTicket(); queued; queued = this.#nextTicket()) {
      const refusal = this.#host.explain(queued);
      if (refusal && !isShownOn(queued.pod, refusal)) return this.#writeCondition(queued, refusal);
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

  async #writeCondition(queued: QueuedPod, refusal: Refusal): Promise<void> {
    if (queued.history.warning?.reasonKey !== refusal.reasonKey) this.warn(queued, refusal);
    try {
      await markUnscheduled(this.#client, queued.pod, "Unschedulable", refusal.message);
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
      if (hasStatus(error, Status.Conflict)) return;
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
