import { Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { oneWorker, poolOf } from "./helpers.js";

const sized = (...resources) => resources.map((has, index) => ({ id: `w${index}`, resources: has }));

it("are nothing for a new engine", () => {
  expect(new Engine().totals()).toEqual({ workers: 0, tasks: 0, capacity: {}, free: {} });
});

describe.each([
  ["without a queue", () => {}],
  ["with a queue", (engine) => new Queue(engine)],
])("%s, totals", (_, attachQueue) => {
  function pool(workers, options) {
    const engine = poolOf(workers, options);
    attachQueue(engine);
    return engine;
  }

  /** They must hold in a restored engine too. */
  function expectSums(engine, capacity, free) {
    const totals = engine.totals();
    expect([totals.capacity, totals.free]).toEqual([capacity, free]);
    expect(Engine.restore(engine.snapshot()).totals()).toEqual(totals);
  }

  it("count every worker and task, draining or not", () => {
    const engine = pool([...sized({ CPU: 4 }, { CPU: 8, disk: 2 }), { id: "bare" }]);
    engine.place({ resources: { CPU: 1.5 } });
    engine.placeGroup([{ resources: { disk: 1 } }, {}]);
    engine.updateWorker("w1", { draining: true });
    expect(engine.totals()).toMatchObject({ workers: 3, tasks: 3 });
    expectSums(engine, { CPU: 12, disk: 2 }, { CPU: 10.5, disk: 1 });
    engine.removeWorker("w1");
    expect(engine.totals()).toMatchObject({ workers: 2, tasks: engine.placements().length });
  });

  it("follow a task as it is resized and released", () => {
    const engine = pool(sized({ CPU: 4, disk: 4 }));
    engine.place({ id: "t", resources: { CPU: 1 } });
    engine.resize("t", { disk: 3 });
    expectSums(engine, { CPU: 4, disk: 4 }, { CPU: 4, disk: 1 });
    engine.release("t");
    expectSums(engine, { CPU: 4, disk: 4 }, { CPU: 4, disk: 4 });
  });

  it("sum devices at their size, with plain amounts of the same name", () => {
    const engine = pool(sized({ GPU: { devices: 2, size: 16 } }, { GPU: { devices: 3 } }, { GPU: 5 }));
    engine.place({ resources: { GPU: { devices: 1 } }, worker: "w0" });
    engine.place({ resources: { GPU: 0.25 }, worker: "w1" });
    expectSums(engine, { GPU: 40 }, { GPU: 23.75 });
  });

  it("are infinite while any worker's capacity is, and finite again after", () => {
    const engine = pool(sized({ net: 4 }, { net: Infinity }, { net: Infinity }));
    for (const worker of ["w0", "w1", "w2"]) engine.adopt({ resources: { net: 1 } }, worker);
    engine.removeWorker("w2");
    expectSums(engine, { net: Infinity }, { net: Infinity });
    engine.updateWorker("w1", { resources: { net: 6 } });
    expectSums(engine, { net: 10 }, { net: 8 });
  });

  it("take debts from what is free, even of a resource that no worker has", () => {
    const engine = pool(sized({ CPU: 4 }, { CPU: 2 }));
    engine.adopt({ id: "t", resources: { CPU: 5, owed: 2 } }, "w1");
    expectSums(engine, { CPU: 6, owed: 0 }, { CPU: 1, owed: -2 });
    engine.release("t");
    expectSums(engine, { CPU: 6 }, { CPU: 6 });
  });

  it("list a resource for as long as a worker shows it", () => {
    const engine = pool(sized({ CPU: 1 }, { rare: 2, none: 0 }));
    engine.place({ id: "t", resources: { rare: 1 } });
    engine.place({ resources: { asked: 1 } });
    expectSums(engine, { CPU: 1, rare: 2, none: 0 }, { CPU: 1, rare: 1, none: 0 });
    engine.updateWorker("w1", { resources: { later: 3 } });
    expectSums(engine, { CPU: 1, rare: 0, later: 3 }, { CPU: 1, rare: -1, later: 3 });
    engine.removeWorker("w1");
    expectSums(engine, { CPU: 1 }, { CPU: 1 });
  });

  it("count in each resource's own decimals", () => {
    const engine = pool(sized({ slots: 2.75, disk: 4e18 }, { slots: 1.5 }), { decimals: { slots: 0, disk: 0 } });
    engine.place({ resources: { slots: 1.5, disk: 1e18 } });
    expectSums(engine, { slots: 3, disk: 4e18 }, { slots: 2, disk: 3e18 });
  });

  it("do not drift", () => {
    const engine = pool(sized({ CPU: 0.1 }, { CPU: 0.2 }));
    expectSums(engine, { CPU: 0.3 }, { CPU: 0.3 });
  });

  it("may pass the range of one amount", () => {
    const engine = pool(sized(...Array(4).fill({ memory: 9e13 })));
    engine.place({ resources: { memory: 6e13 } });
    expectSums(engine, { memory: 36e13 }, { memory: 30e13 });
  });

  it("take __proto__ for a name like any other", () => {
    const { capacity, free } = pool(sized({ ["__proto__"]: 2 }, { ["__proto__"]: 3 })).totals();
    expect([capacity, free].map(Object.entries)).toEqual([[["__proto__", 5]], [["__proto__", 5]]]);
  });
});

it("count neither a waiting task nor the room that is held for it", () => {
  const engine = oneWorker({ CPU: 4 });
  const queue = new Queue(engine, { patience: 0 });
  for (const [id, CPU] of Object.entries({ runs: 1, large: 4, small: 1 })) queue.submit({ id, resources: { CPU } });
  queue.dispatch();
  expect(queue.pending()).toEqual(["large", "small"]);
  expect(engine.totals()).toEqual({ workers: 1, tasks: 1, capacity: { CPU: 4 }, free: { CPU: 3 } });
});

it("are a copy", () => {
  const engine = oneWorker({ CPU: 4 });
  engine.totals().free.CPU = 0;
  expect(engine.totals().free).toEqual({ CPU: 4 });
});
