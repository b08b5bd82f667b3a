import { AsyncQueue, Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom, expectRefusal } from "../engine/helpers.js";
import { cpu, queueOn } from "./helpers.js";

describe.each([Queue, AsyncQueue])("$name", (Kind) => {
  it.each([
    [{ order: "longest" }, "order"],
    [{ order: null }, "order"],
    [{ clock: 5 }, "clock"],
    [{ handover: 1 }, "handover"],
    [{ defaultTenant: [] }, "defaultTenant"],
    [{ defaultTenant: { weight: 0 } }, "defaultTenant.weight"],
    [{ defaultTenant: { quota: { CPU: "many" } } }, "defaultTenant.quota.CPU"],
  ])("refuses the options %j, and the engine can still have a queue", (options, field) => {
    const engine = new Engine();
    expectRefusal(engine, () => new Kind(engine, options), "invalid-input", `${field}:`);
    expect(new Kind(engine).stats().tenants).toEqual({});
  });

  it.each([
    ["setTenant", ["a", { weight: 0 }], "weight"],
    ["setTenant", ["a", { weight: Number.NaN }], "weight"],
    ["setTenant", ["a", { quota: { CPU: 9, GPU: -1 } }], "quota.GPU"],
    ["setTenant", ["a", { limit: 1 }], "limit"],
    ["setTenant", ["a"], "options"],
    ["setTenant", [1, {}], "name"],
    ["setPriority", ["held", Number.NaN], "priority"],
    ["setPriority", ["waits", Infinity], "priority"],
    ["setPriority", ["waits", "1"], "priority"],
    ["setPriority", [null, 1], "leaseOrId"],
    ["status", [1], "id"],
  ])("refuses %s(%j), and nothing changes", (method, args, field) => {
    const { engine, queue } = queueOn([9], { clock: () => 0, tenants: { a: { quota: { CPU: 1 } } } }, Kind);
    engine.place(cpu("held", 1, { tenant: "a" }));
    queue[Kind === Queue ? "submit" : "acquire"](cpu("waits", 1, { tenant: "a" }));
    const look = () => [queue.status("waits"), queue.stats(), engine.task("held")];
    const before = look();
    expectRefusal(engine, () => queue[method](...args), "invalid-input", `${field}:`);
    expect(look()).toEqual(before);
  });
});

describe.each([
  ["duration", -1],
  ["duration", Number.NaN],
  ["duration", "5m"],
  ["duration", null],
  ["preempt", "never"],
])("a task whose %s is %s", (field, value) => {
  const task = { id: "wrong", [field]: value };

  it("is refused by a Queue and its engine, and so is its gang", () => {
    const { engine, queue } = queueOn([1]);
    expectRefusal(engine, () => queue.submit(task), "invalid-input", `${field}:`);
    expectRefusal(engine, () => engine.place(task), "invalid-input", `${field}:`);
    expect(errorFrom(() => queue.submitGroup([{ id: "right" }, task])).path).toEqual(["tasks", 1, field]);
    expect(queue.pending()).toEqual([]);
  });

  it("is rejected by an AsyncQueue", async () => {
    const { queue } = queueOn([1], {}, AsyncQueue);
    await expect(queue.acquire(task)).rejects.toMatchObject({ code: "invalid-input", path: [field] });
    expect(queue.stats()).toMatchObject({ waiting: 0, running: 0 });
  });
});
