import { Engine, planCapacity } from "taskfit";
import { describe, expect, it } from "vitest";
import { ZONES } from "./problems.js";
import { checkedOrderedPlan } from "./properties.js";

const zoned = (CPU) => ZONES.map((zone) => ({ id: zone, resources: { CPU }, labels: { zone } }));
const replicas = (count, spread, fields = {}) => Array(count).fill({ resources: { CPU: 1 }, spread, ...fields });
const BY_ZONE = { group: "web", by: "zone", maxSkew: 1 };
const BY_WORKER = { group: "web", maxSkew: 1 };
const loadsOf = ({ workers }) => workers.map(({ tasks }) => tasks.length).sort((a, b) => a - b);

describe("an ordered plan", () => {
  it.each([
    [30, [10, 10, 10]],
    [31, [10, 10, 11]],
    [32, [10, 11, 11]],
    [4, [1, 1, 2]],
  ])("spreads %i tasks over every zone on offer", (count, loads) => {
    expect(loadsOf(checkedOrderedPlan(replicas(count, BY_ZONE), zoned(16)))).toEqual(loads);
  });

  it("buys one worker where the skew allows that", () => {
    expect(checkedOrderedPlan(replicas(9, { ...BY_ZONE, maxSkew: 9 }), zoned(16)).cost).toBe(1);
  });

  it("levels the workers that it buys", () => {
    expect(loadsOf(checkedOrderedPlan(replicas(50, BY_WORKER), zoned(16)))).toEqual([12, 12, 13, 13]);
    expect(loadsOf(checkedOrderedPlan(replicas(60, [BY_ZONE, BY_WORKER]), zoned(16)))).toEqual(Array(6).fill(10));
  });

  it("gives tasks of one group that select different zones their own shares", () => {
    const tasks = [
      ...replicas(30, BY_ZONE, { selector: { zone: ["a", "b"] } }),
      ...replicas(3, BY_ZONE, { selector: { zone: "c" } }),
    ];
    expect(loadsOf(checkedOrderedPlan(tasks, zoned(16)))).toEqual([3, 15, 15]);
  });

  it("gives no share to tasks that no type takes, nor to a zone that cannot be bought", () => {
    const types = zoned(16).map((type) => ({ ...type, max: type.id === "c" ? 0 : 1 }));
    const tasks = [...replicas(4, BY_ZONE, { resources: { CPU: 99 } }), ...replicas(20, BY_ZONE)];
    expect(loadsOf(checkedOrderedPlan(tasks, types))).toEqual([10, 10]);
  });

  it("stops where a zone runs out", () => {
    const types = zoned(8).map((type) => ({ ...type, max: type.id === "c" ? 1 : Infinity }));
    expect(checkedOrderedPlan(replicas(60, BY_ZONE), types).order).toHaveLength(8 + 9 + 9);
  });

  it("takes prepared tasks, and the most rules that a task may have", () => {
    const rules = Array.from({ length: 16 }, (_, index) => ({ ...BY_ZONE, group: `g${index}` }));
    const prepared = new Engine().prepare(replicas(1, BY_ZONE)[0]);
    for (const tasks of [Array(30).fill(prepared), replicas(3, rules)])
      expect(planCapacity(tasks, zoned(16), { ordered: true })).toMatchObject({ cost: 3, unplaceable: [] });
  });

  it("is the plain plan with an order, if no task has a maxSkew", () => {
    const plain = planCapacity(replicas(20), zoned(16));
    const order = plain.workers.flatMap(({ tasks }) => tasks);
    expect(plain).not.toHaveProperty("order");
    expect(planCapacity(replicas(20), zoned(16), { ordered: true })).toEqual({ ...plain, order });
  });
});

it("plans with fewer decimals", () => {
  const tasks = replicas(6, BY_ZONE, { resources: { CPU: 1e15 } });
  expect(() => planCapacity(tasks, zoned(2e15))).toThrow(/^types\[0\]\.resources\.CPU/);
  expect(planCapacity(tasks, zoned(2e15), { ordered: true, decimals: { CPU: 0 } }).cost).toBe(3);
});

it.each([
  [null, "options"],
  [{ ordered: "yes" }, "ordered"],
  [{ policy: "best-fit" }, "policy"],
  [{ decimals: { CPU: 9 } }, "decimals.CPU"],
  [{ module: 1 }, "module"],
])("refuses the options %o", (options, field) => {
  expect(() => planCapacity([], [], options)).toThrow(new RegExp(`^${field}: `));
});
