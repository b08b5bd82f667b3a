// Jobs that need the same. Where they are shorter than a trip to the dispatcher, that trip would set the pace, so each
// offer then brings some followers, which take over its room in turn. Ray reuses its workers' leases for the same reason.

import { FOLLOWING_TIME } from "../protocol.js";

/** A series that is no longer than this keeps to the exact order, and would gain little. */
const SHORT_SERIES = 64;
const MOST_FOLLOWERS = 63;

export class Series<Job> {
  readonly #waiting = new Set<Job>();
  /** Every job that it gives is then removed, so it is always at the first. A new one would have to skip the gaps. */
  readonly #first = this.#waiting.values();
  #followersWanted = 0;

  get isEmpty(): boolean {
    return this.#waiting.size === 0;
  }

  add(job: Job): void {
    this.#waiting.add(job);
  }

  remove(job: Job): void {
    this.#waiting.delete(job);
  }

  takeFollowers(): Job[] {
    const length = this.#waiting.size > SHORT_SERIES ? this.#followersWanted : 0;
    const followers = Array.from({ length }, () => this.#first.next().value as Job);
    for (const job of followers) this.remove(job);
    return followers;
  }

  /** Takes in how long an offer of so many jobs took. It aims at half the time allowed, so that few overrun. */
  notePace(jobs: number, milliseconds: number): void {
    const jobsInTime = Math.floor((jobs * FOLLOWING_TIME) / 2 / milliseconds);
    this.#followersWanted = Math.min(jobsInTime, 2 * jobs, MOST_FOLLOWERS);
  }
}
