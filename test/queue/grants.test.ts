import { AsyncQueue, Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { oneWorker } from "../engine/helpers.js";
import { cpu, queueOn } from "./helpers.js";

const urgent = cpu("urgent", 1, { priority: 1 });

describe("grant", () => {
  it("is the one that acquire gave, by lease or id, until it is released", async () => {
    const { queue } = queueOn([1], {}, AsyncQueue);
    const grant = await queue.acquire(cpu("runs", 1));
    queue.acquire(cpu("waits", 1));
    for (const handle of ["runs", grant.lease]) expect(queue.grant(handle)).toBe(grant);
    grant.release();
    for (const handle of ["runs", grant.lease, "waits", "unknown"]) expect(queue.grant(handle)).toBeUndefined();
  });

  describe.each([
    ["placed", (engine) => engine.place(cpu("old", 1)) && engine],
    ["adopted", (engine) => engine.adopt(cpu("old", 1), "w") && engine],
    ["restored", (engine) => engine.place(cpu("old", 1)) && Engine.restore(engine.snapshot())],
  ])("of a task that was %s", (_, withOldTask) => {
    it("tells of its eviction", async () => {
      const queue = new AsyncQueue(withOldTask(oneWorker({ CPU: 1 })), { preempt: true });
      const { signal } = queue.grant("old");
      await queue.acquire(urgent);
      expect(signal.reason).toMatchObject({ name: "AbortError", cause: "evicted" });
    });

    it("tells that its worker was removed", () => {
      const engine = withOldTask(oneWorker({ CPU: 1 }));
      const { signal } = new AsyncQueue(engine).grant("old");
      engine.removeWorker("w");
      expect(signal.reason).toMatchObject({ name: "AbortError", cause: "worker-removed" });
    });

    it("has aborted if it is first asked for in a handover, which its release ends", async () => {
      const queue = new AsyncQueue(withOldTask(oneWorker({ CPU: 1 })), { preempt: true, handover: true });
      const granted = queue.acquire(urgent);
      await new Promise(setImmediate);
      expect(queue.grant("old").signal.aborted).toBe(true);
      queue.grant("old").release();
      expect((await granted).task).toBe("urgent");
    });
  });
});

describe.each([false, true])("with handover %s, and an urgent task just behind", (handover) => {
  const wrapped = async (depth, call) => (depth === 0 ? call() : await wrapped(depth - 1, call));

  it.each([0, 1, 5])("a grant arrives held and not aborted through %d more async functions", async (depth) => {
    const { engine, queue } = queueOn([1], { preempt: true, handover }, AsyncQueue);
    const arriving = wrapped(depth, () => queue.acquire(cpu("low", 1)));
    const granted = Promise.resolve().then(() => queue.acquire(urgent));
    const grant = await arriving;
    expect([grant.signal.aborted, engine.placement("low")?.lease]).toEqual([false, grant.lease]);
    grant.signal.addEventListener("abort", grant.release);
    expect((await granted).task).toBe("urgent");
  });
});
