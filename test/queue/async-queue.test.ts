import { getEventListeners } from "node:events";
import { AsyncQueue } from "taskfit";
import { expect, it } from "vitest";
import { cpu, numbered, queueOn } from "./helpers.js";

const asyncQueueOn = (workers, options) => queueOn(workers, options, AsyncQueue);
const one = { resources: { CPU: 1 } };

it("`using` releases at the end of the block, even one that throws", async () => {
  const { engine, queue } = asyncQueueOn([1]);
  const work = async () => {
    using grant = await queue.acquire(one);
    expect(engine.placement(grant.lease).worker).toBe("w0");
    throw new Error("failed");
  };
  await expect(work()).rejects.toThrow("failed");
  expect(engine.placements()).toEqual([]);
});

it("is a semaphore, first come first served", async () => {
  const { engine, queue } = asyncQueueOn([2, 1]);
  const seen = [];
  const work = async (task) => {
    using grant = await queue.acquire(task);
    seen.push([grant.task, engine.placements().length]);
    await new Promise(setImmediate);
  };
  const tasks = numbered("t", 50, one);
  await Promise.all(tasks.map(work));
  expect(seen.map(([id]) => id)).toEqual(tasks.map(({ id }) => id));
  expect(Math.max(...seen.map(([, held]) => held))).toBe(3);
});

it("a second release frees nothing of the next holder's, and neither aborts the signal", async () => {
  const { engine, queue } = asyncQueueOn([1]);
  const first = await queue.acquire(cpu("same", 1));
  first.release();
  const second = await queue.acquire(cpu("same", 1));
  first.release();
  expect([engine.placement("same").lease, first.signal.aborted]).toEqual([second.lease, false]);
});

it("rejects a mistake, and a signal that has aborted, without waiting", async () => {
  const { engine, queue } = asyncQueueOn([1]);
  await expect(queue.acquire({ CPU: 1 })).rejects.toMatchObject({ code: "invalid-input" });
  await expect(queue.acquire(one, { signal: {} })).rejects.toThrow("signal: expected an AbortSignal");
  await expect(queue.acquire(one, { signal: AbortSignal.abort("gone") })).rejects.toBe("gone");
  expect(engine.placements()).toEqual([]);
});

it("one signal cancels all that still wait on it, with one listener, and leaves grants alone", async () => {
  const { engine, queue } = asyncQueueOn([1]);
  const controller = new AbortController();
  const [first, ...others] = numbered("t", 30, one).map((task) => queue.acquire(task, { signal: controller.signal }));
  const grant = await first;
  expect(getEventListeners(controller.signal, "abort")).toHaveLength(1);
  controller.abort("stop");
  expect(await Promise.allSettled(others)).toEqual(others.map(() => ({ status: "rejected", reason: "stop" })));
  expect([engine.placements().length, grant.signal.aborted]).toEqual([1, false]);
  expect(getEventListeners(controller.signal, "abort")).toHaveLength(0);
});

it("sees a run of changes whole: a new worker's tasks are adopted before anything starts there", async () => {
  const { engine, queue } = asyncQueueOn([]);
  const waiting = queue.acquire(one);
  engine.addWorker(cpu("busy", 1));
  engine.adopt(one, "busy");
  engine.addWorker(cpu("idle", 8));
  expect((await waiting).worker).toBe("idle");
});

it("a task that loses its worker, or is evicted, may ask again from its abort listener", async () => {
  const { engine, queue } = asyncQueueOn([1, 1], { preempt: true });
  const again = (grant) =>
    new Promise((resolve) => grant.signal.addEventListener("abort", () => resolve(queue.acquire(cpu("job", 1)))));
  const moved = again(await queue.acquire(cpu("job", 1)));
  engine.removeWorker("w0");
  const restarted = again(await moved);
  (await queue.acquire(cpu("urgent", 1, { priority: 1 }))).release();
  expect(await restarted).toMatchObject({ task: "job", worker: "w1" });
});
