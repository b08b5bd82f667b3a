// Records time series over simulated time, in a bounded number of equal intervals.

export interface Interval {
  /** Each level's exact mean over the interval. */
  means: number[];
  /** What `read` returned at the start of the interval. */
  sample: number[];
  /** The last interval may be shorter than the rest. */
  length: number;
}

function merge(first: Interval, second: Interval): Interval {
  const means = first.means.map((mean, index) => (mean + (second.means[index] as number)) / 2);
  return { means, sample: first.sample, length: first.length + second.length };
}

export class Recorder {
  #intervals: Interval[] = [];
  #step: number;
  #now = 0;
  #sample: number[] | undefined;
  readonly #levels: readonly number[];
  readonly #read: () => number[];
  readonly #most: number;

  /**
   * `levels` are values that the caller keeps up to date at every event. `read` is too slow for that, so it is sampled
   * once an interval. If the run outlasts twice `count` intervals, they are merged in pairs.
   */
  constructor(levels: readonly number[], read: () => number[], expectedLength: number, count: number) {
    this.#levels = levels;
    this.#read = read;
    this.#step = expectedLength / count;
    this.#most = 2 * count;
  }

  /** Nothing has changed between the last call and `time`, which counts from 0. */
  advanceTo(time: number): void {
    this.#sample = undefined;
    while (this.#now < time) {
      if (this.#now >= this.#intervals.length * this.#step) this.#open();
      const until = Math.min(time, this.#intervals.length * this.#step);
      const interval = this.#intervals.at(-1) as Interval;
      interval.length += until - this.#now;
      const part = (until - this.#now) / interval.length;
      for (const [index, mean] of interval.means.entries())
        interval.means[index] = mean + ((this.#levels[index] as number) - mean) * part;
      this.#now = until;
    }
  }

  /** If no time has passed, one interval of no length has the levels as they are. */
  finish(): Interval[] {
    if (this.#intervals.length === 0) this.#open();
    return this.#intervals;
  }

  #open(): void {
    const old = this.#intervals;
    if (old.length === this.#most) {
      this.#intervals = old.flatMap((first, index) => (index % 2 ? [] : merge(first, old[index + 1] as Interval)));
      this.#step *= 2;
    }
    this.#sample ??= this.#read();
    this.#intervals.push({ means: [...this.#levels], sample: this.#sample, length: 0 });
  }
}

export function meanOver(intervals: readonly Interval[], pick: (interval: Interval) => number): number {
  const length = intervals.reduce((sum, interval) => sum + interval.length, 0);
  return intervals.reduce((sum, interval) => sum + pick(interval) * (length > 0 ? interval.length / length : 1), 0);
}
