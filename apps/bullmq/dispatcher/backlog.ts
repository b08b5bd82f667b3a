// The jobs that wait in Redis, as tasks in a queue.

import { type Placement, type Queue, TaskfitError, type TaskSpec, type WaitStatus } from "taskfit";
import { fieldError, withPath } from "../../support/errors.js";
import type { Claim, Offer } from "../protocol.js";
import type { Cap } from "./cap.js";
import { Followers, type InSeries } from "./followers.js";
import { type NeedsOf, taskOf } from "./needs.js";
import { ReadingList } from "./reading-list.js";
import type { WaitingJob } from "./store.js";

export interface Entry extends Claim, InSeries<Entry> {
  task: TaskSpec;
  /** BullMQ's. */
  priority: number;
  /** About the size of its data. */
  bytes: number;
  loggedCause?: string;
}

function claimOf({ ticket, jobId, version }: Claim): Claim {
  return { ticket, jobId, version };
}

export class Backlog {
  readonly unread = new ReadingList();
  readonly #queue: Queue;
  readonly #needsOf: NeedsOf;
  readonly #cap: Cap;
  readonly #term: string;
  /** By job. One that has been offered stays until it is known to have been claimed. */
  readonly #entries = new Map<string, Entry>();
  /** By ticket: those that are in the queue. */
  readonly #queued = new Map<string, Entry>();
  readonly #followers = new Followers<Entry>();
  #ticketsIssued = 0;

  constructor(queue: Queue, needsOf: NeedsOf, cap: Cap, term: string) {
    this.#queue = queue;
    this.#needsOf = needsOf;
    this.#cap = cap;
    this.#term = term;
  }

  get hasFollowersOut(): boolean {
    return this.#followers.areAnyOut;
  }

  queued(): Entry[] {
    return [...this.#queued.values()];
  }

  isQueued({ ticket }: Claim): boolean {
    return this.#queued.has(ticket);
  }

  /** Takes in a list of every job that waits, in order, with its priority. */
  reconcile(waiting: Map<string, number>): void {
    for (const jobId of this.#entries.keys()) if (!waiting.has(jobId)) this.#forget(jobId);
    this.unread.rebuild(waiting, (jobId, priority) => {
      const entry = this.#entries.get(jobId);
      return entry?.priority === priority && this.isQueued(entry);
    });
  }

  /** Takes in what has been read of a job. Returns the error if its needs are malformed. */
  update(jobId: string, job: WaitingJob | undefined): Error | undefined {
    const goesFirst = this.unread.take(jobId, job);
    if (job?.version === this.#entries.get(jobId)?.version) return undefined;
    this.#forget(jobId);
    if (!job) return undefined;
    const task = taskOf(job, this.#needsOf, goesFirst);
    return task instanceof Error ? task : this.#submit(job, task);
  }

  /** For the tasks that the queue has started. */
  offersOf(started: Placement[]): Offer[] {
    const entries = started.map(({ task }) => this.#queued.get(task as string) as Entry);
    for (const entry of entries) this.#dequeue(entry);
    return entries.map((entry, index) => this.#offerOf(entry, started[index]?.devices));
  }

  noteEnded(offer: Offer): void {
    this.#followers.stopTiming(offer);
    for (const claim of [offer, ...offer.followers]) this.#close(claim);
  }

  noteReturned(offer: Offer): void {
    this.#followers.stopTiming(offer);
    this.#reopen([offer, ...offer.followers]);
  }

  /** Takes back the followers of jobs that have turned out to be long. Returns when to do so next. */
  recallFollowers(): number {
    return this.#followers.eachOverdue(({ followers }) => this.#reopen(followers));
  }

  status(jobId: string): WaitStatus | undefined {
    const entry = this.#entries.get(jobId);
    const status = entry && this.#queue.status(entry.ticket);
    if (!entry || status?.reason !== "infeasible") return status;
    // The queue's message does not say what the runners lack.
    const { verdict, message } = this.#queue.engine.explain(entry.task);
    return verdict === "now" ? status : { ...status, message: `${status.message} ${message}` };
  }

  #submit({ id: jobId, version, priority, data }: WaitingJob, task: TaskSpec): Error | undefined {
    const ticket = `${this.#term}.${this.#ticketsIssued++}`;
    try {
      this.#queue.submit(this.#cap.onTask(task, ticket));
    } catch (error) {
      // An error that names no field is not the job's fault.
      if (error instanceof TaskfitError && error.path.length > 0) return this.#mistakeIn(task);
      throw error;
    }
    const entry = { ticket, jobId, version, task, seriesKey: JSON.stringify(task), priority, bytes: data.length };
    this.#entries.set(jobId, entry);
    this.#queued.set(ticket, entry);
    this.#followers.add(entry);
    return undefined;
  }

  /** For a task that the queue has refused. It is checked as the user wrote it, which is without the cap. */
  #mistakeIn(task: TaskSpec): Error {
    try {
      this.#queue.engine.explain(task);
      return fieldError(["needs", "spread"], "a global concurrency takes one of the rules, which leaves 15");
    } catch (error) {
      if (error instanceof TaskfitError) return withPath(error, ["needs", ...error.path]);
      throw error;
    }
  }

  /** A global concurrency is often there to keep an order, so then nobody follows. */
  #offerOf(entry: Entry, devices: Offer["devices"]): Offer {
    const followers = this.#cap.limit < Infinity ? [] : this.#followers.of(entry);
    const offer = { ...claimOf(entry), task: entry.task, devices, followers: followers.map(claimOf) };
    for (const follower of followers) this.#withdraw(follower);
    this.#followers.startTiming(offer, entry);
    return offer;
  }

  #dequeue(entry: Entry): void {
    this.#followers.remove(entry);
    this.#queued.delete(entry.ticket);
  }

  #withdraw(entry: Entry): void {
    this.#queue.cancel(entry.ticket);
    this.#dequeue(entry);
  }

  /** Returns false if the job has been submitted again since. */
  #close({ jobId, ticket }: Claim): boolean {
    return this.#entries.get(jobId)?.ticket === ticket && this.#entries.delete(jobId);
  }

  #reopen(claims: Claim[]): void {
    for (const claim of claims) if (this.#close(claim)) this.unread.addReturned(claim.jobId);
  }

  #forget(jobId: string): void {
    const entry = this.#entries.get(jobId);
    if (entry && this.isQueued(entry)) this.#withdraw(entry);
    this.#entries.delete(jobId);
  }
}
