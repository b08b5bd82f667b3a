// Faults in groups and queues that users of other schedulers reported, each with the report that it comes from.
// That of a large task among small ones is in starvation.test.ts.

import { describe, expect, it } from "vitest";
import { copies, poolOf } from "../engine/helpers.js";
import { STRATEGIES } from "../model/groups.js";
import { cpu, numbered, queueOn } from "./helpers.js";

const workersOf = (placements) => placements?.map(({ worker }) => worker);

describe("groups", () => {
  it.each(["pack", "spread"])("%s fits 3, 2 and 2 on 4 and 3 in any order (ray-project/ray#18309)", (strategy) => {
    for (const sizes of [
      [3, 2, 2],
      [2, 3, 2],
      [2, 2, 3],
    ]) {
      const tasks = sizes.map((CPU) => ({ resources: { CPU } }));
      const placements = queueOn([4, 3]).engine.placeGroup(tasks, strategy);
      expect(workersOf(placements)).toEqual(sizes.map((size) => (size === 3 ? "w1" : "w0")));
    }
  });

  it("strict-spread leaves the one large worker to the member that needs it", () => {
    const { engine } = queueOn([
      { CPU: 8, GPU: 2 },
      { CPU: 2, GPU: 1 },
    ]);
    const tasks = [{ resources: { GPU: 1 } }, { resources: { CPU: 8 } }];
    expect(workersOf(engine.placeGroup(tasks, "strict-spread"))).toEqual(["w1", "w0"]);
  });

  it.each(STRATEGIES)("%s heeds each member's selector (ray-project/ray#55590)", (strategy) => {
    const slice = { labels: { slice: "x" } };
    const engine = poolOf([cpu("large", 64), cpu("a", 1, slice), cpu("b", 1, slice)]);
    const placements = engine.placeGroup(copies(2, { resources: { CPU: 1 }, selector: { slice: "x" } }), strategy);
    expect(workersOf(placements)?.sort()).toEqual(strategy === "strict-pack" ? undefined : ["a", "b"]);
  });

  it.each([0, 16])("a gang that cannot start holds nothing, at patience %d (ray-project/ray#39691)", (patience) => {
    const { engine, queue, start } = queueOn([1, 1], { patience });
    queue.submitGroup(numbered("three", 3, cpu("", 1)), "strict-spread");
    queue.submitGroup(numbered("two", 2, cpu("", 1)), "strict-spread");
    expect(start()).toEqual(["two0", "two1"]);
    expect(engine.placements()).toHaveLength(2);
    expect(queue.pending()).toEqual(["three0", "three1", "three2"]);
  });
});

describe("queues", () => {
  it("equal tasks start in the order submitted (ray-project/ray#21797)", () => {
    const { engine, start } = queueOn([{ GPU: { devices: 1 } }]);
    expect(start(...numbered("t", 3, { resources: { GPU: 1 } }))).toEqual(["t0"]);
    engine.release("t0");
    expect(start()).toEqual(["t1"]);
    engine.release("t1");
    expect(start()).toEqual(["t2"]);
  });

  it("a task that cannot be placed holds up nobody (seen in Piscina 5.4.0)", () => {
    const { start } = queueOn([100]);
    expect(start(cpu("huge", 101), ...numbered("t", 100, cpu("", 1)))).toHaveLength(100);
  });

  it("a licence count may rise and fall (ray-project/ray#25850, dask/distributed#6575)", () => {
    const { engine, start } = queueOn([{ licence: 1 }]);
    expect(start(...numbered("t", 3, { resources: { licence: 1 } }))).toEqual(["t0"]);
    engine.updateWorker("w0", { resources: { licence: 2 } });
    expect(start()).toEqual(["t1"]);
    engine.updateWorker("w0", { resources: { licence: 1 } });
    expect(engine.placements()).toHaveLength(2);
    engine.release("t0");
    expect(start()).toEqual([]);
    engine.release("t1");
    expect(start()).toEqual(["t2"]);
  });
});
