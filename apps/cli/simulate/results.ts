// A replay's figures, and which policy did best.

import type { Policy } from "taskfit";
import { type Refusal, refusalsOf } from "../../analysis/place/reasons.js";
import { withoutNoise } from "../../support/format.js";
import { type Interval, meanOver } from "./recorder.js";
import { replay } from "./replay.js";
import type { Trace } from "./trace.js";

const WARM_UP_TASKS = 10_000;
const WARM_UP_WORKERS = 2000;
/** Stranded shares are estimates. Two that are closer than this are a tie. */
const STRANDED_MARGIN = 0.002;
/** The usual bound, in seconds, that keeps the shortest tasks from swamping the slowdown. */
const MIN_RUN_TIME = 10;
const ROOM_IS_RESERVED = "the queue holds the room for an earlier task that never starts";

/** Each is a share of the pool's capacity. */
export interface ResourceFigures {
  name: string;
  used: number;
  peak: number;
  stranded: number;
}

export interface Summary {
  mean: number;
  median: number;
  p95: number;
  max: number;
}

/** Times are in seconds. */
export interface Result {
  policy: Policy;
  started: number;
  /** How many times a task was evicted. */
  evicted: number;
  length: number;
  /** Of the tasks that started. */
  wait: Summary;
  /** Of those that ended too: the time from arrival to end, over the duration. It is at least 1. */
  slowdown: Summary;
  tenants: Map<string, { started: number; neverStarted: number; wait: Summary }>;
  /** The waits at each whole percentile, from 0 to 100. */
  percentiles: number[];
  resources: ResourceFigures[];
  decisionsPerSecond: number;
  intervals: Interval[];
  /** By task, for those that never started. */
  refusals: (Refusal | undefined)[];
}

/** Without the NaNs. */
function sortedOf(values: Float64Array): Float64Array {
  return values.filter((value) => !Number.isNaN(value)).sort();
}

function percentileOf(sorted: Float64Array, percent: number): number {
  return sorted[Math.max(0, Math.ceil((sorted.length * percent) / 100) - 1)] ?? 0;
}

function summaryOf(sorted: Float64Array): Summary {
  const mean = sorted.reduce((sum, value) => sum + value, 0) / Math.max(1, sorted.length);
  return { mean, median: percentileOf(sorted, 50), p95: percentileOf(sorted, 95), max: percentileOf(sorted, 100) };
}

/** If no task ends, none is slowed: the one figure is 1. */
function slowdownsOf({ arrivals, tasks }: Trace, starts: Float64Array): Float64Array {
  const slowdowns = starts.map((start, index) => {
    const duration = tasks.durations[index] as number;
    const response = start - (arrivals[index] as number) + duration;
    return duration < Infinity ? Math.max(1, response / Math.max(duration, MIN_RUN_TIME)) : Number.NaN;
  });
  const sorted = sortedOf(slowdowns);
  return sorted.length > 0 ? sorted : Float64Array.of(1);
}

function tenantFigures({ tenants }: Trace, waits: Float64Array): Result["tenants"] {
  return new Map(
    tenants.map(([name, tasks]) => {
      const sorted = sortedOf(Float64Array.from(tasks, (index) => waits[index] as number));
      return [name, { started: sorted.length, neverStarted: tasks.length - sorted.length, wait: summaryOf(sorted) }];
    }),
  );
}

/** Without it, the first policy would be timed while its code is still being compiled. */
export function warmUp(trace: Trace): void {
  const workers = { ...trace.workers, specs: trace.workers.specs.slice(0, WARM_UP_WORKERS) };
  replay({ ...trace, workers, resources: [], order: trace.order.slice(0, WARM_UP_TASKS) }, "best-fit", () => undefined);
}

export function resultOf(trace: Trace, policy: Policy, onProgress: (share: number) => void): Result {
  const { engine, waits, starts, evicted, intervals, peaks, length, decisionSeconds } = replay(
    trace,
    policy,
    onProgress,
  );
  const sorted = sortedOf(waits);
  const started = sorted.length;
  const resources = trace.resources.map(({ name, capacity }, index) => ({
    name,
    used: withoutNoise(meanOver(intervals, ({ means }) => means[index] as number) / capacity),
    peak: withoutNoise((peaks[index] as number) / capacity),
    stranded: withoutNoise(meanOver(intervals, ({ sample }) => sample[index] as number) / capacity),
  }));
  const waiting = [...waits.keys()].filter((index) => Number.isNaN(waits[index]));
  const refusals = refusalsOf(engine, trace, waiting, { ifItFits: ROOM_IS_RESERVED });
  const decisionsPerSecond = decisionSeconds > 0 ? Math.round(started / decisionSeconds) : 0;
  return {
    policy,
    started,
    evicted,
    length,
    wait: summaryOf(sorted),
    slowdown: summaryOf(slowdownsOf(trace, starts)),
    tenants: tenantFigures(trace, waits),
    percentiles: Array.from({ length: 101 }, (_, percent) => percentileOf(sorted, percent)),
    resources,
    decisionsPerSecond,
    intervals,
    refusals,
  };
}

function meanStranded({ resources }: Result): number {
  return resources.reduce((sum, { stranded }) => sum + stranded / resources.length, 0);
}

/** The most important comes first. A lower measure is better. */
const CRITERIA: readonly (readonly [criterion: string, measure: (result: Result) => number, margin: number])[] = [
  ["the most tasks started", ({ started }) => -started, 0],
  ["the shortest mean wait", ({ wait }) => wait.mean, 1e-6],
  ["the least stranded capacity", meanStranded, STRANDED_MARGIN],
];

export interface Ranking {
  /** All of them, if nothing sets any apart. */
  best: Result[];
  /** Empty if there is nothing to compare. */
  sentence: string;
}

function describeTie(results: readonly Result[]): string {
  if (results.length === 1) return "";
  const noneWaited = results.every(({ wait, refusals }) => wait.max === 0 && !refusals.some(Boolean));
  return noneWaited ? "No task had to wait, under any policy." : "The policies did equally well.";
}

export function rankingOf(results: readonly Result[]): Ranking {
  let best = [...results];
  const decisive: string[] = [];
  for (const [criterion, measure, margin] of CRITERIA) {
    const least = Math.min(...best.map(measure));
    const ahead = best.filter((result) => measure(result) <= least + margin);
    if (ahead.length < best.length) decisive.push(criterion);
    best = ahead;
  }
  if (decisive.length === 0) return { best, sentence: describeTie(results) };
  const names = best.map(({ policy }) => policy).join(", ");
  return { best, sentence: `${names.replace(/, (?!.*,)/, " and ")} did best, with ${decisive.join(", then ")}.` };
}
