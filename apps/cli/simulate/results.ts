// A replay's figures, and which policy did best.

import type { Policy } from "taskfit";
import { type Refusal, refusalsOf } from "../reasons.js";
import { type Interval, meanOver } from "./recorder.js";
import { replay } from "./replay.js";
import type { Trace } from "./trace.js";

const WARM_UP_TASKS = 10_000;
const WARM_UP_WORKERS = 2000;
/** Stranded shares are estimates. Two that are closer than this are a tie. */
const STRANDED_MARGIN = 0.002;
const ROOM_IS_RESERVED = "the queue holds the room for an earlier task that never starts";

/** Each is a share of the pool's capacity. */
export interface ResourceFigures {
  name: string;
  used: number;
  peak: number;
  stranded: number;
}

/** Times are in seconds. */
export interface Result {
  policy: Policy;
  started: number;
  length: number;
  /** Of the tasks that started. */
  wait: { mean: number; median: number; p95: number; max: number };
  /** The waits at each whole percentile, from 0 to 100. */
  percentiles: number[];
  resources: ResourceFigures[];
  decisionsPerSecond: number;
  intervals: Interval[];
  /** By task, for those that never started. */
  refusals: (Refusal | undefined)[];
}

function waitFigures(waits: Float64Array): Pick<Result, "started" | "wait" | "percentiles"> {
  const sorted = waits.filter((wait) => !Number.isNaN(wait)).sort();
  const at = (percent: number): number => sorted[Math.max(0, Math.ceil((sorted.length * percent) / 100) - 1)] ?? 0;
  const mean = sorted.reduce((sum, wait) => sum + wait, 0) / Math.max(1, sorted.length);
  return {
    started: sorted.length,
    wait: { mean, median: at(50), p95: at(95), max: at(100) },
    percentiles: Array.from({ length: 101 }, (_, percent) => at(percent)),
  };
}

/** Without it, the first policy would be timed while its code is still being compiled. */
export function warmUp(trace: Trace): void {
  const workers = { ...trace.workers, specs: trace.workers.specs.slice(0, WARM_UP_WORKERS) };
  replay({ ...trace, workers, resources: [], order: trace.order.slice(0, WARM_UP_TASKS) }, "best-fit", () => undefined);
}

export function resultOf(trace: Trace, policy: Policy, onProgress: (share: number) => void): Result {
  const { engine, waits, intervals, peaks, length, decisionSeconds } = replay(trace, policy, onProgress);
  const figures = waitFigures(waits);
  const resources = trace.resources.map(({ name, capacity }, index) => ({
    name,
    used: meanOver(intervals, ({ means }) => means[index] as number) / capacity,
    peak: (peaks[index] as number) / capacity,
    stranded: meanOver(intervals, ({ sample }) => sample[index] as number) / capacity,
  }));
  const waiting = [...waits.keys()].filter((index) => Number.isNaN(waits[index]));
  const refusals = refusalsOf(engine, trace, waiting, { ifItFits: ROOM_IS_RESERVED });
  const decisionsPerSecond = decisionSeconds > 0 ? Math.round(figures.started / decisionSeconds) : 0;
  return { policy, length, ...figures, resources, decisionsPerSecond, intervals, refusals };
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
