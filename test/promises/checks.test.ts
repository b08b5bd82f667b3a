// The comparisons with earlier code must pass what is allowed, and catch the rest.

import { EventEmitter } from "node:events";
import { Worker } from "bullmq";
import { describe, expect, test } from "vitest";
import { type Comparison, compareRows, hasOtherPicks } from "../../bench/against/compare.js";
import { costOf, type Figure, rateOf } from "../../bench/figure.js";
import { mergeRuns } from "../../bench/merge-runs.js";
import { findDifference } from "./compare.js";
import { describeExport } from "./names.js";

describe("a recorded answer", () => {
  const recorded = [{ lease: 1, worker: "a", free: { CPU: 1 } }];

  test("may gain a field", () => {
    expect(findDifference(recorded, [{ ...recorded[0], since: 7 }])).toBeUndefined();
  });

  test.each([
    [[{ ...recorded[0], lease: "1" }], 'answer.0.lease was 1, and is "1"'],
    [[{ lease: 1, free: { CPU: 1 } }], 'answer.0.worker was "a", and is absent'],
    [[{ ...recorded[0], task: "t" }], 'answer.0.task was absent, and is "t"'],
    [[{ ...recorded[0], free: { CPU: 1, GPU: 0 } }], "answer.0.free.GPU was absent, and is 0"],
    [[...recorded, null], "answer.1 was absent, and is null"],
  ])("may not become %j", (actual, difference) => {
    expect(findDifference(recorded, actual)).toBe(difference);
  });
});

test.each([EventEmitter, Worker])("of a class that extends $name, only its own members are listed", (Base) => {
  class Ours extends Base {
    inherited() {}
    override emit() {}
  }
  class Host extends Ours {
    static open() {}
  }
  expect(describeExport("Host", Host)).toEqual([
    "class Host, whose name is Host",
    `class Host extends ${Base.name}`,
    "Host.open()",
    "Host#inherited()",
  ]);
});

describe("a benchmark against an earlier commit", () => {
  function compare(today: Figure, earlier: Figure): Comparison {
    return compareRows([{ figure: today }], [{ figure: earlier }])[0] as Comparison;
  }

  test("gives the median of the rounds' ratios, above 1 where today is better", () => {
    expect(compare(costOf([1, 10, 5]), costOf([2, 20, 1])).gain).toBe(2);
    expect(compare(rateOf([1, 10, 5]), rateOf([2, 20, 1])).gain).toBe(0.5);
  });

  test("sets a call that the earlier commit lacks against the one that it names", () => {
    const today = { workers: 16, plain: costOf([4]), bulk: { ...costOf([2]), versus: "plain" } };
    const earlier = { workers: 16, plain: costOf([8]), bulk: costOf([]) };
    expect(compareRows([today], [earlier]).map(({ figure, gain }) => [figure, gain])).toEqual([
      ["16 / plain", 2],
      ["16 / bulk", null],
      ["16 / bulk, against plain", 4],
    ]);
  });

  test("compares the picks that both have made", () => {
    const picking = (...picks: (string | null)[]): Figure => ({ ...costOf([1]), picks });
    expect(hasOtherPicks(compare(picking("a", null, "b"), picking("a", null)))).toBe(false);
    expect(hasOtherPicks(compare(picking("a", null), picking("a", "b", "c")))).toBe(true);
  });

  test("pools the rounds of several runs", () => {
    const runs = [3, 1, 2].map((time) => [{ name: "row", rival: time, figure: rateOf([time]) }]);
    expect(mergeRuns(runs)).toEqual([{ name: "row", rival: 2, figure: rateOf([3, 1, 2]) }]);
  });
});
