// The queue's waits are given as ratios to EASY's, so the rival is checked on schedules small enough to work out.

import { describe, expect, it } from "vitest";
import { Easy } from "../../bench/rivals/easy.js";
import { type ParallelJob, parseLog } from "../../bench/waits/logs.js";
import { replay, startTimes } from "../../bench/waits/replay.js";

const PROCESSORS = 10;

function job(submitted: number, width: number, estimate: number, run = estimate): ParallelJob {
  return { submitted, width, estimate, run };
}

function startsOf(...jobs: ParallelJob[]): (number | undefined)[] {
  const starts = startTimes(jobs, new Easy(PROCESSORS));
  return jobs.map((each) => starts.get(each));
}

describe("EASY backfilling", () => {
  it("lets a job pass only if its estimate ends by the reservation", () => {
    expect(startsOf(job(0, 6, 100), job(1, 10, 50), job(2, 4, 99, 5), job(3, 4, 97))).toEqual([0, 100, 150, 3]);
  });

  it("gives the spare processors to long jobs, once", () => {
    expect(startsOf(job(0, 6, 100), job(1, 8, 50), job(2, 2, 500), job(3, 2, 500))).toEqual([0, 100, 2, 150]);
  });

  it("counts as spare every job that ends at the reserved time", () => {
    expect(startsOf(job(0, 4, 100), job(0, 4, 100), job(1, 6, 50), job(2, 2, 500))).toEqual([0, 0, 100, 2]);
  });

  it("reserves for the first job alone", () => {
    expect(startsOf(job(0, 6, 100), job(1, 8, 50), job(2, 10, 50), job(3, 2, 500))).toEqual([0, 100, 503, 3]);
  });

  it("starts the first job early when another ends early, and bounds its slowdown", () => {
    const waits = replay([job(0, 10, 100, 40), job(0, 10, 5)], new Easy(PROCESSORS));
    expect(waits).toEqual({ mean: 20, slowdown: (1 + 45 / 10) / 2, longest: 40 });
  });
});

it("a log's jobs are cut at their estimates, and dropped if they cannot run", () => {
  const lines = [
    "; MaxProcs: 10",
    "1 0 0 90 4 -1 -1 -1 60",
    "2 5 0 30 4 -1 -1 2 60",
    "3 6 0 30 11 -1 -1 2 60",
    "4 7 0 30 4 -1 -1 4 -1",
    "5 -1 0 30 4 -1 -1 4 60",
  ];
  expect(parseLog("small", lines.join("\n")).jobs).toEqual([job(0, 4, 60), job(5, 2, 60, 30)]);
});
