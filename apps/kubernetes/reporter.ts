// Tells users what became of their pods, through conditions and events, without getting in the way of bindings.

import { fullNameOf, type Pod } from "../manifests/objects.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, isOutdated, isRefusal, Status } from "./api/client.js";
import { createEvent, markUnscheduled, type PodEvent, scheduledConditionOf } from "./api/writes.js";
import type { Ticket } from "./backlog.js";
import type { Refusal } from "./cluster/cluster.js";
import { log, messageOf } from "./log.js";

const WRITERS = 4;
/** A message's counts change with every pod that comes or goes, so second looks at a message are rationed. */
const REVISIONS_A_SECOND = 50;
const MOST_EVENTS_KEPT = 20_000;

export interface Subject {
  /** Undefined if the pod no longer waits for room. */
  explain(ticket: Ticket): Refusal | undefined;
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
  #revisionsLeft = REVISIONS_A_SECOND;
  /** Waiting pods by uid: those that have not been given a reason, and those whose reason may have changed. */
  readonly #untold = new Map<string, Ticket>();
  readonly #outdated = new Map<string, Ticket>();
  readonly #warnings: PodEvent[] = [];
  readonly #successes: PodEvent[] = [];
  readonly #client: ApiClient;
  readonly #component: string;
  readonly #subject: Subject;

  constructor(client: ApiClient, component: string, subject: Subject) {
    this.#client = client;
    this.#component = component;
    this.#subject = subject;
    setInterval(() => {
      this.#revisionsLeft = REVISIONS_A_SECOND;
      this.resume();
    }, 1000).unref();
  }

  get isIdle(): boolean {
    return this.#writers + this.#warnings.length + this.#successes.length === 0;
  }

  noteWaiting(ticket: Ticket): void {
    const isTold = scheduledConditionOf(ticket.pod)?.reason === "Unschedulable";
    (isTold ? this.#outdated : this.#untold).set(ticket.uid, ticket);
  }

  forget(uid: string): void {
    this.#untold.delete(uid);
    this.#outdated.delete(uid);
  }

  noteEvent({ metadata: { name, namespace, uid } }: Pod, reason: PodEvent["reason"], message: string): void {
    this.#keep({ pod: { name, namespace, uid }, reason, message, time: new Date() });
  }

  /** Starts on whatever has been noted. */
  resume(): void {
    while (this.#writers < WRITERS && this.#client.throttledMs === 0 && !this.#client.closed.aborted) {
      const write = this.#startWrite();
      if (!write) return;
      void this.#follow(write);
    }
  }

  #keep(event: PodEvent): void {
    const events = event.reason === "Scheduled" ? this.#successes : this.#warnings;
    if (events.length < MOST_EVENTS_KEPT) events.push(event);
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
    for (let ticket = this.#nextTicket(); ticket; ticket = this.#nextTicket()) {
      const refusal = this.#subject.explain(ticket);
      if (refusal && refusal.message !== scheduledConditionOf(ticket.pod)?.message)
        return this.#writeCondition(ticket, refusal);
    }
    const success = this.#subject.isBinding() ? undefined : this.#successes.shift();
    return success && this.#writeEvent(success);
  }

  #nextTicket(): Ticket | undefined {
    if (this.#untold.size > 0) return takeFirst(this.#untold);
    if (this.#outdated.size === 0 || this.#revisionsLeft === 0) return undefined;
    this.#revisionsLeft--;
    return takeFirst(this.#outdated);
  }

  async #writeCondition(ticket: Ticket, { message, gist }: Refusal): Promise<void> {
    if (ticket.history.told !== gist) this.noteEvent(ticket.pod, "FailedScheduling", message);
    ticket.history.told = gist;
    try {
      await markUnscheduled(this.#client, ticket.pod, "Unschedulable", message);
    } catch (error) {
      if (isOutdated(error)) return;
      if (!this.#outdated.has(ticket.uid)) this.#outdated.set(ticket.uid, ticket);
      throw new Error(`${fullNameOf(ticket.pod)}: ${messageOf(error)}`);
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
