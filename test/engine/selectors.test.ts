import { describe, expect, it } from "vitest";
import { countPlaced, poolOf, takers } from "./helpers.js";

describe("a selector", () => {
  const engine = poolOf([
    { id: "a", labels: { zone: "east", cores: 8, ssd: true } },
    { id: "b", labels: { zone: "west", cores: "16", ssd: "false" } },
    { id: "c", labels: { zone: "East", cores: "many" } },
    { id: "d", labels: { zone: "", cores: "-2.5" } },
    { id: "e" },
  ]);

  it.each([
    [{}, "abcde"],
    [{ zone: "east" }, "a"],
    [{ zone: "" }, "d"],
    [{ zone: "north" }, ""],
    [{ rack: "east" }, ""],
    [{ cores: "8" }, "a"],
    [{ cores: 16 }, "b"],
    [{ cores: "8.0" }, ""],
    [{ ssd: "true" }, "a"],
    [{ ssd: false }, "b"],
    [{ zone: ["west", "east", "west"] }, "ab"],
    [{ zone: [] }, ""],
    [{ zone: { not: "east" } }, "bcde"],
    [{ zone: { not: ["east", "west"] } }, "cde"],
    [{ zone: { not: [] } }, "abcde"],
    [{ rack: { not: 1 } }, "abcde"],
    [{ ssd: { exists: true } }, "ab"],
    [{ ssd: { exists: false } }, "cde"],
    [{ rack: { exists: true } }, ""],
    [{ cores: { gt: 8 } }, "b"],
    [{ cores: { gte: 8 } }, "ab"],
    [{ cores: { lt: 8 } }, "d"],
    [{ cores: { lte: 8 } }, "ad"],
    [{ cores: { gt: -3, lt: 16 } }, "ad"],
    [{ cores: { lt: Infinity } }, "abd"],
    [{ zone: { gte: 0 } }, ""],
    [{ ssd: { gte: 0 } }, ""],
    [{ zone: { exists: true, not: "east" } }, "bcd"],
    [{ zone: "east", cores: 16 }, ""],
    [{ zone: "west", cores: 16, rack: undefined }, "b"],
    [[{ zone: "east" }, { cores: 16 }], "ab"],
    [[{ zone: "north" }, {}], "abcde"],
    [[], ""],
  ])("%j matches %j", (selector, ids) => {
    expect(takers(engine, { selector }).join("")).toBe(ids);
  });

  it.each(["0x10", "8 cores", "8Gi", " ", "Infinity", "1.2.3"])("does not compare %j as a number", (cores) => {
    const selector = [{ cores: { gte: 0 } }, { cores: { lt: 0 } }];
    expect(poolOf([{ id: "w", labels: { cores } }]).place({ selector })).toBeNull();
  });

  it("finds a label value that is unique to each worker", () => {
    const hosts = poolOf(Array.from({ length: 3000 }, (_, host) => ({ id: `w${host}`, labels: { host } })));
    expect(hosts.place({ selector: { host: 2718 } }).worker).toBe("w2718");
    expect(takers(hosts, { selector: { host: { gt: 2997 } } })).toEqual(["w2998", "w2999"]);
  });
});

describe("taints", () => {
  const engine = poolOf([
    { id: "a" },
    { id: "b", taints: ["gpu"] },
    { id: "c", taints: ["gpu", "team/ml"] },
    { id: "d", taints: ["team/web"] },
  ]);

  it.each([
    [undefined, "a"],
    [[], "a"],
    [["gpu"], "ab"],
    [["GPU", "gp", "team/"], "a"],
    [["team/ml"], "a"],
    [["team/ml", "gpu"], "abc"],
    [[{ prefix: "team/" }], "ad"],
    [[{ prefix: "team/" }, "gpu"], "abcd"],
    [[{ prefix: "gpu" }], "ab"],
    [[{ prefix: "gpus" }], "a"],
    [[{ prefix: "" }], "abcd"],
  ])("tolerating %j opens %j", (tolerations, ids) => {
    expect(takers(engine, { tolerations }).join("")).toBe(ids);
  });

  it("are not labels", () => {
    expect(takers(engine, { selector: { gpu: { exists: true } }, tolerations: [{ prefix: "" }] })).toEqual([]);
  });
});

describe("other rules", () => {
  it("a draining worker takes nothing", () => {
    expect(poolOf([{ id: "w", draining: true }]).place({ worker: "w", tolerations: [{ prefix: "" }] })).toBeNull();
  });

  it.each([0, 1, 3])("a worker of maxTasks %i takes that many", (maxTasks) => {
    expect(countPlaced(poolOf([{ id: "w", maxTasks }]), 9, {})).toBe(maxTasks);
  });

  it("a task that names a worker goes there or nowhere, and the other rules still hold", () => {
    const resources = { CPU: 1 };
    const engine = poolOf([
      { id: "a", resources },
      { id: "b", resources },
      { id: "c", resources, taints: ["x"] },
    ]);
    const placed = engine.placeAll(["b", "b", "c", "absent"].map((worker) => ({ worker, resources })));
    expect(placed.map((placement) => placement?.worker)).toEqual(["b", undefined, undefined, undefined]);
  });
});
