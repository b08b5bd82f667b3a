import { AsyncQueue, Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { expectRefusal, oneWorker } from "./helpers.js";

const RESOURCES = { CPU: 8, memory: "4Gi", net: Infinity, GPU: { devices: 4, size: 16 }, ["__proto__"]: 2, slots: 9 };
const newEngine = () => oneWorker(RESOURCES, { decimals: { slots: 0 } });

/** It must hold in a restored engine too. */
function expectTask(engine, leaseOrId, task) {
  for (const one of [engine, Engine.restore(engine.snapshot())]) expect(one.task(leaseOrId)).toEqual(task);
}

describe.each([
  ["without a queue", () => {}],
  ["with a queue", (engine) => new Queue(engine)],
])("%s, task()", (_, attachQueue) => {
  function pool() {
    const engine = newEngine();
    attachQueue(engine);
    return engine;
  }

  it("finds a task by its lease or its id, until it is released", () => {
    const engine = pool();
    const task = { resources: { CPU: 1 }, priority: -2.5, tenant: "__proto__" };
    const { lease } = engine.place({ ...task, id: "t" });
    for (const known of [lease, "t"]) expectTask(engine, known, task);
    for (const unknown of [lease + 1, String(lease), 0, ""]) expectTask(engine, unknown, undefined);
    engine.release(lease);
    for (const gone of [lease, "t"]) expectTask(engine, gone, undefined);
  });

  it.each([
    ["nothing", undefined, {}],
    ["quantities as numbers", { CPU: "500m", memory: "1Ki" }, { CPU: 0.5, memory: 1024 }],
    ["no amount of 0", { CPU: 0, GPU: { devices: 0 } }, {}],
    [
      "amounts as they were rounded",
      { CPU: 1 / 7, slots: 2.9, memory: 1e-9 },
      { CPU: 0.14285, slots: 2, memory: 1e-5 },
    ],
    ["what it took of an infinite capacity", { net: 7 }, { net: 7 }],
    ["whole devices at their size", { GPU: { devices: 3 } }, { GPU: 48 }],
    ["shares of devices summed", { GPU: { devices: 3, size: 0.1 } }, { GPU: 0.3 }],
    ["__proto__ as a name", { ["__proto__"]: 1 }, { ["__proto__"]: 1 }],
  ])("gives %s", (_what, asked, resources) => {
    const engine = pool();
    expectTask(engine, engine.place({ resources: asked }).lease, { resources, priority: 0, tenant: "" });
  });

  it("gives an adopted task's debts, and keeps what its worker no longer has", () => {
    const engine = pool();
    engine.adopt({ id: "t", resources: { CPU: 20, owed: { devices: 2, size: 8 } }, tenant: "a" }, "w");
    engine.updateWorker("w", { resources: {} });
    expectTask(engine, "t", { resources: { CPU: 20, owed: 16 }, priority: 0, tenant: "a" });
    engine.removeWorker("w");
    expectTask(engine, "t", undefined);
  });

  it("follows a resize of one placement of a prepared task", () => {
    const engine = pool();
    const task = { resources: { CPU: 1 }, priority: 3, tenant: "a" };
    const [resized, other] = engine.placeAll(Array(2).fill(engine.prepare(task)));
    engine.resize(resized.lease, { GPU: 4 });
    expectTask(engine, resized.lease, { ...task, resources: { GPU: 4 } });
    expectTask(engine, other.lease, task);
  });

  it("gives a gang's members their own resources and tenants, and the highest of their priorities", () => {
    const engine = pool();
    engine.placeGroup([
      { id: "low", resources: { CPU: 1 }, priority: -1, tenant: "a" },
      { id: "high", resources: { CPU: 2 }, priority: 5 },
    ]);
    expectTask(engine, "low", { resources: { CPU: 1 }, priority: 5, tenant: "a" });
    expectTask(engine, "high", { resources: { CPU: 2 }, priority: 5, tenant: "" });
  });
});

it("knows a queue's task only while it is held", () => {
  const engine = newEngine();
  const queue = new Queue(engine, { preempt: true });
  const task = (priority) => ({ resources: { CPU: 8 }, priority, tenant: "a" });
  queue.submit({ ...task(1), id: "low" });
  expect(engine.task("low")).toBeUndefined();
  queue.dispatch();
  expectTask(engine, "low", task(1));
  queue.submit({ ...task(2), id: "high" });
  queue.dispatch();
  expect([engine.task("low"), engine.task("high")]).toEqual([undefined, task(2)]);
});

it("knows a grant's task", async () => {
  const engine = newEngine();
  const task = { resources: { CPU: 2 }, priority: 1, tenant: "a" };
  const grant = await new AsyncQueue(engine).acquire(task);
  expectTask(engine, grant.lease, task);
});

it("returns a copy", () => {
  const engine = newEngine();
  engine.place({ id: "t", resources: { CPU: 1 } });
  engine.task("t").resources.CPU = 5;
  expect(engine.task("t").resources).toEqual({ CPU: 1 });
});

it.each([undefined, null, { lease: 1 }])("refuses %o", (leaseOrId) => {
  const engine = newEngine();
  expectRefusal(engine, () => engine.task(leaseOrId), "invalid-input", "leaseOrId: ");
});
