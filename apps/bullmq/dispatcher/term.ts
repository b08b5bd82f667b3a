// One dispatcher's time in the lead. All that it knows comes from Redis and the runners, so it saves nothing.
//
// BullMQ's events say which jobs to look at. They can be trimmed, and some changes have none, so now and then a survey
// lists every waiting job.

import type { Placement, Queue, WaitStatus } from "taskfit";
import type { DispatcherStats } from "../types.js";
import { Audit, NO_RUNNER } from "./audit.js";
import { Backlog } from "./backlog.js";
import { Cap } from "./cap.js";
import { Fleet } from "./fleet.js";
import type { NeedsOf } from "./needs.js";
import type { Refusal } from "./refuser.js";
import type { News, Store } from "./store.js";

const MOST_JOBS_A_ROUND = 1000;
/** In milliseconds. */
const LONGEST_TICK = 1000;
/** The milliseconds without a survey for each job that the last one listed, and the least if events have been missed. */
const REST_PER_JOB = 0.05;
const LEAST_REST_PER_JOB = 0.004;

export interface Duties {
  queue: Queue;
  needsOf: NeedsOf;
  heartbeatTimeout: number;
  /** BullMQ's global one, or Infinity. */
  concurrency: number;
  refuse(refusals: Refusal[]): Promise<void>;
}

export class Term {
  readonly #store: Store;
  readonly #duties: Duties;
  readonly #backlog: Backlog;
  readonly #fleet: Fleet;
  readonly #audit: Audit;
  readonly #tick: number;
  /** Times, on the clock of `performance.now`. */
  readonly #due = { survey: 0, earliestSurvey: 0, tending: 0, audit: 0, rollCall: 0, start: 0 };
  #hasMissedEvents = false;
  #isPaused = false;

  constructor(store: Store, duties: Duties) {
    const cap = new Cap(duties.concurrency);
    this.#store = store;
    this.#duties = duties;
    this.#backlog = new Backlog(duties.queue, duties.needsOf, cap, store.term);
    this.#fleet = new Fleet(duties.queue.engine, this.#backlog, cap, store.term);
    this.#audit = new Audit(this.#backlog, duties.queue.engine);
    this.#tick = Math.min(duties.heartbeatTimeout / 4, LONGEST_TICK);
    this.#due.start = performance.now() + this.#tick;
    this.#due.audit = this.#due.start;
  }

