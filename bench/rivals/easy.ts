// EASY backfilling (Lifka, 1995). Jobs start in order. The first that does not fit gets a reservation, and a later job
// may pass it only if, by the estimates, that does not delay the reservation.

import type { ParallelJob } from "../waits/logs.js";
import type { Scheduler } from "../waits/replay.js";

interface Reservation {
  start: number;
  /** The processors that are free then, and that the first job does not need. */
  spare: number;
}

export class Easy implements Scheduler<ParallelJob> {
  readonly #waiting = new Set<ParallelJob>();
  readonly #expectedEnds = new Map<ParallelJob, number>();
  #free: number;

  constructor(processors: number) {
    this.#free = processors;
  }

  submit(job: ParallelJob): void {
    this.#waiting.add(job);
  }

  end(job: ParallelJob): void {
    this.#expectedEnds.delete(job);
    this.#free += job.width;
  }

  dispatch(now: number): ParallelJob[] {
    const started: ParallelJob[] = [];
    let reservation: Reservation | undefined;
    for (const job of this.#waiting) {
      if (job.width > this.#free) {
        reservation ??= this.#reserve(job);
        continue;
      }
      if (reservation && now + job.estimate > reservation.start) {
        if (job.width > reservation.spare) continue;
        reservation.spare -= job.width;
      }
      this.#start(job, now);
      started.push(job);
    }
    return started;
  }

  #start(job: ParallelJob, now: number): void {
    this.#waiting.delete(job);
    this.#expectedEnds.set(job, now + job.estimate);
    this.#free -= job.width;
  }

  #reserve({ width }: ParallelJob): Reservation {
    const reservation = { start: -Infinity, spare: this.#free - width };
    for (const [job, end] of [...this.#expectedEnds].sort((a, b) => a[1] - b[1])) {
      // Every job that ends at the reserved time adds to the spare processors.
      if (reservation.spare >= 0 && end > reservation.start) break;
      reservation.start = end;
      reservation.spare += job.width;
    }
    return reservation;
  }
}
