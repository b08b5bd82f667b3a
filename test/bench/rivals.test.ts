// A benchmark's ratio means something only if its rivals make the engine's picks, and it would notice if they did not.

import { describe, expect, it } from "vitest";
import { Batches } from "../../bench/batches.js";
import { Churn } from "../../bench/churn.js";
import { checkPicks } from "../../bench/race.js";
import { objectLoop } from "../../bench/rivals/object-loop.js";
import { typedScans } from "../../bench/rivals/typed-scan.js";
import { clusterWorkload, distinctWorkload } from "../../bench/workloads.js";
import { SCORES } from "../model/scores.js";

const WORKERS = 100;
const cluster = clusterWorkload(WORKERS, undefined);

describe.each([cluster, distinctWorkload(WORKERS)])("on the $name workload", (workload) => {
  it.each(Object.keys(SCORES))("the rivals pick as %s does", (policy) => {
    const churn = new Churn(workload, policy);
    const rivals = [...typedScans(churn), ...(policy === "best-fit" ? [objectLoop(churn)] : [])];
    for (const rival of rivals) rival.advance(2000);
    expect(() => checkPicks([churn.contender(), ...rivals])).not.toThrow();
  });
});

describe("the engine's contenders", () => {
  it("follow one script on one pool, with plain and prepared tasks in turn", () => {
    const churn = new Churn(cluster, "best-fit");
    const [scan] = typedScans(churn);
    const [plain, prepared] = [churn.contender(), churn.preparedContender()];
    for (const contender of [plain, prepared, plain, prepared]) contender.advance(500);
    scan.advance(2000);
    expect(plain.picks()).toEqual(scan.picks());
  });

  it("make the same picks with ids", () => {
    const [plain, named] = [false, true].map((hasIds) => new Churn(cluster, "best-fit", { hasIds }).contender());
    expect(() => checkPicks([plain, named])).not.toThrow();
  });

  it.each(["ofShapes", "ofAmounts"])("make the same batches %s as of objects, and lose no lease", (form) => {
    const [first, second] = [0, 1].map(() => new Churn(cluster, "best-fit"));
    expect(new Batches(first)[form]().picks()).toEqual(new Batches(second).ofObjects().picks());
    expect(first.engine.totals().tasks).toBe(first.leases.filter(Boolean).length);
  });
});

describe("the check of picks", () => {
  /** Picks by the number of the decision. */
  function contender(name, pickAt) {
    const picks = [];
    const advance = (decisions) => {
      for (let i = 0; i < decisions; i++) picks.push(pickAt(picks.length));
    };
    return { name, advance, picks: () => picks };
  }
  const steady = () => contender("steady", () => "a");

  it("refuses a rival of another policy", () => {
    const [scan] = typedScans(new Churn(cluster, "least-loaded"));
    expect(() => checkPicks([new Churn(cluster, "best-fit").contender(), scan])).toThrow(/picked/);
  });

  it("refuses one that goes wrong past where the first had got to", () => {
    const late = contender("late", (step) => (step === 2000 ? "b" : "a"));
    late.advance(2001);
    expect(() => checkPicks([steady(), late])).toThrow("late picked b, not a, at decision 2000");
  });

  it("does not pass for lack of picks", () => {
    const refusing = () => contender("refusing", () => null);
    expect(() => checkPicks([steady(), { ...steady(), picks: () => [] }])).toThrow(/shows 0 picks/);
    expect(() => checkPicks([refusing(), refusing()])).toThrow(/placed nothing/);
    expect(() => checkPicks([steady()])).toThrow(/no picks to compare/);
  });
});
