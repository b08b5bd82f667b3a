// Where jobs are shorter than a trip to the dispatcher, that trip would set the pace. So each offer then brings some
// followers, which need the same and take over its room in turn. Ray reuses its workers' leases for the same reason.

import { FOLLOWING_TIME, type Offer } from "../protocol.js";
import { type Linked, Series } from "./series.js";

export interface InSeries<Job> extends Linked<Job> {
  /** The same for jobs that need the same. */
  seriesKey: string;
}

export class Followers<Job extends InSeries<Job>> {
  readonly #series = new Map<string, Series<Job>>();
  /** By ticket, oldest first: the offers that are still young enough for their followers to start. */
  readonly #recent = new Map<string, { offer: Offer; seriesKey: string; sentAt: number }>();

  get areAnyOut(): boolean {
    for (const { offer } of this.#recent.values()) if (offer.followers.length > 0) return true;
    return false;
  }

  add(job: Job): void {
    const series = this.#series.get(job.seriesKey) ?? new Series();
    series.add(job);
    this.#series.set(job.seriesKey, series);
  }

  remove(job: Job): void {
    const series = this.#series.get(job.seriesKey);
    series?.remove(job);
    if (series?.isEmpty) this.#series.delete(job.seriesKey);
  }

  /** Those that are to follow a job that has just started. */
  of({ seriesKey }: Job): Job[] {
    return this.#series.get(seriesKey)?.followers() ?? [];
  }

  startTiming(offer: Offer, { seriesKey }: Job): void {
    this.#recent.set(offer.ticket, { offer, seriesKey, sentAt: performance.now() });
  }

  stopTiming({ ticket, followers }: Offer): void {
    const recent = this.#recent.get(ticket);
    this.#recent.delete(ticket);
    if (recent) this.#series.get(recent.seriesKey)?.notePace(1 + followers.length, performance.now() - recent.sentAt);
  }

  /** Gives each offer whose job has turned out to be long. Returns when to look again. */
  eachOverdue(visit: (offer: Offer) => void): number {
    for (const { offer, sentAt } of this.#recent.values()) {
      const due = sentAt + 2 * FOLLOWING_TIME;
      if (due > performance.now()) return due;
      this.stopTiming(offer);
      visit(offer);
    }
    return Infinity;
  }
}
