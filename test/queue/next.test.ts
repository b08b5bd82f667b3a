import { expect, it } from "vitest";
import { expectRefusal } from "../engine/helpers.js";
import { cpu, numbered, queueOn } from "./helpers.js";

function withWaiting(workers, tasks, options) {
  const pool = queueOn(workers, options);
  for (const task of tasks) pool.queue.submit(task);
  return pool;
}

it("starts one task on the worker that asks, though another would fit it better", () => {
  const { queue } = withWaiting([1, 8], numbered("t", 2, cpu("", 1)));
  expect(queue.next("w1")).toEqual({ lease: 1, worker: "w1", task: "t0" });
  expect(queue.stats()).toMatchObject({ waiting: 1, running: 1, started: 1 });
});

it("goes by priority, share and age", () => {
  const tasks = [...numbered("a", 2, cpu("", 1)), cpu("b", 1, { tenant: "b" }), cpu("high", 1, { priority: 1 })];
  const { queue } = withWaiting([9], tasks);
  expect(Array.from({ length: 5 }, () => queue.next("w0")?.task)).toEqual(["high", "b", "a0", "a1", undefined]);
});

it("passes over gangs, and tasks that are too large, meant for elsewhere or over their quota", () => {
  const unfit = [cpu("large", 3), cpu("elsewhere", 1, { worker: "w1" }), cpu("over", 1, { tenant: "none" })];
  const { queue } = withWaiting([2, 9], unfit, { tenants: { none: { quota: { CPU: 0 } } } });
  queue.submitGroup(numbered("gang", 2, cpu("", 1)));
  queue.submit(cpu("fits", 1));
  expect([queue.next("w0").task, queue.next("w0")]).toEqual(["fits", null]);
});

it("gives a draining worker nothing", () => {
  const { engine, queue } = withWaiting([1], [cpu("t", 1)]);
  engine.updateWorker("w0", { draining: true });
  expect(queue.next("w0")).toBeNull();
});

it("evicts nobody, and leaves that to the next dispatch", () => {
  const { engine, queue, start } = withWaiting([1], [cpu("high", 1, { priority: 1 })], { preempt: true });
  engine.place(cpu("low", 1));
  expect(queue.next("w0")).toBeNull();
  expect(start()).toEqual(["high"]);
});

it("holds room for a task that has been passed often enough", () => {
  const { engine, queue } = withWaiting([4], [cpu("large", 4), ...numbered("t", 3, cpu("", 1))], { patience: 1 });
  engine.place(cpu("runs", 1));
  expect([queue.next("w0").task, queue.next("w0")]).toEqual(["t0", null]);
  engine.releaseAll(["runs", "t0"]);
  expect(queue.next("w0").task).toBe("large");
});

it.each([
  ["absent", "unknown-worker"],
  [0, "invalid-input"],
])("refuses the worker %j", (worker, code) => {
  const { engine, queue } = withWaiting([1], [cpu("t", 1)]);
  expectRefusal(engine, () => queue.next(worker), code, "worker:");
  expect(queue.pending()).toEqual(["t"]);
});
