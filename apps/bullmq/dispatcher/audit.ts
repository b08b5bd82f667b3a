// Looks through the waiting jobs, some at a time, for those that no runner could take.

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
    if (this.#left.length === 0) this.#left = this.#backlog.queued().reverse();
    const lines: [string, string][] = [];
    let bytes = 0;
    for (let count = 0; count < MOST_JOBS && bytes < MOST_BYTES_READ && this.#left.length > 0; count++) {
      const entry = this.#left.pop() as Entry;
      if (!this.#backlog.isQueued(entry)) continue;
      const { verdict, message, reasons } = this.#engine.explain(entry.task);
      if (verdict !== "infeasible") continue;
      // The message also has counts, which change whenever a runner comes or goes.
      const cause = reasons
        .map(({ kind, name }) => `${kind} ${name}`)
        .sort()
        .join();
      if (cause !== entry.loggedCause)
        lines.push([entry.jobId, `taskfit: this job waits: ${hasRunners ? message : NO_RUNNER}`]);
      entry.loggedCause = cause;
      if (!hasRunners) continue;
      // BullMQ has no event for an edit, which may have put it right.
      this.#backlog.noteChanged(entry.jobId);
      bytes += entry.bytes;
    }
    return lines;
  }
}
