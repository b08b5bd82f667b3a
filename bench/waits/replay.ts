// Plays jobs through a scheduler in simulated time, so that the waits are the same on every machine.

import FlatQueue from "flatqueue";

/** Times are in seconds. */
export interface Job {
  submitted: number;
  /** What its owner expects it to take at most. */
  estimate: number;
  /** What it takes, which no scheduler may read. */
  run: number;
}

export interface Scheduler<Kind extends Job> {
  submit(job: Kind, now: number): void;
  end(job: Kind, now: number): void;
  /** The jobs that start now. */
  dispatch(now: number): Kind[];
}

export interface Waits {
  mean: number;
  /** The mean of the bounded slowdowns. */
  slowdown: number;
  longest: number;
}

/** A shorter job counts as this long, or a few very short ones would make up the mean slowdown. */
const SHORTEST_RUN = 10;

/** When each job starts. They must come in the order submitted. At equal times, submissions come before ends. */
export function startTimes<Kind extends Job>(jobs: readonly Kind[], scheduler: Scheduler<Kind>): Map<Kind, number> {
  const starts = new Map<Kind, number>();
  const running = new FlatQueue<Kind>();
  let arrived = 0;
  while (arrived < jobs.length || running.length > 0) {
    const nextArrival = jobs[arrived]?.submitted ?? Infinity;
    const now = Math.min(nextArrival, running.peekValue() ?? Infinity);
    if (now === nextArrival) scheduler.submit(jobs[arrived++] as Kind, now);
    else scheduler.end(running.pop() as Kind, now);
    for (const job of scheduler.dispatch(now)) {
      starts.set(job, now);
      running.push(job, now + job.run);
    }
  }
  if (starts.size < jobs.length) throw new Error(`${jobs.length - starts.size} jobs still wait on an empty pool`);
  return starts;
}

export function replay<Kind extends Job>(jobs: readonly Kind[], scheduler: Scheduler<Kind>): Waits {
  let totalWait = 0;
  let totalSlowdown = 0;
  let longest = 0;
  for (const [{ submitted, run }, start] of startTimes(jobs, scheduler)) {
    const wait = start - submitted;
    totalWait += wait;
    totalSlowdown += Math.max(1, (wait + run) / Math.max(run, SHORTEST_RUN));
    longest = Math.max(longest, wait);
  }
  return { mean: totalWait / jobs.length, slowdown: totalSlowdown / jobs.length, longest };
}
