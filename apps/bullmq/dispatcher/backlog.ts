// The jobs that wait in Redis, as tasks in a queue.

import { type Placement, type Queue, TaskfitError, type TaskSpec, type WaitStatus } from "taskfit";
import { withPath } from "../../support/errors.js";
import { type Claim, FOLLOWING_TIME, type Offer } from "../protocol.js";
import type { Cap } from "./cap.js";
import { type NeedsOf, taskOf } from "./needs.js";
import { type Linked, Series } from "./series.js";
import type { WaitingJob } from "./store.js";

export interface Entry extends Claim, Linked<Entry> {
  task: TaskSpec;
  /** The same for jobs that need the same. */
  seriesKey: string;
  /** BullMQ's. */
  priority: number;
  /** About the size of its data. */
  bytes: number;
  loggedCause?: string;
}

interface Outstanding {
  offer: Offer;
  seriesKey: string;
  sentAt: number;
}

function claimOf({ ticket, jobId, version }: Claim): Claim {
  return { ticket, jobId, version };
}

export class Backlog {
  readonly #queue: Queue;
  readonly #needsOf: NeedsOf;
  readonly #cap: Cap;
  readonly #term: string;
  #ticketsIssued = 0;
  /** By job. One that has been offered stays until it is known to have been claimed. */
  readonly #entries = new Map<string, Entry>();
  /** By ticket: those that are in the queue. */
  readonly #queued = new Map<string, Entry>();
  readonly #series = new Map<string, Series<Entry>>();
  /** By ticket, oldest first: the offers that are still young enough for their followers to start. */
  readonly #recent = new Map<string, Outstanding>();
  /** Jobs to read from Redis, in the order in which they are to be submitted. */
  #unread = new Set<string>();
  /** Those of them that go to the front of their priority. */
  readonly #first = new Set<string>();
  /** Those that have come straight from a runner, by failing or by being put back. */
  readonly #fromRunners = new Set<string>();

  constructor(queue: Queue, needsOf: NeedsOf, cap: Cap, term: string) {
    this.#cap = cap;
    this.#queue = queue;
    this.#needsOf = needsOf;
    this.#term = term;
  }

  get hasUnread(): boolean {
    return this.#unread.size > 0;
  }

