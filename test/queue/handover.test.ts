import { AsyncQueue } from "taskfit";
import { expect, it } from "vitest";
import { cpu, dispatchWith, numbered, queueOn } from "./helpers.js";

const OPTIONS = { preempt: true, handover: true };
const NOTHING = { started: [], evicted: [] };

/** Two tasks that filled the one worker have been evicted for "urgent". */
function inHandover() {
  const pool = queueOn([4], OPTIONS);
  pool.start(...numbered("victim", 2, cpu("", 2)));
  const { started, evicted } = dispatchWith(pool.queue, cpu("urgent", 4, { priority: 1 }));
  expect([started, evicted.sort()]).toEqual([[], ["victim0", "victim1"]]);
  return pool;
}

it("a victim is reported once, stays held, and does not wait yet", () => {
  const { engine, queue } = inHandover();
  expect(dispatchWith(queue)).toEqual(NOTHING);
  expect(engine.placements()).toHaveLength(2);
  expect(queue.pending()).toEqual(["urgent"]);
  expect(queue.status("urgent").reason).toBe("handover");
  expect(queue.stats()).toMatchObject({ running: 2, evicted: 2 });
});

it("the room is kept until the last victim has gone, and each waits again once it is released", () => {
  const { engine, queue, start } = inHandover();
  engine.release("victim1");
  expect(start(cpu("small", 1))).toEqual([]);
  expect(queue.pending()).toEqual(["victim1", "urgent", "small"]);
  engine.release("victim0");
  expect(start()).toEqual(["urgent"]);
  engine.release("urgent");
  expect(start()).toEqual(["victim0", "victim1"]);
});

it("a second task does not evict the same victims again", () => {
  expect(dispatchWith(inHandover().queue, cpu("second", 4, { priority: 1 }))).toEqual(NOTHING);
});

it("the task starts elsewhere if room appears there first", () => {
  const { engine, queue } = inHandover();
  engine.addWorker(cpu("new", 4));
  expect(queue.dispatch().started).toMatchObject([{ task: "urgent", worker: "new" }]);
});

it("the room is free to all once the task is cancelled", () => {
  const { engine, queue, start } = inHandover();
  queue.cancel("urgent");
  engine.release("victim0");
  expect(start()).toEqual(["victim0"]);
});

it("the task evicts anew if the worker is removed", () => {
  const { engine, queue } = inHandover();
  engine.addWorker(cpu("other", 4));
  engine.adopt(cpu("bystander", 4), "other");
  engine.removeWorker("w0");
  expect(dispatchWith(queue)).toEqual({ started: [], evicted: ["bystander"] });
});

it("a gang waits again only when all of it has been released", () => {
  const { engine, queue, start } = queueOn([2, 2], OPTIONS);
  queue.submitGroup(numbered("gang", 2, cpu("", 2)));
  start();
  start(cpu("urgent", 2, { priority: 1, worker: "w0" }));
  engine.release(engine.placements("w0")[0].lease);
  expect([start(), queue.pending()]).toEqual([["urgent"], []]);
  engine.release(engine.placements("w1")[0].lease);
  expect(queue.pending()).toEqual(["gang0", "gang1"]);
});

it("a grant's signal aborts, and the next grant comes only after its release", async () => {
  const { engine, queue } = queueOn([1], OPTIONS, AsyncQueue);
  const victim = await queue.acquire(cpu("victim", 1));
  const granted = queue.acquire(cpu("urgent", 1, { priority: 1 }));
  await new Promise(setImmediate);
  expect(victim.signal.reason.cause).toBe("evicted");
  expect(engine.placements()).toMatchObject([{ task: "victim" }]);
  victim.release();
  expect((await granted).task).toBe("urgent");
  expect(queue.stats().waiting).toBe(0);
});
