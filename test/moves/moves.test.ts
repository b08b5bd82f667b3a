import { Engine, POLICIES, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { poolOf } from "../engine/helpers.js";
import { checkInvariants, footprint, starved } from "../support/debug-core.js";
import { checkError } from "../support/errors.js";

const worker = (id, CPU, labels) => ({ id, resources: { CPU, GPU: { devices: 2 } }, labels });
const task = (id, CPU, rest) => ({ id, resources: { CPU }, movable: true, ...rest });
const trio = (options) => poolOf([worker("a", 4, { zone: 1 }), worker("b", 4, { zone: 1 }), worker("c", 8)], options);

function errorOf(call) {
  try {
    call();
  } catch (error) {
    checkError(error);
    return [error.code, ...error.path];
  }
}

describe("move", () => {
  it("keeps the lease, the id and the age", () => {
    const engine = trio();
    const { lease } = engine.adopt(task("old", 1), "a");
    engine.adopt(task("young", 1), "b");
    expect(engine.move("old")).toEqual({ lease, worker: "b", task: "old" });
    expect(engine.placements("b").map(({ task }) => task)).toEqual(["old", "young"]);
    checkInvariants(engine);
  });

  it("needs room beside the old place, but counts once in a spread group", () => {
    const engine = trio();
    engine.adopt(task("t", 3, { spread: { group: "g", by: "zone", maxPerDomain: 1 } }), "a");
    expect([engine.move("t", "a"), engine.move("t", "c"), engine.move("t", "b")?.worker]).toEqual([null, null, "b"]);
  });

  it("takes the devices named, if they have room", () => {
    const engine = trio();
    engine.adopt({ resources: { GPU: 0.75 } }, "b", { GPU: [0] });
    engine.adopt({ id: "t", resources: { GPU: 0.5 }, movable: true }, "a");
    expect(engine.move("t", "b", { GPU: [0] })).toBeNull();
    expect(engine.move("t", "c", { GPU: [1] }).devices).toEqual({ GPU: [1] });
  });

  it("goes by the rules and the present amounts of prepared, resized and columned tasks, after a restore too", () => {
    const original = trio();
    const shape = { resources: { CPU: 1 }, selector: { zone: 1 }, movable: true, priority: 3 };
    original.placeColumns({ shapes: [shape], resources: { CPU: Array(200).fill(0.01) } });
    original.resize(original.place(original.prepare(shape)).lease, { CPU: 2, GPU: { devices: 2, size: 0.5 } });
    original.place(task("pinned", 1, { worker: "b" }));
    original.adopt(task("astray", 1, { worker: "b" }), "c");
    for (const engine of [Engine.restore(original.snapshot()), original]) {
      expect([engine.move(200, "c"), engine.move("pinned"), engine.move("astray")?.worker]).toEqual([null, null, "b"]);
      expect(engine.move(201)).toEqual({ lease: 201, worker: "b", devices: { GPU: [0, 1] } });
      expect(engine.task(201)).toEqual({ resources: { CPU: 2, GPU: 1 }, priority: 3, tenant: "" });
      checkInvariants(engine);
    }
  });

  it("lets a waiting task start, and moves what a restored queue had started", () => {
    const first = new Queue(poolOf([worker("a", 4), worker("b", 2)]), { preempt: true });
    first.submit(task("small", 2, { tenant: "team", duration: 5, prefer: [{ selector: {} }] }));
    first.dispatch();
    first.engine.move("small", "a");
    first.submit(task("large", 4));
    const queue = Queue.restore(first.snapshot());
    expect(queue.dispatch().started).toEqual([]);
    expect(queue.engine.move("small").worker).toBe("b");
    expect(queue.dispatch().started).toMatchObject([{ task: "large", worker: "a" }]);
    checkInvariants(queue.engine);
  });

  it("leaves no shape behind", () => {
    const engine = trio();
    const before = footprint(engine).names;
    engine.place(task("t", 1, { selector: { zone: 1 } }));
    engine.resize("t", { CPU: 2 });
    engine.move("t");
    engine.release("t");
    expect(footprint(engine).names).toBe(before);
  });
});

describe("planMoves", () => {
  it("ejects a task to make room, and moves it first", () => {
    const engine = poolOf([worker("a", 4), worker("b", 4), worker("c", 2)]);
    engine.adopt(task("large", 4), "a");
    engine.adopt(task("small", 2), "b");
    expect(engine.planMoves({ goal: "drain", workers: ["a"] })).toEqual({
      moves: [
        { lease: 2, task: "small", from: "b", to: "c" },
        { lease: 1, task: "large", from: "a", to: "b" },
      ],
      emptied: ["a"],
    });
    expect(engine.planMoves({ goal: "drain", workers: ["a"], maxMoves: 1 }).moves).toEqual([]);
  });

  it("drains what it can of a worker that cannot be emptied", () => {
    const engine = trio();
    engine.adopt(task("goes", 1), "a");
    engine.adopt(task("stays", 1, { movable: false }), "a");
    expect(engine.planMoves({ goal: "drain", workers: ["a"] })).toMatchObject({ moves: [{ lease: 1 }], emptied: [] });
  });

  it("uses an empty worker only to empty more than it costs", () => {
    const engine = poolOf([worker("dear", 4, { price: 5 }), worker("cheap", 4, { price: 1 })]);
    engine.adopt(task("t", 1), "dear");
    expect(engine.planMoves({ goal: "consolidate" }).moves).toEqual([]);
    expect(engine.planMoves({ goal: "consolidate", cost: "price" }).emptied).toEqual(["dear"]);
  });

  it("makes room for large tasks on many workers, each of which has several small ones", () => {
    const engine = poolOf(Array.from({ length: 200 }, (_, index) => worker(`w${index}`, 8)));
    for (const { id } of engine.workers()) {
      for (let left = 7; left > 0; left--) engine.adopt(task(undefined, 1), id);
    }
    const tasks = Array(25).fill({ resources: { CPU: 8 } });
    expect(engine.planMoves({ goal: "fit", tasks }).moves).toHaveLength(25 * 7);
  });

  it.each(POLICIES)("consolidates as tightly under %s", (policy) => {
    const engine = poolOf(
      Array.from({ length: 40 }, (_, index) => worker(`w${index}`, 4)),
      { policy },
    );
    for (const { id } of engine.workers()) engine.adopt(task(id, 1), id);
    expect(engine.planMoves({ goal: "consolidate", maxMoves: 30 }).emptied).toHaveLength(30);
  });
});

describe("a call that is refused changes nothing", () => {
  function inUse() {
    const engine = trio({ policy: "min-fragmentation" });
    engine.adopt(task("t", 3, { spread: { group: "g", maxSkew: 2 } }), "a");
    engine.adopt(task("u", 1), "b");
    engine.adopt({ id: "fixed" }, "c");
    return engine;
  }

  it.each([
    ["move", ["fixed"], ["invalid-input", "leaseOrId"]],
    ["move", ["t", "absent"], ["unknown-worker", "worker"]],
    ["move", ["t", undefined, { GPU: [0] }], ["invalid-input", "worker"]],
    ["move", ["t", "b", { GPU: [0] }], ["invalid-input", "devices", "GPU"]],
    ["planMoves", [], ["invalid-input", "options"]],
    ["planMoves", [{ goal: "tidy" }], ["invalid-input", "goal"]],
    ["planMoves", [{ goal: "balance", maxMoves: -1 }], ["invalid-input", "maxMoves"]],
    ["planMoves", [{ goal: "balance", cost: "price" }], ["invalid-input", "cost"]],
    ["planMoves", [{ goal: "consolidate", cost: 1 }], ["invalid-input", "cost"]],
    ["planMoves", [{ goal: "drain" }], ["invalid-input", "workers"]],
    ["planMoves", [{ goal: "drain", workers: ["a", "absent"] }], ["unknown-worker", "workers", 1]],
    ["planMoves", [{ goal: "fit", tasks: [{ CPU: 1 }] }], ["invalid-input", "tasks", 0, "CPU"]],
  ])("%s(%j)", (method, args, expected) => {
    const engine = inUse();
    const before = engine.snapshot();
    expect(errorOf(() => engine[method](...args))).toEqual(expected);
    expect(engine.snapshot()).toEqual(before);
  });

  it.each([
    ["move", "t"],
    ["resize", "t", { CPU: 2 }],
    ["adopt", { resources: { disk: 1 }, movable: true }, "a"],
    ["planMoves", { goal: "drain", workers: ["a"] }],
    ["planMoves", { goal: "fit", tasks: [task("new", 8), task("next", 4)] }],
    ["planMoves", { goal: "consolidate" }],
    ["planMoves", { goal: "balance" }],
  ])("%s(%j), wherever memory runs out", (method, ...args) => {
    const engine = inUse();
    const before = engine.snapshot();
    // With its working space at hand, a plan runs out of memory in the middle of its search.
    if (method === "planMoves") engine.planMoves(...args);
    let answer = null;
    for (let bytes = 0; answer === null; bytes += 16 + (bytes >> 3)) {
      const error = errorOf(() => {
        answer = starved(engine, bytes, () => engine[method](...args));
      });
      checkInvariants(engine);
      if (error) expect([error, engine.snapshot()]).toEqual([["limit", "memory"], before]);
    }
    expect(answer).toEqual(inUse()[method](...args));
  });
});

it.each(POLICIES)("consolidates alike whatever was searched for before, under %s", (policy) => {
  const workers = Array.from({ length: 48 }, (_, i) => worker(`w${i}`, 8 + (i % 7), { ssd: true }));
  const engine = poolOf(workers, { policy });
  const prefer = [1, 2].map((weight) => ({ selector: { ssd: true }, weight }));
  for (const [i, { id }] of workers.entries()) engine.adopt(task(`t${i}`, 1 + (i % 3), { prefer }), id);
  const goal = { goal: "consolidate", maxMoves: 4 };
  const fresh = Engine.restore(engine.snapshot()).planMoves(goal);
  engine.candidates({ resources: { CPU: 5 } }, 1);
  expect(engine.planMoves(goal)).toEqual(fresh);
});
