import { AsyncQueue, Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom, expectRefusal } from "../engine/helpers.js";
import { cpu, idsIn, numbered, queueOn } from "./helpers.js";

describe("fair share", () => {
  const countOf = (ids, prefix) => ids.filter((id) => id.startsWith(prefix)).length;

  it("evens out dominant shares, as in the example of Ghodsi et al. (NSDI 2011)", () => {
    const started = queueOn([{ CPU: 9, memory: 18 }]).start(
      ...numbered("a", 9, { tenant: "a", resources: { CPU: 1, memory: 4 } }),
      ...numbered("b", 9, { tenant: "b", resources: { CPU: 3, memory: 1 } }),
    );
    expect([countOf(started, "a"), countOf(started, "b")]).toEqual([3, 2]);
  });

  it("follows weights", () => {
    const { start } = queueOn([400], { tenants: { b: { weight: 3 } } });
    const started = start(...["a", "b"].flatMap((tenant) => numbered(tenant, 400, cpu("", 1, { tenant }))));
    expect([countOf(started, "a"), countOf(started, "b")]).toEqual([100, 300]);
  });

  it("counts toward a quota what was placed before the queue came, or beside it", () => {
    const engine = new Engine();
    engine.addWorker(cpu("w", 10));
    engine.place(cpu("before", 1, { tenant: "__proto__" }));
    const queue = new Queue(engine, { tenants: { ["__proto__"]: { quota: { CPU: "3000m" } } } });
    engine.adopt(cpu("beside", 1, { tenant: "__proto__" }), "w");
    for (const task of numbered("t", 3, cpu("", 1, { tenant: "__proto__" }))) queue.submit(task);
    expect(idsIn(queue.dispatch().started)).toEqual(["t0"]);
    engine.release("before");
    expect(idsIn(queue.dispatch().started)).toEqual(["t1"]);
  });
});

describe("preemption", () => {
  const urgent = { priority: 5 };

  it("takes the lowest priority, and puts the victim back in its old position", () => {
    const { queue, start } = queueOn([2, 2], { preempt: true });
    start(cpu("middle", 2, { priority: 1 }), cpu("low", 2), cpu("later", 2));
    queue.submit(cpu("urgent", 2, urgent));
    expect(idsIn(queue.dispatch().evicted)).toEqual(["low"]);
    expect(queue.pending()).toEqual(["low", "later"]);
  });

  it("among equal priorities, spares a gang and then the older task", () => {
    const { engine, queue } = queueOn([4], { preempt: true });
    engine.placeAll([cpu("older", 1), cpu("newer", 1)]);
    engine.placeGroup(numbered("gang", 2, cpu("", 1)));
    queue.submit(cpu("urgent", 1, urgent));
    expect(idsIn(queue.dispatch().evicted)).toEqual(["newer"]);
  });

  it("evicts nothing if the task would still not fit", () => {
    const { queue, start } = queueOn([4], { preempt: true });
    start(cpu("peer", 2, urgent), cpu("low", 2));
    queue.submit(cpu("urgent", 3, urgent));
    expect(queue.dispatch()).toEqual({ started: [], evicted: [] });
  });

  it("evicts a gang whole, and reports but does not keep what it did not start", () => {
    const { engine, queue, start } = queueOn([2, 2], { preempt: true });
    engine.placeGroup(numbered("gang", 2, cpu("", 2)));
    queue.submit(cpu("urgent", 1, urgent));
    expect(idsIn(queue.dispatch().evicted)).toEqual(["gang0", "gang1"]);
    expect([start(), queue.pending()]).toEqual([[], []]);
  });

  it("spares a task when the eviction that a spread rule calls for opens another worker", () => {
    const { engine, queue, start } = queueOn([], { preempt: true });
    const spread = { group: "db", by: "zone", maxPerDomain: 1 };
    for (const id of ["full", "free"]) engine.addWorker(cpu(id, 2, { labels: { zone: "a" } }));
    start(cpu("old", 1, { spread }), cpu("bystander", 1));
    queue.submit(cpu("new", 2, { spread, ...urgent }));
    expect(queue.dispatch()).toMatchObject({ started: [{ worker: "free" }], evicted: [{ task: "old" }] });
  });

  it("files an evicted task as it was submitted, whatever has become of the caller's object", () => {
    const { engine, start } = queueOn([2], { preempt: true });
    const task = cpu("low", 2);
    start(task);
    task.resources.CPU = 100;
    start(cpu("urgent", 2, urgent));
    engine.release("urgent");
    expect(start()).toEqual(["low"]);
  });
});

