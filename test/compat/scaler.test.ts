import { Engine } from "taskfit";
import { SimplePolicy, toTaskSpec, toWorkerSpec, WorkerCapabilities } from "taskfit/scaler";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { takers } from "../engine/helpers.js";
import { AWKWARD, expectError } from "./helpers.js";

const policyOf = (allocate) => new SimplePolicy(`allocate=${allocate}; scaling=vanilla`);

describe.each(["capability", "even_load"])("allocate=%s", (allocate) => {
  it.each(AWKWARD)("takes awkward text %# as a worker, a task and a name", (text) => {
    const policy = policyOf(allocate);
    policy.addWorker(text, { [text]: 1 }, 5);
    for (const taskId of ["older", text]) expect(policy.assignTask({ taskId, capabilities: { [text]: 1 } })).toBe(text);
    policy.addWorker("idle", { [text]: 1 }, 5);
    expect(Object.entries(policy.balance())).toEqual([[text, [text]]]);
    expect(Object.keys(policy.statistics())).toEqual([text, "idle"]);
    expect(policy.removeWorker(text)).toEqual(["older", text]);
  });

  it.each([
    ["workerId", (policy) => policy.addWorker(1, {}, 1)],
    ["capabilities", (policy) => policy.addWorker("new", ["gpu"], 1)],
    ["capabilities.gpu", (policy) => policy.addWorker("new", { gpu: "4" }, 1)],
    ["queueSize", (policy) => policy.addWorker("new", {}, 1.5)],
    ["task", (policy) => policy.assignTask("t")],
    ["taskId", (policy) => policy.assignTask({ capabilities: {} })],
    ["capability", (policy) => policy.assignTask({ taskId: "t", capability: { gpu: 1 } })],
    ["capabilities.gpu", (policy) => policy.assignTask({ taskId: "t", capabilities: { gpu: Number.NaN } })],
    ["taskId", (policy) => policy.removeTask(null)],
    ["tasks[0]", (policy) => policy.getScalingCommands({ tasks: [3] })],
    ["workerCount", (policy) => policy.getScalingCommands({ tasks: [], workerCount: -1 })],
  ])("names a bad %s, and changes nothing", (field, call) => {
    const policy = policyOf(allocate);
    for (const id of ["a", "b"]) policy.addWorker(id, { gpu: -1 }, 1);
    const before = policy.statistics();
    expectError(() => call(policy), field);
    expect(policy.statistics()).toEqual(before);
    expect(policy.assignTask({ taskId: "t", capabilities: {} })).toBe("a");
  });
});

it("tells apart enough task ids that some share a hash", () => {
  const policy = policyOf("capability");
  policy.addWorker("w", {}, Number.POSITIVE_INFINITY);
  const random = new Random(1);
  const ids = Array.from({ length: 250_000 }, (_, index) => `${random.next()}-${index}`);
  for (const taskId of ids) policy.assignTask({ taskId, capabilities: {} });
  const kept = ids.filter((id, index) => index % 3 === 0 || policy.removeTask(id) !== "w");
  expect(kept).toHaveLength(Math.ceil(ids.length / 3));
  expect(kept.every((id) => policy.getWorkerByTaskId(id) === "w")).toBe(true);
  expect(policy.removeWorker("w")).toEqual(kept);
});

it("does not mistake a new capability for one that has left the pool", () => {
  const policy = policyOf("capability");
  policy.addWorker("old", { gpu: -1 }, 1);
  expect(policy.hasAvailableWorker({ gpu: -1 })).toBe(true);
  policy.removeWorker("old");
  policy.addWorker("new", { ssd: -1 }, 1);
  expect([policy.hasAvailableWorker({ gpu: -1 }), policy.hasAvailableWorker({ ssd: -1 })]).toEqual([false, true]);
});

it("takes 1,024 capabilities on a worker, and no more", () => {
  const many = (length) => Object.fromEntries(Array.from({ length }, (_, index) => [`c${index}`, -1]));
  const policy = policyOf("capability");
  expectError(() => policy.addWorker("w", many(1025), 1), "capabilities", "limit");
  expect(policy.addWorker("w", many(1024), 1)).toBe(true);
  expect(policy.assignTask({ taskId: "t", capabilities: many(1024) })).toBe("w");
});

it("sorts names by code point, as Python does", () => {
  const policy = policyOf("capability");
  policy.addWorker("w", { "😀": 1, ｚ: 1, ab: 1, a: 1, B: 1 }, 1);
  expect(policy.statistics().w.capabilities).toEqual(["B", "a", "ab", "ｚ", "😀"]);
});

it("keeps a capability string's order and digits", () => {
  const text = "z,8=90071992547409931,__proto__=0";
  expect(String(new WorkerCapabilities(text))).toBe(text);
  expect(Object.entries(new WorkerCapabilities("__proto__=-0").toObject())).toEqual([["__proto__", 0]]);
});

describe("on the engine", () => {
  const task = (capabilities) => toTaskSpec({ taskId: "t", capabilities });

  it("a count is used up, and -1 is not", () => {
    const engine = new Engine();
    engine.addWorker(toWorkerSpec("counted", { gpu: 4 }));
    engine.addWorker(toWorkerSpec("plain", {}));
    engine.addWorker(toWorkerSpec("unlimited", { gpu: -1 }));
    engine.adopt({ resources: task({ gpu: 3 }).resources }, "counted");
    expect(takers(engine, task({}))).toEqual(["counted", "plain", "unlimited"]);
    expect(takers(engine, task({ gpu: -1 }))).toEqual(["counted", "unlimited"]);
    expect(takers(engine, task({ gpu: 1 }))).toEqual(["counted", "unlimited"]);
    expect(takers(engine, task({ gpu: 2 }))).toEqual(["unlimited"]);
  });

  it("the queue size is maxTasks", () => {
    expect(toWorkerSpec("w", {}, 7).maxTasks).toBe(7);
  });

  it("what the engine would refuse is refused at once", () => {
    expectError(() => toWorkerSpec("", {}), "workerId");
    expectError(() => toWorkerSpec("w", {}, -1), "queueSize");
    expectError(() => task({ gpu: -3 }), "capabilities.gpu");
  });
});

it("a WorkerCapabilities in place of its toObject() is refused, and never read as none", () => {
  const policy = policyOf("capability");
  const capabilities = new WorkerCapabilities("gpu");
  const state = { tasks: [capabilities], workerCount: 1, managedWorkerCount: 1, maxTaskConcurrency: -1 };
  policy.addWorker("plain", {}, 1);
  expectError(() => policy.addWorker("w", capabilities, 1), "capabilities");
  expectError(() => policy.assignTask({ taskId: "t", capabilities }), "capabilities");
  expectError(() => policy.hasAvailableWorker(capabilities), "capabilities");
  expectError(() => policy.getScalingCommands(state), "tasks[0]");
  expectError(() => toWorkerSpec("w", capabilities), "capabilities");
  expectError(() => toTaskSpec({ taskId: "t", capabilities }), "capabilities");
  expect(policy.statistics()).toEqual({ plain: { free: 1, sent: 0, capabilities: [] } });
});
