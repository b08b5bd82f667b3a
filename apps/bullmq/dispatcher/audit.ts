// Goes through the waiting jobs, some at a time. It has each read again, since BullMQ has no event for an edit, and says
// why of those that no runner could take.

import type { Engine } from "taskfit";
import type { Backlog, Entry } from "./backlog.js";

const MOST_JOBS = 1000;
const MOST_BYTES_READ = 1_000_000;

export const NO_RUNNER = "no runner is online";

export class Audit {
  readonly #backlog: Backlog;
  readonly #engine: Engine;
  /** What is left of this pass, with the next last. */
  #left: Entry[] = [];

  constructor(backlog: Backlog, engine: Engine) {
    this.#backlog = backlog;
    this.#engine = engine;
  }

  /** Returns a line for the log of each job whose reason is new. */
  step(hasRunners: boolean): [jobId: string, line: string][] {
    const entries = this.#nextEntries();
    if (hasRunners) for (const { jobId } of entries) this.#backlog.unread.add(jobId);
    return entries.flatMap((entry): [string, string][] => {
      const reason = this.#newReasonOf(entry);
      return reason ? [[entry.jobId, `taskfit: this job waits: ${hasRunners ? reason : NO_RUNNER}`]] : [];
    });
  }

  #nextEntries(): Entry[] {
    if (this.#left.length === 0) this.#left = this.#backlog.queued().reverse();
    const entries: Entry[] = [];
    let bytes = 0;
    while (entries.length < MOST_JOBS && bytes < MOST_BYTES_READ && this.#left.length > 0) {
      const entry = this.#left.pop() as Entry;
      if (!this.#backlog.isQueued(entry)) continue;
      entries.push(entry);
      bytes += entry.bytes;
    }
    return entries;
  }

  #newReasonOf(entry: Entry): string | undefined {
    const { verdict, message, reasons } = this.#engine.explain(entry.task);
    if (verdict !== "infeasible") return undefined;
    // The message also has counts, which change whenever a runner comes or goes.
    const cause = String(reasons.map(({ kind, name }) => `${kind} ${name}`).sort());
    if (cause === entry.loggedCause) return undefined;
    entry.loggedCause = cause;
    return message;
  }
}
