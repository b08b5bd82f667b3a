import { Engine, POLICIES, planCapacity, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { checkInvariants } from "../support/debug-core.js";
import { copies, expectRefusal, oneWorker, poolOf } from "./helpers.js";

const cards = (...sizes) => ({ GPU: { devices: sizes.length, sizes } });
const asking = (GPU) => ({ resources: { GPU } });
const freeOn = (engine) => engine.worker("w").devices.GPU;

function devicesFor(resources, ...requests) {
  const placed = oneWorker(resources).placeAll(requests.map(asking));
  return placed.map((placement) => placement?.devices.GPU ?? null);
}

describe("devices of different sizes", () => {
  it("give a share the one with the least free that has room", () => {
    expect(devicesFor(cards(80, 16, 24), 20, 10, 70, 7, 11)).toEqual([[2], [1], [0], [0], null]);
  });

  it.each(POLICIES)("are taken whole from the smallest up, by %s", (policy) => {
    const engine = oneWorker(cards(80, 16, 0, 24), { policy });
    const { lease, devices } = engine.place(asking({ devices: 2 }));
    expect([devices.GPU, engine.task(lease).resources.GPU]).toEqual([[1, 3], 40]);
    expect(engine.place(asking({ devices: 2 }))).toBeNull();
  });

  it("give a whole number those of size 1, where there are so many", () => {
    expect(devicesFor(cards(1, 0.5, 4, 1), 2, 2, 3)).toEqual([[0, 3], null, [2]]);
  });

  it("are the same as `size` when they are equal", () => {
    const [listed, single] = [oneWorker(cards(8, "8")), oneWorker({ GPU: { devices: 2, size: 8 } })];
    expect(listed.snapshot()).toEqual(single.snapshot());
  });

  it("leave a lease what it took of each, when their sizes change and when restored", () => {
    const engine = oneWorker(cards(16, 24, 80));
    const { lease } = engine.place(asking({ devices: 2 }));
    engine.updateWorker("w", { resources: cards(0, 30, 80) });
    expect(freeOn(engine)).toEqual([-16, 6, 80]);
    engine.updateWorker("w", { resources: { GPU: { devices: 3, size: 20 } } });
    const restored = Engine.restore(engine.snapshot());
    expect(freeOn(restored)).toEqual([4, -4, 20]);
    restored.release(lease);
    expect(freeOn(restored)).toEqual([20, 20, 20]);
    checkInvariants(restored);
  });

  it("are adopted beside a resource that the worker lacks", () => {
    const engine = oneWorker(cards(16, 0, 80));
    engine.adopt({ resources: { GPU: { devices: 2 }, licence: 1 } }, "w", { GPU: [0, 1] });
    expect(freeOn(engine)).toEqual([0, -80, 80]);
  });

  it("keep their numbers when all are out of service", () => {
    const engine = oneWorker({ GPU: { devices: 2 } });
    engine.place(asking(0.5));
    engine.updateWorker("w", { resources: cards(0, 0) });
    expect(freeOn(Engine.restore(engine.snapshot()))).toEqual([-0.5, 0]);
    expect(engine.explain(asking({ devices: 1 })).verdict).toBe("infeasible");
  });

  it("count toward a quota at their own sizes", () => {
    const queue = new Queue(oneWorker(cards(16, 80, 24)), { tenants: { a: { quota: { GPU: 50 } } } });
    for (const id of "xyz") queue.submit({ id, tenant: "a", ...asking({ devices: 1 }) });
    queue.dispatch();
    expect(queue.stats().tenants.a).toMatchObject({ running: 2, used: { GPU: 40 } });
  });

  it("can be a plan's worker type", () => {
    const plan = planCapacity(
      [...copies(2, asking(60)), ...copies(4, asking(16))],
      [{ id: "t", resources: cards(80, 16, 0) }],
    );
    expect(plan.workers).toHaveLength(2);
  });

  it("fit a lease on as many resources as may list them", () => {
    const sizes = Array.from({ length: 64 }, (_, device) => device + 1);
    const each = (count, amount) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`r${i}`, amount]));
    const engine = oneWorker({ ...each(256, { devices: 64 }), ...each(64, { devices: 64, sizes }) });
    expect(engine.place({ resources: each(256, { devices: 64 }) })).not.toBeNull();
    checkInvariants(Engine.restore(engine.snapshot()));
    expectRefusal(engine, () => engine.addWorker({ id: "x", resources: each(65, { devices: 64, sizes }) }), "limit");
  });

  it.each([
    [{ devices: 3, sizes: [1, 2] }, "resources.GPU.sizes:"],
    [{ devices: 2, size: 1, sizes: [1, 2] }, "resources.GPU.sizes:"],
    [{ devices: 1, sizes: 1 }, "resources.GPU.sizes:"],
    [{ devices: 2, sizes: [1, -1] }, "resources.GPU.sizes[1]:"],
    [{ devices: 2, sizes: [Infinity, 1] }, "resources.GPU.sizes[0]:"],
    [{ sizes: [1] }, "resources.GPU.devices:"],
  ])("refuse %j", (GPU, field) => {
    const engine = oneWorker(cards(1, 2));
    expectRefusal(engine, () => engine.updateWorker("w", { resources: { GPU } }), "invalid-input", field);
  });

  it("are not for a task", () => {
    const engine = poolOf([]);
    expectRefusal(engine, () => engine.place({ resources: cards(1) }), "invalid-input", "resources.GPU.sizes");
  });
});
