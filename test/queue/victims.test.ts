import { Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { poolOf } from "../engine/helpers.js";
import { cpu, dispatchWith, numbered, queueOn } from "./helpers.js";

const urgent = (CPU, more) => cpu("urgent", CPU, { priority: 9, ...more });

/** A preempting queue on workers of 4 CPUs, each of which holds a list of tasks. */
function holding(...lists) {
  const pool = queueOn(Array(lists.length).fill(4), { preempt: true });
  for (const [index, tasks] of lists.entries()) {
    for (const task of tasks) pool.engine.adopt(task, `w${index}`);
  }
  return pool;
}

describe("across workers, an eviction takes", () => {
  it("the lowest top priority, though that is more tasks", () => {
    const { queue } = holding([cpu("one", 4, { priority: 2 })], numbered("low", 2, cpu("", 2, { priority: 1 })));
    expect(dispatchWith(queue, urgent(4)).evicted.sort()).toEqual(["low0", "low1"]);
  });

  it("then the fewest tasks, though they are older", () => {
    const { queue } = holding([cpu("one", 4)], numbered("young", 2, cpu("", 2)));
    expect(dispatchWith(queue, urgent(4)).evicted).toEqual(["one"]);
  });

  it("a lone task rather than a younger gang", () => {
    const { engine, queue } = holding([cpu("lone", 4)], [], [], []);
    engine.placeGroup(numbered("gang", 3, cpu("", 4)));
    expect(dispatchWith(queue, urgent(4)).evicted).toEqual(["lone"]);
  });

  it("then a task that can start elsewhere, though it is older", () => {
    const { engine, queue, start } = holding([], []);
    start(cpu("movable", 2), cpu("stuck", 3));
    engine.addWorker(cpu("small", 2));
    expect(dispatchWith(queue, urgent(4))).toEqual({ started: ["urgent", "movable"], evicted: ["movable"] });
  });

  it("then the youngest", () => {
    const { engine, queue } = holding([cpu("old", 4)], [], [cpu("middle", 4)]);
    engine.place(cpu("young", 4));
    expect(dispatchWith(queue, urgent(4)).evicted).toEqual(["young"]);
  });

  it.each(["pack", "spread", "strict-spread"])("the lowest priorities for a %s gang too", (strategy) => {
    const { queue } = holding(...[7, 1, 8, 2, 6].map((priority) => [cpu(`p${priority}`, 4, { priority })]));
    queue.submitGroup(numbered("gang", 2, urgent(4)), strategy);
    expect(dispatchWith(queue).evicted.sort()).toEqual(["p1", "p2"]);
  });
});

it.each([
  ["a snapshot", ({ engine }) => engine.snapshot()],
  ["scores", ({ engine }) => engine.scoreAll([{}])],
  ["stats", ({ queue }) => queue.stats()],
  ["a status", ({ queue }) => queue.status("urgent")],
])("asking for %s does not change the victim", (_, ask) => {
  const pool = holding([], ...numbered("t", 3, cpu("", 4)).map((task) => [task]));
  pool.engine.removeWorker("w0");
  pool.queue.submit(urgent(4));
  ask(pool);
  expect(dispatchWith(pool.queue).evicted).toEqual(["t2"]);
});

it("a restored engine has the original's victim, whoever was evicted before", () => {
  const { engine, queue } = holding(...numbered("t", 9, cpu("", 4)).map((task) => [task]));
  dispatchWith(queue, urgent(4, { id: "earlier", worker: "w3" }));
  const restored = new Queue(Engine.restore(engine.snapshot()), { preempt: true });
  for (const each of [queue, restored]) expect(dispatchWith(each, urgent(4)).evicted).toEqual(["t8"]);
});

describe("to get under its quota", () => {
  function atQuota() {
    const pool = queueOn([20], { preempt: true, tenants: { a: { quota: { CPU: 4 } } } });
    pool.start(cpu("peer", 2, { tenant: "a", priority: 9 }), cpu("own", 2, { tenant: "a" }));
    pool.start(cpu("stranger", 2, { priority: -1 }));
    return pool.queue;
  }

  it("a task evicts its own tenant's lower tasks, and no other's", () => {
    expect(dispatchWith(atQuota(), urgent(2, { tenant: "a" }))).toEqual({ started: ["urgent"], evicted: ["own"] });
  });

  it("it evicts nothing if that would not be enough", () => {
    expect(dispatchWith(atQuota(), urgent(3, { tenant: "a" }))).toEqual({ started: [], evicted: [] });
  });
});

it("a task evicts one that fills its spread domain from a worker that it cannot use", () => {
  const spread = { group: "leader", by: "rack", maxPerDomain: 1 };
  const engine = poolOf([1, 6].map((CPU) => cpu(`has-${CPU}`, CPU, { labels: { rack: 1 } })));
  engine.adopt(cpu("old", 1, { spread }), "has-1");
  const queue = new Queue(engine, { preempt: true });
  expect(dispatchWith(queue, urgent(5, { spread }))).toEqual({ started: ["urgent"], evicted: ["old"] });
});

describe("a task's own `preempt`", () => {
  it("if false, keeps its place in the order and evicts nobody", () => {
    const { engine, queue, start } = holding([cpu("low", 4)]);
    expect(dispatchWith(queue, cpu("earlier", 4), urgent(4, { preempt: false }))).toEqual({ started: [], evicted: [] });
    engine.release("low");
    expect(start()).toEqual(["urgent"]);
  });

  it("if false, does not hold back a like task that may evict", () => {
    const { queue } = holding([cpu("low", 4)]);
    const polite = urgent(4, { id: "polite", preempt: false });
    expect(dispatchWith(queue, polite, urgent(4))).toEqual({ started: ["urgent"], evicted: ["low"] });
  });

  it("if false, does not protect the task itself", () => {
    const { queue } = holding([cpu("low", 4, { preempt: false })]);
    expect(dispatchWith(queue, urgent(4)).evicted).toEqual(["low"]);
  });

  it("if true, does nothing in a queue that does not preempt", () => {
    const { start } = queueOn([4]);
    start(cpu("low", 4));
    expect(start(urgent(4, { preempt: true }))).toEqual([]);
  });
});

describe("under maxSkew, the group's tasks in other zones are spared", () => {
  const spread = { group: "web", by: "zone", maxSkew: 1 };

  /** Evicting all that has a low priority would leave zone b empty, and zone a too far ahead of it. */
  function twoZones(inA) {
    const engine = poolOf(["a", "a", "b"].map((zone, index) => ({ ...cpu(`w${index}`, 4), labels: { zone } })));
    engine.adopt(cpu("stays", 1, { priority: 9, spread }), "w0");
    engine.adopt(cpu("blocks", 2, { priority: 9 }), "w2");
    for (const [task, worker] of inA) engine.adopt(task, worker);
    for (const task of numbered("far", 2, cpu("", 1, { spread }))) engine.adopt(task, "w2");
    return { engine, queue: new Queue(engine, { preempt: true }) };
  }

  it.each([0, 40])("for a task whose victim is on another worker, beside %d other tasks", (others) => {
    const { engine, queue } = twoZones([[cpu("near", 0.5, { spread }), "w0"]]);
    engine.adopt(cpu("stays-too", 1, { priority: 9, spread }), "w0");
    engine.addWorker({ id: "unrelated", resources: { disk: others } });
    engine.placeAll(Array(others).fill({ resources: { disk: 1 } }));
    const task = cpu("urgent", 4, { priority: 9, spread });
    expect(dispatchWith(queue, task)).toEqual({ started: ["urgent"], evicted: ["near"] });
  });

  it("for a gang", () => {
    const { queue } = twoZones([
      [cpu("first", 3), "w0"],
      [cpu("second", 4), "w1"],
    ]);
    queue.submitGroup(numbered("urgent", 2, cpu("", 3, { priority: 9, spread })));
    expect(dispatchWith(queue).evicted.sort()).toEqual(["first", "second"]);
  });
});

it("in a pool so large that the search is cut short, a gang with a spread rule takes no needless victim", () => {
  const spread = { group: "urgent", by: "rack", maxPerDomain: 1 };
  const racks = Array.from({ length: 2100 }, (_, rack) => rack);
  const engine = poolOf(racks.map((rack) => cpu(`w${rack}`, 4, { labels: { rack } })));
  for (const rack of racks) {
    for (const size of [1, 3]) engine.adopt(cpu(`takes-${size}-in-${rack}`, size), `w${rack}`);
  }
  const queue = new Queue(engine, { preempt: true });
  queue.submitGroup(numbered("gang", 3, urgent(3, { spread })), "spread");
  const { started, evicted } = dispatchWith(queue);
  expect(started).toHaveLength(3);
  expect(evicted.sort()).toEqual(["takes-3-in-2097", "takes-3-in-2098", "takes-3-in-2099"]);
});

it("under maxSkew, a search that runs out of steps leaves no needless victim", () => {
  const spread = { group: "web", by: "zone", maxSkew: 1 };
  // The CPUs of each worker's tasks. A star marks those of the group.
  const held = ["1* 3*", "2* 2", "1* 1 2*", "2 2", "2 1* 1", "1 2 1*", "3* 1*", "1 1* 2*", "3* 1"];
  function dispatchWithout(gone, preempt) {
    const engine = poolOf(held.map((_, index) => cpu(`w${index}`, 4, { labels: { zone: index % 2 } })));
    for (const [index, tasks] of held.entries()) {
      for (const [slot, text] of tasks.split(" ").entries()) {
        const task = cpu(`t${index}-${slot}`, Number.parseInt(text, 10), text.endsWith("*") ? { spread } : {});
        if (!gone.includes(task.id)) engine.adopt(task, `w${index}`);
      }
    }
    const queue = new Queue(engine, { preempt });
    queue.submitGroup(numbered("gang", 8, urgent(2, { spread })), "strict-spread");
    return dispatchWith(queue);
  }

  const { started, evicted } = dispatchWithout([], true);
  expect(started).toHaveLength(8);
  for (const spared of evicted) {
    const others = evicted.filter((id) => id !== spared);
    expect(dispatchWithout(others, false).started).toEqual([]);
  }
});

it("near has no say in who goes", () => {
  function victimsOf(seed, topology) {
    const random = new Random(seed);
    const draw = (id) => ({ id, resources: { CPU: random.between(1, 4), memory: random.between(1, 4) } });
    const resources = { CPU: 8, memory: 8 };
    const engine = poolOf(numbered("w", 6).map(({ id }, index) => ({ id, resources, labels: { rack: index >> 1 } })));
    for (let index = 0; index < 40; index++) engine.place(draw(`low${index}`));
    const queue = new Queue(engine, { preempt: true });
    const members = ["a", "b", "c"].map((id) => ({ ...draw(id), priority: 9 }));
    queue.submitGroup(members, "pack", topology);
    return dispatchWith(queue).evicted.sort();
  }

  for (let seed = 1; seed <= 30; seed++) {
    const plain = victimsOf(seed, {});
    expect(plain).not.toEqual([]);
    expect(victimsOf(seed, { near: ["rack"] })).toEqual(plain);
  }
});
