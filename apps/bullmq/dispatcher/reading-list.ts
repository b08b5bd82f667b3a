// The jobs that are to be read from Redis, in the order in which they are to be submitted.

import type { WaitingJob } from "./store.js";

export class ReadingList {
  #unread = new Set<string>();
  /** Those that go to the front of their priority. */
  readonly #first = new Set<string>();
  /** Those that have come straight from a runner, by failing or by being put back. */
  readonly #fromRunners = new Set<string>();

  get isEmpty(): boolean {
    return this.#unread.size === 0;
  }

  peek(most: number): string[] {
    const ids: string[] = [];
    for (const id of this.#unread) if (ids.push(id) === most) break;
    return ids;
  }

  add(jobId: string, wasActive = false): void {
    this.#unread.add(jobId);
    if (wasActive) this.#fromRunners.add(jobId);
  }

  /** For a job that had reached the front once. */
  addReturned(jobId: string): void {
    this.#unread.add(jobId);
    this.#first.add(jobId);
  }

  /** For a job that has been read. Returns whether it goes to the front of its priority. */
  take(jobId: string, job: WaitingJob | undefined): boolean {
    const wasPutBack = this.#fromRunners.delete(jobId) && job?.hasUnfinishedStart === true;
    this.#unread.delete(jobId);
    return this.#first.delete(jobId) || wasPutBack;
  }

  /** Starts afresh from the priority of every job that waits, in BullMQ's order. */
  rebuild(waiting: Map<string, number>, isQueuedAt: (jobId: string, priority: number) => boolean): void {
    for (const marked of [this.#first, this.#fromRunners]) {
      for (const jobId of marked) if (!waiting.has(jobId)) marked.delete(jobId);
    }
    const earlier = this.#unread;
    const notQueued: string[] = [];
    this.#unread = new Set();
    for (const [jobId, priority] of waiting) {
      if (!isQueuedAt(jobId, priority)) {
        this.#unread.add(jobId);
        notQueued.push(jobId);
        continue;
      }
      if (earlier.has(jobId)) this.#unread.add(jobId);
      // Those that stand before a queued job of their own priority are to be ahead of it.
      while (notQueued.length > 0) {
        const ahead = notQueued.pop() as string;
        if (waiting.get(ahead) === priority) this.#first.add(ahead);
      }
    }
  }
}
