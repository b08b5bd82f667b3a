import { AsyncQueue } from "taskfit";
import { expect, it } from "vitest";
import { checkInvariants } from "../support/debug-core.js";
import { cpu, numbered, queueOn } from "./helpers.js";

/** Two large tasks of one shape wait, and room is held for the first. */
function withRoomHeld() {
  const setting = queueOn([4], { patience: 1 });
  expect(setting.start(cpu("running", 1), ...numbered("large", 2, cpu("", 4)), cpu("passes", 1))).toHaveLength(2);
  expect(setting.start(cpu("kept-out", 1))).toEqual([]);
  return setting;
}

it("does not hand a cancelled task's reservation to the next of its shape", () => {
  const { engine, queue } = withRoomHeld();
  queue.cancel("large0");
  checkInvariants(engine);
  expect(queue.pending()).toEqual(["large1", "kept-out"]);
});

it("lets others have the room once every task that it could be held for is cancelled", () => {
  const { engine, queue, start } = withRoomHeld();
  for (const id of ["large0", "large1"]) queue.cancel(id);
  checkInvariants(engine);
  expect(start()).toEqual(["kept-out"]);
});

it("gives up a reservation on a worker that has become too small", () => {
  const { engine, start } = withRoomHeld();
  engine.updateWorker("w0", { resources: { CPU: 3 } });
  checkInvariants(engine);
  expect(start()).toEqual(["kept-out"]);
});

it("survives a task that is cancelled in mid-dispatch, just after it was found not to fit", async () => {
  const { engine, queue } = queueOn([4], { preempt: true }, AsyncQueue);
  const controller = new AbortController();
  const victim = await queue.acquire(cpu("victim", 4));
  victim.signal.addEventListener("abort", () => {
    controller.abort("cancelled");
    checkInvariants(engine);
  });
  engine.addWorker({ id: "small", resources: { CPU: 1 } });
  const tooLarge = queue
    .acquire(cpu("too-large", 5, { priority: 2 }), { signal: controller.signal })
    .catch((reason) => reason);
  const urgent = await queue.acquire(cpu("urgent", 4, { priority: 1 }));
  expect([urgent.worker, await tooLarge]).toEqual(["w0", "cancelled"]);
  checkInvariants(engine);
});