  /** Returns false once the term is over. */
  async round(): Promise<boolean> {
    const due = this.#due;
    if (performance.now() >= due.survey) await this.#survey();
    if (performance.now() >= due.tending && !(await this.#tend())) return false;
    if (performance.now() >= due.audit) await this.#sayWhy();
    if (this.#hasJobsToRead) await this.#readJobs();
    this.#dispatch();
    await Promise.all([this.#store.send(this.#fleet.takeMessages()), this.#listen()]);
    return true;
  }

  status(jobId: string): WaitStatus | undefined {
    const status = this.#backlog.status(jobId);
    if (!status) return undefined;
    if (this.#fleet.size === 0) return { ...status, message: NO_RUNNER };
    const hindrance = status.reason === "infeasible" ? undefined : this.#hindrance();
    return hindrance ? { ...status, reason: "busy", message: hindrance } : status;
  }

  stats(): DispatcherStats {
    const { waiting, running, tenants } = this.#duties.queue.stats();
    return { runners: this.#fleet.size, waiting, running, tenants };
  }

  /** After missed events, the jobs that later ones tell of would jump the queue. */
  get #hasJobsToRead(): boolean {
    return !this.#backlog.unread.isEmpty && !this.#hasMissedEvents;
  }

  /** What keeps every job waiting, if anything does. */
  #hindrance(): string | undefined {
    const { concurrency } = this.#duties;
    if (this.#isPaused) return "The queue is paused.";
    return this.stats().running >= concurrency
      ? `The queue is at its global concurrency of ${concurrency}.`
      : undefined;
  }

  async #survey(): Promise<void> {
    const waiting = await this.#store.survey();
    this.#backlog.reconcile(waiting);
    this.#hasMissedEvents = false;
    this.#due.survey = performance.now() + Math.max(waiting.size * REST_PER_JOB, this.#tick);
    this.#due.earliestSurvey = performance.now() + waiting.size * LEAST_REST_PER_JOB;
    // It has skipped events, which may have told of delayed jobs or a pause.
    this.#due.tending = 0;
  }

  async #tend(): Promise<boolean> {
    const { heartbeatTimeout } = this.#duties;
    const tended = await this.#store.tend();
    // Every task carries the cap, so a new one needs a new term.
    if (!tended || tended.concurrency !== this.#duties.concurrency) return false;
    this.#isPaused = tended.isPaused;
    this.#due.tending = performance.now() + this.#tick;
    this.#tendBy(tended.nextDue);
    this.#fleet.meet(tended.runners);
    this.#fleet.passOverSilent(this.#tick);
    if (performance.now() < this.#due.rollCall) return true;
    this.#due.rollCall = performance.now() + heartbeatTimeout / 5;
    await this.#store.unregister(this.#fleet.removeGone(heartbeatTimeout));
    this.#fleet.askAllForState();
    return true;
  }

  /** The time is a date, as BullMQ's are. */
  #tendBy(time: number): void {
    this.#due.tending = Math.min(this.#due.tending, performance.now() + time - Date.now());
  }

  async #sayWhy(): Promise<void> {
    this.#due.audit = performance.now() + this.#tick;
    await this.#store.log(this.#audit.step(this.#fleet.size > 0));
  }

  async #readJobs(): Promise<void> {
    const ids = this.#backlog.unread.peek(MOST_JOBS_A_ROUND);
    const jobs = await this.#store.describe(ids);
    if (!jobs) {
      this.#hasMissedEvents = true;
      this.#due.survey = this.#due.earliestSurvey;
      return;
    }
    const refusals = jobs.flatMap((job, index) => {
      const error = this.#backlog.update(ids[index] as string, job);
      return job && error ? [{ ticket: this.#store.term, jobId: job.id, version: job.version, error }] : [];
    });
    if (refusals.length > 0) await this.#duties.refuse(refusals);
  }

  /** A new term waits a little for the runners to say what they hold, which counts toward quotas and spread rules. */
  #dispatch(): void {
    if (this.#isPaused || (!this.#fleet.isComplete && performance.now() < this.#due.start)) return;
    const { started } = this.#duties.queue.dispatch();
    for (const [index, offer] of this.#backlog.offersOf(started).entries()) {
      this.#fleet.offer((started[index] as Placement).worker, offer);
    }
  }

  async #listen(): Promise<void> {
    const { survey, tending, audit } = this.#due;
    const recall = this.#backlog.recallFollowers();
    const wait = this.#hasJobsToRead ? 0 : Math.max(Math.min(survey, tending, audit, recall) - performance.now(), 0);
    // Very short jobs make a flood of events, and waking for each would cost more than the jobs do.
    const isFlooded = this.#backlog.hasFollowersOut;
    const hasNews = this.#takeIn(await this.#store.listen(isFlooded ? 0 : wait));
    if (isFlooded && !hasNews) this.#takeIn(await this.#store.listen(wait, "reports"));
  }

  /** Returns whether there was any. */
  #takeIn({ reports, changedJobs, nextDue, isPaused }: News): boolean {
    for (const report of reports) this.#fleet.hear(report);
    for (const [jobId, wasActive] of changedJobs) this.#backlog.unread.add(jobId, wasActive);
    this.#tendBy(nextDue);
    this.#isPaused = isPaused ?? this.#isPaused;
    return reports.length + changedJobs.length > 0 || nextDue < Infinity || isPaused !== undefined;
  }
}