  get hasFollowersOut(): boolean {
    for (const { offer } of this.#recent.values()) if (offer.followers.length > 0) return true;
    return false;
  }

  firstUnread(most: number): string[] {
    const ids: string[] = [];
    for (const id of this.#unread) if (ids.push(id) === most) break;
    return ids;
  }

  queued(): Entry[] {
    return [...this.#queued.values()];
  }

  isQueued({ ticket }: Claim): boolean {
    return this.#queued.has(ticket);
  }

  noteChanged(jobId: string, wasActive = false): void {
    this.#unread.add(jobId);
    if (wasActive) this.#fromRunners.add(jobId);
  }

  /** Takes in a list of every job that waits, in order, with its priority. */
  reconcile(waiting: Map<string, number>): void {
    for (const jobId of this.#entries.keys()) if (!waiting.has(jobId)) this.#forget(jobId);
    for (const marked of [this.#first, this.#fromRunners]) {
      for (const jobId of marked) if (!waiting.has(jobId)) marked.delete(jobId);
    }
    const unread = new Set<string>();
    const unknown: string[] = [];
    for (const [jobId, priority] of waiting) {
      const entry = this.#entries.get(jobId);
      const isKnown = entry?.priority === priority && this.isQueued(entry);
      if (!isKnown || this.#unread.has(jobId)) unread.add(jobId);
      if (!isKnown) unknown.push(jobId);
      // A new job that stands before a known one has been put at the front.
      else if (unknown.length > 0) this.#markFirst(unknown.splice(0).filter((id) => waiting.get(id) === priority));
    }
    this.#unread = unread;
  }

  /** Takes in what has been read of a job. Returns the error if its needs are malformed. */
  update(jobId: string, job: WaitingJob | undefined): Error | undefined {
    const wasPutBack = this.#fromRunners.delete(jobId) && job?.hasUnfinishedStart === true;
    const goesFirst = this.#first.delete(jobId) || wasPutBack;
    this.#unread.delete(jobId);
    if (job?.version === this.#entries.get(jobId)?.version) return undefined;
    this.#forget(jobId);
    if (!job) return undefined;
    let task: TaskSpec;
    try {
      task = taskOf(job, this.#needsOf, goesFirst);
    } catch (error) {
      return error instanceof TaskfitError
        ? error
        : new Error(`needs: ${error instanceof Error ? error.message : error}`);
    }
    return this.#submit(job, task);
  }

  /** For the tasks that the queue has started. */
  offersOf(started: Placement[]): Offer[] {
    const entries = started.map(({ task }) => this.#queued.get(task as string) as Entry);
    for (const entry of entries) this.#dequeue(entry);
    return entries.map(({ ticket, jobId, version, task, seriesKey }, index) => {
      const followers = this.#cap.isSet ? [] : (this.#series.get(seriesKey)?.followers() ?? []);
      const offer = {
        ticket,
        jobId,
        version,
        task,
        devices: started[index]?.devices,
        followers: followers.map(claimOf),
      };
      for (const follower of followers) this.#withdraw(follower);
      this.#recent.set(ticket, { offer, seriesKey, sentAt: performance.now() });
      return offer;
    });
  }

  noteEnded(offer: Offer): void {
    this.#notePace(offer.ticket);
    for (const claim of [offer, ...offer.followers]) this.#close(claim);
  }

  noteReturned(offer: Offer): void {
    this.#notePace(offer.ticket);
    for (const claim of [offer, ...offer.followers]) this.#reopen(claim);
  }

  /** Takes back the followers of jobs that have turned out to be long. Returns when to do so next. */
  recallFollowers(): number {
    for (const { offer, sentAt } of this.#recent.values()) {
      const due = sentAt + 2 * FOLLOWING_TIME;
      if (due > performance.now()) return due;
      this.#notePace(offer.ticket);
      for (const follower of offer.followers) this.#reopen(follower);
    }
    return Infinity;
  }

  status(jobId: string): WaitStatus | undefined {
    const entry = this.#entries.get(jobId);
    const status = entry && this.#queue.status(entry.ticket);
    if (!entry || status?.reason !== "infeasible") return status;
    // The queue's message does not say what the runners lack.
    const { verdict, message } = this.#queue.engine.explain(entry.task);
    return verdict === "now" ? status : { ...status, message: `${status.message} ${message}` };
  }

  #markFirst(jobIds: string[]): void {
    for (const jobId of jobIds) this.#first.add(jobId);
  }

  #submit({ id: jobId, version, priority, data }: WaitingJob, task: TaskSpec): Error | undefined {
    const ticket = `${this.#term}.${this.#ticketsIssued++}`;
    try {
      this.#queue.submit(this.#cap.onTask(task, ticket));
    } catch (error) {
      // An error that names no field is not the job's fault.
      if (error instanceof TaskfitError && error.path.length > 0) return withPath(error, ["needs", ...error.path]);
      throw error;
    }
    this.#enqueue({ ticket, jobId, version, task, seriesKey: JSON.stringify(task), priority, bytes: data.length });
    return undefined;
  }

  #enqueue(entry: Entry): void {
    const series = this.#series.get(entry.seriesKey) ?? new Series();
    series.add(entry);
    this.#series.set(entry.seriesKey, series);
    this.#entries.set(entry.jobId, entry);
    this.#queued.set(entry.ticket, entry);
  }

  #dequeue(entry: Entry): void {
    const series = this.#series.get(entry.seriesKey);
    series?.remove(entry);
    if (series?.isEmpty) this.#series.delete(entry.seriesKey);
    this.#queued.delete(entry.ticket);
  }

  #withdraw(entry: Entry): void {
    this.#queue.cancel(entry.ticket);
    this.#dequeue(entry);
  }

  #notePace(ticket: string): void {
    const recent = this.#recent.get(ticket);
    this.#recent.delete(ticket);
    if (!recent) return;
    const { offer, seriesKey, sentAt } = recent;
    this.#series.get(seriesKey)?.notePace(1 + offer.followers.length, performance.now() - sentAt);
  }

  /** Returns false if the job has been submitted again since. */
  #close({ jobId, ticket }: Claim): boolean {
    return this.#entries.get(jobId)?.ticket === ticket && this.#entries.delete(jobId);
  }

  #reopen(claim: Claim): void {
    if (!this.#close(claim)) return;
    this.#first.add(claim.jobId);
    this.#unread.add(claim.jobId);
  }

  #forget(jobId: string): void {
    const entry = this.#entries.get(jobId);
    if (entry && this.isQueued(entry)) this.#withdraw(entry);
    this.#entries.delete(jobId);
  }
}
