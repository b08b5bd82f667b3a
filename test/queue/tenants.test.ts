import { AsyncQueue } from "taskfit";
import { describe, expect, it } from "vitest";
import { cpu, dispatchWith, drain, numbered, queueOn } from "./helpers.js";

const backlogOf = (tenant, count) => numbered(tenant, count, cpu("", 1, { tenant }));
const tenantsOf = (ids) => ids.map((id) => id[0]).join("");

describe("equal shares", () => {
  it("take turns on a single slot, however early one tenant came", () => {
    const pool = queueOn([1]);
    pool.start(...backlogOf("a", 5));
    pool.start(...backlogOf("b", 2), ...backlogOf("c", 2));
    expect(tenantsOf(drain(pool))).toBe("bcabcaaa");
  });

  it("remember the turn of a tenant that submits one task at a time", () => {
    const { engine, start } = queueOn([1]);
    start(cpu("a0", 1, { tenant: "a" }));
    engine.release("a0");
    expect(start(cpu("a1", 1, { tenant: "a" }), ...backlogOf("b", 1))).toEqual(["b0"]);
  });
});

it("a draining worker's free room is no part of what shares are measured against", () => {
  const { engine, queue, start } = queueOn([{ CPU: 4, GPU: 4 }, { GPU: 96 }]);
  engine.adopt({ tenant: "g", resources: { GPU: 2 } }, "w0");
  engine.adopt({ tenant: "c", resources: { CPU: 1 } }, "w0");
  expect(queue.stats().tenants.g.share).toBe(0.02);
  engine.updateWorker("w1", { draining: true });
  expect(queue.stats().tenants.g.share).toBe(0.5);
  expect(start(cpu("g", 3, { tenant: "g" }), cpu("c", 3, { tenant: "c" }))).toEqual(["c"]);
});

describe("defaultTenant", () => {
  it("gives each unlisted tenant a quota of its own, and a listed one none of it", () => {
    const { start } = queueOn([99], { defaultTenant: { quota: { CPU: 2 } }, tenants: { c: {} } });
    const started = start(...["a", "b", "c"].flatMap((tenant) => backlogOf(tenant, 4)));
    expect(tenantsOf(started.sort())).toBe("aabbcccc");
  });

  it("gives them its weight", () => {
    const { start } = queueOn([8], { defaultTenant: { weight: 3 }, tenants: { a: { weight: 1 } } });
    expect(tenantsOf(start(...backlogOf("a", 8), ...backlogOf("b", 8)).sort())).toBe("aabbbbbb");
  });
});

describe("setTenant", () => {
  it("lets waiting tasks use a larger quota", () => {
    const { queue, start } = queueOn([9], { tenants: { a: { quota: { CPU: 1 } } } });
    start(...backlogOf("a", 4));
    queue.setTenant("a", { quota: { CPU: 3 } });
    expect(start()).toEqual(["a1", "a2"]);
  });

  it("evicts nothing for a smaller quota, and starts nothing until the tenant is under it", () => {
    const { engine, queue, start } = queueOn([9], { preempt: true });
    start(...backlogOf("a", 2));
    queue.setTenant("a", { quota: { CPU: 1 } });
    expect(dispatchWith(queue, cpu("next", 1, { tenant: "a" }))).toEqual({ started: [], evicted: [] });
    engine.release("a0");
    expect(start()).toEqual([]);
    engine.release("a1");
    expect(start()).toEqual(["next"]);
  });

  it("replaces the terms whole, the default ones too", () => {
    const { queue, start } = queueOn([9], { defaultTenant: { quota: { CPU: 1 } } });
    expect(start(cpu("large", 2))).toEqual([]);
    queue.setTenant("", { weight: 2 });
    expect(start()).toEqual(["large"]);
  });

  it("changes the order of tasks that already wait", () => {
    const { queue, start } = queueOn([8]);
    for (const task of [...backlogOf("a", 8), ...backlogOf("b", 8)]) queue.submit(task);
    queue.setTenant("b", { weight: 3 });
    expect(tenantsOf(start().sort())).toBe("aabbbbbb");
  });

  it("makes an AsyncQueue dispatch", async () => {
    const { queue } = queueOn([2], { defaultTenant: { quota: { CPU: 1 } } }, AsyncQueue);
    const granted = queue.acquire(cpu("large", 2));
    await new Promise(setImmediate);
    queue.setTenant("", {});
    expect((await granted).task).toBe("large");
  });
});
