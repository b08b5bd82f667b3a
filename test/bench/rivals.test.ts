// A benchmark's ratio means something only if its rivals make the engine's picks, and it would notice if they did not.

import { describe, expect, it } from "vitest";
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
