import { AsyncQueue } from "taskfit";
import { expect, it } from "vitest";
import { cpu, dispatchWith, drain, numbered, queueOn, timedQueueOn } from "./helpers.js";

it("moves a waiting task, which keeps its age", () => {
  const pool = timedQueueOn([1]);
  pool.start(cpu("runs", 1));
  pool.start(cpu("plain", 1), cpu("raised", 1), cpu("high", 1, { priority: 1 }));
  pool.clock.time = 8;
  expect(pool.queue.setPriority("raised", 1)).toBe(true);
  expect(pool.queue.status("raised")).toMatchObject({ position: 0, waited: 8 });
  expect(drain(pool)).toEqual(["raised", "high", "plain"]);
});

it("puts a task back where it was when it is undone", () => {
  const pool = queueOn([1]);
  pool.start(...numbered("t", 4, cpu("", 1)));
  pool.queue.setPriority("t2", -1);
  pool.queue.setPriority("t2", 0);
  expect(drain(pool)).toEqual(["t1", "t2", "t3"]);
});

it("moves a whole gang by any member", () => {
  const { engine, queue, start } = queueOn([2], { preempt: true });
  start(cpu("runs", 2));
  queue.submitGroup(numbered("gang", 2, cpu("", 1)));
  queue.setPriority("gang1", 3);
  expect(dispatchWith(queue)).toEqual({ started: ["gang0", "gang1"], evicted: ["runs"] });
  expect(engine.task("gang0").priority).toBe(3);
});

it.each([
  ["id", "runs"],
  ["lease", 1],
])("exposes a held task to eviction, by its %s", (_, handle) => {
  const { queue, start } = queueOn([1], { preempt: true });
  start(cpu("runs", 1), cpu("waits", 1));
  expect(queue.setPriority(handle, -1)).toBe(true);
  expect(dispatchWith(queue)).toEqual({ started: ["waits"], evicted: ["runs"] });
});

it("protects a held task, which keeps the new priority if it is evicted all the same", () => {
  const { engine, queue, start } = queueOn([1], { preempt: true });
  start(cpu("runs", 1));
  queue.setPriority("runs", 5);
  expect(start(cpu("middle", 1, { priority: 4 }))).toEqual([]);
  expect(start(cpu("top", 1, { priority: 6 }))).toEqual(["top"]);
  engine.release("top");
  expect(start()).toEqual(["runs"]);
});

it("is false for a task that neither waits nor is held", () => {
  const { engine, queue, start } = queueOn([1]);
  start(cpu("ended", 1));
  engine.release("ended");
  for (const handle of ["ended", "unknown", 1, 99]) expect(queue.setPriority(handle, 1)).toBe(false);
});

it("makes an AsyncQueue dispatch", async () => {
  const { queue } = queueOn([1], { preempt: true }, AsyncQueue);
  const running = await queue.acquire(cpu("runs", 1));
  const granted = queue.acquire(cpu("waits", 1));
  await new Promise(setImmediate);
  queue.setPriority("waits", 1);
  expect([(await granted).task, running.signal.aborted]).toEqual(["waits", true]);
});