describe("an id that waits", () => {
  it("is in use, and is not held", () => {
    const { engine, queue, start } = queueOn([1]);
    start(cpu("held", 1), cpu("waits", 1));
    for (const id of ["held", "waits"]) {
      const calls = [
        () => queue.submit({ id }),
        () => queue.submitGroup([{ id: "new" }, { id }]),
        () => engine.place({ id }),
        () => engine.placeAll([{ id }]),
        () => engine.adopt({ id }, "w0"),
      ];
      for (const call of calls) expectRefusal(engine, call, "duplicate-id", id);
    }
    expect([engine.release("waits"), engine.placement("waits"), engine.resize("waits", {})]).toEqual([
      false,
      undefined,
      null,
    ]);
    expect(queue.pending()).toEqual(["waits"]);
  });

  it("is free again once it, or another of its gang, is cancelled", () => {
    const { engine, queue } = queueOn([1]);
    queue.submitGroup(numbered("g", 3, cpu("", 1)));
    expect(["g1", "g1", "g0", "", "x".repeat(5000)].map((id) => queue.cancel(id))).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
    expect(engine.placeAll(numbered("g", 3, {}))).not.toContain(null);
    expect(queue.cancel("g0")).toBe(false);
  });
});

it("keeps the names that waiting tasks use while thousands of others come and go", () => {
  const { engine, start } = queueOn([]);
  start({ id: "t", tenant: "a", resources: { rare: 1 }, selector: { zone: "z" }, worker: "late" });
  for (let i = 0; i < 20_000; i++) engine.place({ resources: { [`name${i}`]: 1 } });
  engine.addWorker({ id: "late", resources: { rare: 1 }, labels: { zone: "z" } });
  expect(start()).toEqual(["t"]);
});

describe("mistakes", () => {
  it.each([
    [{ patience: -1 }, "patience"],
    [{ patience: 1.5 }, "patience"],
    [{ preempt: "yes" }, "preempt"],
    [{ quota: {} }, "quota"],
    [{ tenants: [] }, "tenants"],
    [{ tenants: { a: { weight: 0 } } }, "tenants.a.weight"],
    [{ tenants: { a: { quota: { CPU: -1 } } } }, "tenants.a.quota.CPU"],
    [{ tenants: { a: { limit: 1 } } }, "tenants.a.limit"],
    [null, "options"],
  ])("options %j are refused, and the engine can still have a queue", (options, field) => {
    const engine = new Engine();
    expectRefusal(engine, () => new Queue(engine, options), "invalid-input", `${field}:`);
    expect(new Queue(engine).pending()).toEqual([]);
  });

  it("an engine has one queue", () => {
    const { engine } = queueOn([]);
    for (const Kind of [Queue, AsyncQueue]) expectRefusal(engine, () => new Kind(engine), "invalid-input", "engine:");
    expect(errorFrom(() => new Queue({})).message).toContain("expected an Engine");
  });

  it.each([
    ["submit", [{}], "id"],
    ["submit", [cpu("a", -1)], "resources.CPU"],
    ["submit", [{ id: "a", priority: Number.NaN }], "priority"],
    ["submit", [{ id: "a", tenant: 3 }], "tenant"],
    ["submit", [{ id: "a", prefer: [{ selector: {}, weight: 0 }] }], "prefer[0].weight"],
    ["submit", [{ id: "a", prefer: [{}] }], "prefer[0].selector"],
    ["submit", [{ id: "a", spread: { by: "zone" } }], "spread.group"],
    ["submit", [{ id: "a", spread: [{ group: "g", maxSkew: 0 }] }], "spread[0].maxSkew"],
    ["submitGroup", [[{ id: "a" }, {}]], "tasks[1].id"],
    ["submitGroup", [[{ id: "a" }, { id: "b", priority: 1 }]], "tasks[1].priority"],
    ["submitGroup", [[{ id: "a" }, { id: "b", tenant: "t" }]], "tasks[1].tenant"],
    ["submitGroup", [[{ id: "a" }], "PACK"], "strategy"],
    ["submitGroup", [{ id: "a" }], "tasks"],
    ["cancel", [1], "id"],
  ])("%s(%j) is refused, and nothing waits", (method, args, field) => {
    const { engine, queue, start } = queueOn([1]);
    expectRefusal(engine, () => queue[method](...args), "invalid-input", `${field}:`);
    expect(start({ id: "a" })).toEqual(["a"]);
  });
});
