// The jobs that wait in Redis, as tasks in a queue.

import { type Placement, type Queue, TaskfitError, type TaskSpec, type WaitStatus } from "taskfit";
import { withPath } from "../../support/errors.js";
import type { Offer } from "../protocol.js";
import { type NeedsOf, taskOf } from "./needs.js";
import type { WaitingJob } from "./store.js";

interface Entry extends Offer {
  /** BullMQ's. */
  priority: number;
  hasSaidWhy: boolean;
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

  /** For a task that the queue has started. */
  offerOf({ task: ticket, devices }: Placement): Offer {
    const { jobId, version, task } = this.#queued.get(ticket as string) as Entry;
    this.#queued.delete(ticket as string);
    return { ticket: ticket as string, jobId, version, task, devices };
  }

  noteEnded({ jobId, ticket }: Offer): void {
    if (this.#entries.get(jobId)?.ticket === ticket) this.#entries.delete(jobId);
  }

  noteReturned(offer: Offer): void {
    this.noteEnded(offer);
    this.#returned.add(offer.jobId);
    this.#unread.add(offer.jobId);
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
    const entry = { ticket, jobId, version, task, priority, hasSaidWhy: false };
    this.#entries.set(jobId, entry);
    this.#queued.set(ticket, entry);
    return undefined;
  }

  #forget(jobId: string): void {
    const entry = this.#entries.get(jobId);
    if (entry && this.#queued.delete(entry.ticket)) this.#queue.cancel(entry.ticket);
    this.#entries.delete(jobId);
  }
}
