// Faults that the simulator has found, each cut down to a few calls.

import { Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { poolOf } from "../engine/helpers.js";
import { outcome } from "../simulator/answers.js";
import { checkInvariants, starved } from "../support/debug-core.js";
import { cpu, idsIn, numbered, queueOn } from "./helpers.js";

/** Ends the oldest of a stream's tasks and submits another, until the task has started. Returns whether it did. */
function startsAmid(queue, id, streams, rounds = 400) {
  const { engine } = queue;
  for (let round = 0; round < rounds && !engine.placement(id); round++) {
    for (const [index, task] of streams.entries()) {
      const isWaiting = queue.pending().some((other) => other.startsWith(`s${index}-`));
      if (!isWaiting) queue.submit({ ...task, id: `s${index}-${round}` });
    }
    const oldest = engine.placements().find(({ task }) => task.startsWith("s"));
    if (queue.dispatch().started.length === 0 && oldest) engine.release(oldest.lease);
  }
  return engine.placement(id) !== undefined;
}

describe("a handover", () => {
  function askedFor(workers, options) {
    const made = queueOn(workers, { preempt: true, handover: true, ...options });
    made.start(cpu("low", 2, { worker: "w0" }));
    made.queue.submit(cpu("high", 4, { priority: 1, tenant: "red" }));
    return made;
  }

  it("gives up its room when its quota is lowered", () => {
    const { engine, queue, start } = askedFor([4]);
    queue.dispatch();
    queue.setTenant("red", { quota: { CPU: 1 } });
    engine.release("low");
    expect(start()).toEqual(["low"]);
  });

  it("gives up the rest of its room when a part has been taken", () => {
    const { engine, queue, start } = askedFor([4]);
    queue.dispatch();
    engine.place(cpu("intruder", 1, { priority: 2 }));
    engine.release("low");
    expect(start()).toEqual(["low"]);
  });

  it("looks for victims elsewhere when its worker drains", () => {
    const { engine, queue, start } = queueOn([4, 4], { preempt: true, handover: true });
    start(cpu("old", 4), cpu("young", 4));
    start(cpu("high", 4, { priority: 1 }));
    engine.updateWorker("w1", { draining: true });
    expect(idsIn(queue.dispatch().evicted)).toEqual(["old"]);
  });

  it("leaves a victim that others wait for, however far it overruns", () => {
    let time = 0;
    const { queue, start } = queueOn([4], { preempt: true, handover: true, patience: 1, clock: () => time });
    start(cpu("low", 2, { duration: 1 }));
    start(cpu("high", 4, { priority: 1 }));
    queue.cancel("high");
    expect(start(cpu("large", 3, { preempt: false }), cpu("a", 1), cpu("b", 1))).toEqual(["a"]);
    time = 100;
    expect(start()).toEqual([]);
  });

  it("is refused whole wherever memory runs out", () => {
    for (let bytes = 0; bytes < 4000; bytes += 200) {
      const { engine, queue } = askedFor([4]);
      const result = outcome(() => starved(engine, bytes, () => queue.dispatch()));
      checkInvariants(engine);
      expect(idsIn((result.error ? queue.dispatch() : result).evicted)).toEqual(["low"]);
    }
  });
});

describe("a saved queue is restored", () => {
  it("with a task that tolerates every taint", () => {
    const { queue } = queueOn([1]);
    queue.submit(cpu("any", 1, { tolerations: [{ prefix: "" }] }));
    expect(Queue.restore(queue.snapshot()).pending()).toEqual(["any"]);
  });

  it("with room held for a task that names its worker", () => {
    const { queue, start } = queueOn([2], { patience: 0 });
    start(cpu("first", 1), cpu("pinned", 2, { worker: "w0" }), cpu("later", 1));
    expect(Queue.restore(queue.snapshot()).status("later").reason).toBe("held-room");
  });
});

describe("a large task does not starve", () => {
  it("behind its own tenant's small ones, while another tenant's task is always first", () => {
    const { queue, start } = queueOn([6], { tenants: { red: { weight: 100 } } });
    const streams = [cpu("", 1), cpu("", 3, { tenant: "red" })];
    start(cpu("small", 1), cpu("large", 6));
    expect(startsAmid(queue, "large", streams)).toBe(true);
  });

  it("behind a task that never ends, when the clock has stopped", () => {
    const { queue, start } = queueOn([4, 4], { clock: () => 7 });
    start(cpu("endless", 1, { duration: 1, worker: "w0" }), cpu("small", 1, { duration: 9, worker: "w1" }));
    start(cpu("large", 4));
    expect(startsAmid(queue, "large", [cpu("", 1, { duration: 9 })])).toBe(true);
  });
});

describe("under a patience of 0", () => {
  it("held room moves to the worker that a task has left early", () => {
    const { engine, start } = queueOn([2, 2], { patience: 0, clock: () => 0 });
    const on = (worker, id, amount, duration) => cpu(id, amount, { worker, duration });
    start(on("w0", "a", 1, 10), on("w1", "b", 1, 5), on("w1", "c", 1, 50));
    expect(start(cpu("first", 2), cpu("later", 1, { duration: 99 }))).toEqual([]);
    engine.release("c");
    expect(start()).toEqual(["later"]);
    expect(engine.placement("later").worker).toBe("w0");
  });

  it("a task with a spread rule keeps the devices that are free", () => {
    const { start } = queueOn([{ GPU: { devices: 3 } }], { patience: 0 });
    const pair = { resources: { GPU: 2 }, spread: { group: "web" } };
    const share = { id: "later", resources: { GPU: 0.1 } };
    expect(start({ ...pair, id: "running" }, { ...pair, id: "first" }, share)).toEqual(["running"]);
  });

  it("no room is held on a worker outside the first task's domains", () => {
    const racked = { id: "racked", resources: { CPU: 2 }, labels: { rack: 1 } };
    const engine = poolOf([racked, { id: "loose", resources: { CPU: 2 } }]);
    const queue = new Queue(engine, { patience: 0 });
    engine.place(cpu("running", 2, { worker: "racked" }));
    queue.submit(cpu("first", 2, { spread: { group: "web", by: "rack" } }));
    queue.submit(cpu("later", 1));
    expect(idsIn(queue.dispatch().started)).toEqual(["later"]);
  });
});

it("whole devices that exceeded a quota start on a new worker whose devices are smaller", () => {
  const { engine, start } = queueOn([{ GPU: { devices: 1, size: 16 } }], { defaultTenant: { quota: { GPU: 8 } } });
  expect(start({ id: "whole", resources: { GPU: { devices: 1 } } })).toEqual([]);
  engine.addWorker({ id: "small", resources: { GPU: { devices: 1, size: 8 } } });
  expect(start()).toEqual(["whole"]);
});

it("status does not move the queue's time", () => {
  let reading = 0;
  const { queue, start } = queueOn([1], { clock: () => reading });
  start(cpu("large", 2));
  reading = 500;
  expect(queue.status("large").waited).toBe(500);
  reading = 10;
  expect(queue.status("large").waited).toBe(10);
});

describe("a task that says it will never end", () => {
  it("is believed however often the waiting task has been passed", () => {
    const { engine, start } = queueOn([64]);
    start(cpu("v1", 1, { duration: Infinity }), cpu("large", 64));
    for (let job = 0; job < 400; job++) {
      if (job === 200) {
        engine.place(cpu("v2", 1, { duration: Infinity }));
        engine.release("v1");
      }
      expect(start(cpu(`job${job}`, 1))).toEqual([`job${job}`]);
      engine.release(`job${job}`);
    }
  });
});

describe('under "shortest"', () => {
  it("a long task that came first starts while the clock stands still", () => {
    const { engine, queue, start } = queueOn([1], { order: "shortest", clock: () => 0 });
    engine.place(cpu("job0", 1));
    queue.submit(cpu("long", 1, { duration: 1e6 }));
    for (let job = 1; job < 10_000 && !engine.placement("long"); job++) {
      engine.release(`job${job - 1}`);
      start(cpu(`job${job}`, 1, { duration: 1 }));
    }
    expect(engine.placement("long")).toBeDefined();
  });

  it("one absurd duration does not spoil the order for long", () => {
    let time = 0;
    const { engine, queue, start } = queueOn([1], { order: "shortest", clock: () => time });
    for (let job = 0; job < 2000; job++) {
      time++;
      start(cpu(`job${job}`, 1, { duration: job === 0 ? Number.MAX_SAFE_INTEGER : 10 }));
      engine.release(`job${job}`);
    }
    queue.submit(cpu("long", 1, { duration: 1000 }));
    start(cpu("between", 1, { duration: 1 }));
    engine.release("between");
    expect(start(cpu("short", 1, { duration: 1 }))).toEqual(["short"]);
  });
});

describe.each(["pack", "spread"])("the search for room to hold for a %s gang of eight", (strategy) => {
  const sevenRacks = (resources) =>
    poolOf(
      numbered("w", 300).map(({ id }, index) => ({ id, resources: resources(index), labels: { rack: index % 7 } })),
    );

  it("ends, where there are too few racks", () => {
    const queue = new Queue(sevenRacks(() => ({ CPU: 8 })));
    const spread = { group: "gang", by: "rack", maxPerDomain: 1 };
    queue.submitGroup(numbered("gang", 8, cpu("", 1, { spread })), strategy);
    expect(queue.status("gang0").reason).toBe("infeasible");
  });

  it("leaves a worker to the one member that can use no other", () => {
    const engine = sevenRacks((index) => ({ CPU: 8, licence: Number(index === 0) }));
    for (const { id } of engine.workers()) engine.adopt(cpu(`on-${id}`, 8), id);
    const queue = new Queue(engine);
    const launcher = { id: "launcher", resources: { CPU: 1, licence: 0.001 } };
    queue.submitGroup([launcher, ...numbered("trainer", 7, cpu("", 8))], strategy);
    expect(queue.status("launcher").reason).toBe("busy");
  });
});
