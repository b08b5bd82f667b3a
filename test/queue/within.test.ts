import { Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { checkInvariants } from "../support/debug-core.js";
import { cpu, idsIn, numbered } from "./helpers.js";

const WITHIN = { within: "rack" };

const racksOf = (placements) => [...new Set(placements.map(({ worker }) => worker.split("/")[0]))].join();

function queueOnRacks(racks, size, options) {
  const engine = new Engine();
  for (let i = 0; i < racks * size; i++) {
    const rack = Math.floor(i / size);
    engine.addWorker({ id: `${rack}/${i % size}`, resources: { CPU: 4 }, labels: { rack } });
  }
  return { engine, queue: new Queue(engine, options) };
}

function fill(engine, priorityOn) {
  for (const { id, labels } of engine.workers()) {
    for (let i = 0; i < 2; i++) engine.adopt(cpu(`${id}#${i}`, 2, { priority: priorityOn(Number(labels.rack)) }), id);
  }
}

describe("a gang within a rack", () => {
  it("waits while the free room is in different racks", () => {
    const { engine, queue } = queueOnRacks(3, 2);
    fill(engine, () => 0);
    queue.submitGroup(numbered("g", 2, cpu("", 2)), "pack", WITHIN);
    for (const id of ["0/0#0", "1/0#0", "2/0#0"]) {
      engine.release(id);
      expect(queue.dispatch().started).toEqual([]);
    }
    expect(queue.status("g0").reason).toBe("busy");
    engine.release("1/1#0");
    expect(racksOf(queue.dispatch().started)).toBe("1");
  });

  it("is infeasible if no rack is large enough", () => {
    const { queue } = queueOnRacks(3, 2);
    queue.submitGroup(numbered("g", 3, cpu("", 4)), "pack", WITHIN);
    expect(queue.status("g0").reason).toBe("infeasible");
  });

  it.each([undefined, 0, 2])("is not starved by small tasks under a patience of %s", (patience) => {
    const { engine, queue } = queueOnRacks(4, 5, { patience });
    const random = new Random(1);
    fill(engine, () => 0);
    queue.submitGroup(numbered("g", 10, cpu("", 2)), "spread", WITHIN);
    for (let step = 0; step < 1500 && queue.status("g0"); step++) {
      queue.submit(cpu(`small${step}`, 2));
      engine.release(random.pick(engine.placements()).lease);
      queue.dispatch();
    }
    const gang = engine.placements().filter(({ task }) => task.startsWith("g"));
    expect([gang.length, racksOf(gang).length]).toEqual([10, 1]);
  });

  it.each([
    [3, 6],
    [12, 6],
    [12, 70],
  ])("of %i evicts in the rack of the lowest priority, in racks of %i", (members, size) => {
    const { engine, queue } = queueOnRacks(8, size, { preempt: true });
    fill(engine, (rack) => (rack === 6 ? 1 : 2));
    queue.submitGroup(numbered("g", members, cpu("", 2, { priority: 5 })), "pack", WITHIN);
    const { started, evicted } = queue.dispatch();
    expect([racksOf(started), racksOf(evicted), evicted.length]).toEqual(["6", "6", members]);
  });

  it("evicts the fewest, in the rack that has the most room already", () => {
    const { engine, queue } = queueOnRacks(8, 6, { preempt: true });
    fill(engine, () => 0);
    engine.releaseAll(["1/0#0", "5/0#0", "5/1#0", "7/0#0"]);
    queue.submitGroup(numbered("g", 10, cpu("", 2, { priority: 5 })), "pack", WITHIN);
    const { evicted } = queue.dispatch();
    expect([racksOf(evicted), evicted.length]).toEqual(["5", 8]);
  });

  it("keeps its options through a snapshot and an eviction", () => {
    const first = queueOnRacks(2, 2, { preempt: true });
    first.queue.submitGroup(numbered("g", 2, cpu("", 4)), "pack", WITHIN);
    first.queue.dispatch();
    const queue = Queue.restore(first.queue.snapshot());
    queue.engine.adopt(cpu("other", 4, { priority: 9 }), "1/0");
    queue.submit(cpu("urgent", 4, { priority: 5, worker: "0/0" }));
    expect(idsIn(queue.dispatch().evicted)).toEqual(["g0", "g1"]);
    const restored = Queue.restore(queue.snapshot());
    expect(restored.dispatch().started).toEqual([]);
    restored.engine.release("other");
    expect(racksOf(restored.dispatch().started)).toBe("1");
    checkInvariants(restored.engine);
  });

  it("is not submitted with bad options", () => {
    const { queue } = queueOnRacks(1, 1);
    expect(() => queue.submitGroup([{ id: "a" }], "pack", { within: 3 })).toThrow(/^within: /);
    expect(queue.pending()).toEqual([]);
  });
});
