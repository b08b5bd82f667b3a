// The jobs that wait in Redis, as tasks in a queue.

import { type Placement, type Queue, TaskfitError, type TaskSpec, type WaitStatus } from "taskfit";
import { withPath } from "../../support/errors.js";
import { type Claim, FOLLOWING_TIME, type Offer } from "../protocol.js";
import { type NeedsOf, taskOf } from "./needs.js";
import { Series } from "./series.js";
import type { WaitingJob } from "./store.js";

interface Entry extends Claim {
  task: TaskSpec;
  /** The same for jobs that need the same. */
  seriesKey: string;
  /** BullMQ's. */
  priority: number;
  hasSaidWhy: boolean;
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
  readonly #term: string;
  #ticketsIssued = 0;
  /** By job. One that has been offered stays until it is known to have been claimed. */
  readonly #entries = new Map<string, Entry>();
  /** By ticket: those that are in the queue. */
  readonly #queued = new Map<string, Entry>();
  readonly #series = new Map<string, Series<Entry>>();
  /** By ticket, oldest first: the offers that are still young enough for their followers to start. */
  readonly #recent = new Map<string, Outstanding>();
  #auditing = this.#queued.values();
  /** Jobs to read from Redis, in the order in which they are to be submitted. */
  #unread = new Set<string>();
  /** Those of them that had reached the front once. */
  readonly #returned = new Set<string>();

  constructor(queue: Queue, needsOf: NeedsOf, term: string) {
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

  noteChanged(jobId: string): void {
    this.#unread.add(jobId);
  }

  /** Takes in a list of every job that waits, with its priority. */
  reconcile(waiting: Map<string, number>): void {
    for (const jobId of this.#entries.keys()) if (!waiting.has(jobId)) this.#forget(jobId);
    for (const jobId of this.#returned) if (!waiting.has(jobId)) this.#returned.delete(jobId);
    const unread = new Set<string>();
    for (const [jobId, priority] of waiting) {
      const entry = this.#entries.get(jobId);
      const isKnown = entry?.priority === priority && this.#queued.has(entry.ticket);
      if (!isKnown || this.#unread.has(jobId)) unread.add(jobId);
    }
    this.#unread = unread;
  }

  /** Takes in what has been read of a job. Returns the error if its needs are malformed. */
  update(jobId: string, job: WaitingJob | undefined): Error | undefined {
    const wasOffered = this.#returned.delete(jobId);
    this.#unread.delete(jobId);
    if (job?.version === this.#entries.get(jobId)?.version) return undefined;
    this.#forget(jobId);
    if (!job) return undefined;
    let task: TaskSpec;
    try {
      task = taskOf(job, this.#needsOf, wasOffered);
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
      const followers = this.#series.get(seriesKey)?.takeFollowers() ?? [];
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

  /**
   * Looks at the next so many jobs, in turn, and returns the reasons of those that it newly finds no runner could take.
   * Such jobs are read again, since BullMQ has no event for an edit that would put them right.
   */
  audit(most: number): [jobId: string, reason: string][] {
    const reasons: [string, string][] = [];
    for (let left = Math.min(most, this.#queued.size); left > 0; left--) {
      const entry = this.#nextToAudit();
      const { verdict, message } = this.#queue.engine.explain(entry.task);
      if (verdict !== "infeasible") continue;
      if (!entry.hasSaidWhy) reasons.push([entry.jobId, message]);
      entry.hasSaidWhy = true;
      this.#unread.add(entry.jobId);
    }
    return reasons;
  }

  #nextToAudit(): Entry {
    const { value } = this.#auditing.next();
    if (value) return value;
    this.#auditing = this.#queued.values();
    return this.#nextToAudit();
  }

  #submit({ id: jobId, version, priority }: WaitingJob, task: TaskSpec): Error | undefined {
    const ticket = `${this.#term}.${this.#ticketsIssued++}`;
    try {
      this.#queue.submit({ ...task, id: ticket });
    } catch (error) {
      // An error that names no field is not the job's fault.
      if (error instanceof TaskfitError && error.path.length > 0) return withPath(error, ["needs", ...error.path]);
      throw error;
    }
    this.#enqueue({ ticket, jobId, version, task, seriesKey: JSON.stringify(task), priority, hasSaidWhy: false });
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
    this.#returned.add(claim.jobId);
    this.#unread.add(claim.jobId);
  }

  #forget(jobId: string): void {
    const entry = this.#entries.get(jobId);
    if (entry && this.#queued.has(entry.ticket)) this.#withdraw(entry);
    this.#entries.delete(jobId);
  }
}
