import { POLICIES } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { callModel } from "../model/follow.js";
import { pools, some } from "../simulator/groups.js";
import { checkInvariants } from "../support/debug-core.js";
import { copies, poolOf } from "./helpers.js";

const PRICES = { none: undefined, text: "free", dear: 10, cheap: "9.5", paid: -1 };
const priced = () =>
  poolOf(Object.entries(PRICES).map(([id, price]) => ({ id, resources: { CPU: 2 }, labels: { id, price } })));
const TASK = { resources: { CPU: 1 }, minimize: "price" };
const workersOf = (listed) => listed.map(({ worker }) => worker);

describe("minimize", () => {
  it("puts the lowest value first, and workers that have no number last", () => {
    expect(workersOf(priced().candidates(TASK))).toEqual(["paid", "cheap", "dear", "none", "text"]);
  });

  it("ranks after preferences", () => {
    expect(priced().place({ ...TASK, prefer: [{ selector: { id: ["dear", "none"] } }] }).worker).toBe("dear");
  });

  it("guides groups and optimized batches", () => {
    expect(workersOf(priced().placeGroup(copies(2, TASK), "strict-pack"))).toEqual(["paid", "paid"]);
    expect(workersOf(priced().placeAll(copies(3, TASK), { optimize: true }))).toEqual(["paid", "paid", "cheap"]);
  });

  // There are more keys than the index has columns for, and values change under those that it has.
  it.each(POLICIES)("is a full scan's answer under %s", (policy) => {
    const random = new Random(1);
    const varieties = [1, 3, 10, 100, 1e4, 1e6];
    const labels = () =>
      Object.fromEntries(varieties.filter(() => random.chance(0.9)).map((n) => [`k${n}`, random.between(-1, n) / 4]));
    const workers = some(300, (i) => ({ id: `w${i}`, resources: { CPU: random.between(2, 9) }, labels: labels() }));
    const [engine, model] = pools(workers, policy);
    const both = (method, ...args) => {
      const answer = engine[method](...args);
      expect(answer).toEqual(callModel(model, method, args, answer));
    };
    for (let step = 1; step <= 400; step++) {
      const prefer = random.chance(0.2) ? [{ selector: { k3: { gt: 0.25 } } }] : undefined;
      both("place", { resources: { CPU: random.between(1, 5) }, minimize: `k${random.pick(varieties)}`, prefer });
      both("release", random.between(1, 2 * step));
      both("updateWorker", random.pick(workers).id, { labels: labels() });
    }
    checkInvariants(engine);
  });
});
