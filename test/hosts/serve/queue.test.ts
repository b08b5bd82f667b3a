import { Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { outcomes } from "./client.js";

describe("the queue's methods", () => {
  it("run a queue, until the engine is replaced", () => {
    const task = (id, priority) => ({ id, priority, resources: { CPU: 1 } });
    const results = outcomes([
      ["dispatch"],
      ["createQueue", { preempt: true }],
      ["addWorker", { id: "a", resources: { CPU: 1 } }],
      ["submit", task("low", 0)],
      ["dispatch"],
      ["submitGroup", [task("high", 1)]],
      ["dispatch"],
      ["pending"],
      ["cancel", "low"],
      ["reset"],
      ["pending"],
      ["workers"],
    ]);
    const [low, high] = ["low", "high"].map((id, index) => ({ lease: index + 1, worker: "a", task: id }));
    const noQueue = expect.objectContaining({ message: expect.stringContaining("createQueue") });
    expect(results.filter((result) => result !== null)).toEqual([
      noQueue,
      { started: [low], evicted: [] },
      { started: [high], evicted: [low] },
      ["low"],
      true,
      noQueue,
      [],
    ]);
  });

  it("answer as the library's queue does, at the times that the client gives", () => {
    const task = (id, CPU, more) => ({ id, resources: { CPU }, tenant: "a", ...more });
    const options = { order: "shortest", preempt: true, handover: true, defaultTenant: { quota: { CPU: 4 } } };
    const calls = [
      ["setTime", 100],
      ["submit", task("first", 4, { duration: 50 })],
      ["next", "w"],
      ["submit", task("long", 4, { duration: 900 })],
      ["submit", task("short", 4, { duration: 5 })],
      ["submit", task("polite", 5, { priority: 1, preempt: false })],
      ["next", "w"],
      ["setTime", 130],
      ["status", "short"],
      ["status", "polite"],
      ["status", "first"],
      ["setTenant", "a", { weight: 2 }],
      ["dispatch"],
      ["setPriority", "long", 2],
      ["setPriority", 7, 2],
      ["dispatch"],
      ["status", "long"],
      ["stats"],
    ];
    let time = 0;
    const queue = new Queue(new Engine(), { ...options, clock: () => time });
    queue.engine.addWorker({ id: "w", resources: { CPU: 6 } });
    const expected = calls.map(([method, ...params]) => {
      if (method !== "setTime") return queue[method](...params) ?? null;
      [time] = params;
      return null;
    });
    const results = outcomes([["addWorker", { id: "w", resources: { CPU: 6 } }], ["createQueue", options], ...calls]);
    expect(results.slice(2)).toEqual(expected);
    expect(results).toContainEqual(expect.objectContaining({ reason: "handover", waited: 30 }));
  });

  it('read "Infinity" in a duration and in every quota', () => {
    const terms = { quota: { CPU: "Infinity" } };
    const results = outcomes([
      ["createQueue", { defaultTenant: terms }],
      ["addWorker", { id: "w" }],
      ["setTenant", "Infinity", terms],
      ["submitGroup", [{ id: "endless", duration: "Infinity" }]],
      ["next", "w"],
      ["placeColumns", { shapes: [{ duration: "Infinity" }], shape: [0] }],
    ]);
    expect(results).toMatchObject([null, null, null, null, { task: "endless" }, { placed: 1 }]);
  });

  it("let no time pass until the client gives it, and keep it after a mistake", () => {
    const results = outcomes([
      ["createQueue"],
      ["submit", { id: "t" }],
      ["status", "t"],
      ["setTime", 5000],
      ["status", "t"],
      ["setTime", 5007],
      ["setTime", "Infinity"],
      ["setTime"],
      ["status", "t"],
    ]);
    const answers = results.filter(Boolean).map((result) => result.waited ?? result.data.path);
    expect(answers).toEqual([0, 0, ["time"], ["time"], 7]);
  });

  it("pass a queue to another server, and to the library", () => {
    const [ofEngine, ofQueue] = outcomes([
      ["setTime", 10],
      ["addWorker", { id: "a", resources: { CPU: 1 } }],
      ["createQueue"],
      ...["runs", "waits"].map((id) => ["submit", { id, resources: { CPU: 1 } }]),
      ["dispatch"],
      ["snapshot"],
      ["snapshotQueue"],
    ]).slice(-2);
    expect(Queue.restore(Buffer.from(ofQueue, "base64")).pending()).toEqual(["waits"]);
    const results = outcomes([
      ["restoreQueue", ofQueue],
      ["restoreQueue", ofQueue.slice(0, -8)],
      ["restoreQueue", ofEngine],
      ["restore", ofQueue],
      ["pending"],
      ["setTime", 25],
      ["status", "waits"],
      ["release", "runs"],
      ["next", "a"],
    ]);
    const refusal = { data: { code: "bad-snapshot" } };
    expect(results.slice(0, 4)).toMatchObject([null, refusal, refusal, refusal]);
    expect(results.slice(4)).toMatchObject([["waits"], null, { waited: 15 }, true, { lease: 2, task: "waits" }]);
  });
});
