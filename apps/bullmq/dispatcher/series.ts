// The waiting jobs that need the same, and how many of them an offer is to bring.

import { FOLLOWING_TIME } from "../protocol.js";

/** A series that is no longer than this keeps to the exact order, and would gain little. */
const SHORT_SERIES = 64;
const MOST_FOLLOWERS = 63;

/** A series is a linked list. A set would be slow to take from the front, where it keeps the gaps. */
export interface Linked<Job> {
  previous?: Job;
  next?: Job;
}

export class Series<Job extends Linked<Job>> {
  #first: Job | undefined;
  #last: Job | undefined;
  #length = 0;
  #followersWanted = 0;

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  add(job: Job): void {
    job.previous = this.#last;
    if (this.#last) this.#last.next = job;
    else this.#first = job;
    this.#last = job;
    this.#length++;
  }

  remove(job: Job): void {
    const { previous, next } = job;
    if (previous) previous.next = next;
    else this.#first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    job.previous = undefined;
    job.next = undefined;
    this.#length--;
  }

  /** The jobs that are to follow one that has just started. */
  followers(): Job[] {
    const wanted = this.#length > SHORT_SERIES ? this.#followersWanted : 0;
    const followers: Job[] = [];
    for (let job = this.#first; job && followers.length < wanted; job = job.next) followers.push(job);
    return followers;
  }

  /** Takes in how long an offer of so many jobs took. It aims at half the time allowed, so that few overrun. */
  notePace(jobs: number, milliseconds: number): void {
    const jobsInTime = Math.floor((jobs * FOLLOWING_TIME) / 2 / milliseconds);
    this.#followersWanted = Math.min(jobsInTime, 2 * jobs, MOST_FOLLOWERS);
  }
}
