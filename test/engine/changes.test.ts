import { describe, expect, it } from "vitest";
import { copies, expectRefusal, oneWorker, poolOf, stateOf } from "./helpers.js";

const freeOn = (engine) => engine.worker("w").free;
const gpusOn = (engine) => engine.worker("w").devices.GPU;

describe("leases and ids", () => {
  it("never issues a lease twice, so a stale one frees nothing", () => {
    const engine = oneWorker({ CPU: 1 });
    const leases = Array.from({ length: 1000 }, () => {
      const { lease } = engine.place({ resources: { CPU: 1 } });
      engine.release(lease);
      return lease;
    });
    const held = engine.place({ resources: { CPU: 1 } });
    expect(new Set(leases).size).toBe(1000);
    expect(leases.every((lease) => Number.isSafeInteger(lease) && lease > 0)).toBe(true);
    expect(leases.some((lease) => engine.release(lease))).toBe(false);
    expect(engine.placements()).toEqual([held]);
  });

  it("does not take a nearby number, or its text, for a lease", () => {
    const engine = oneWorker({});
    const { lease } = engine.place({});
    for (const other of [0, -lease, lease + 0.5, lease + 2 ** 32, Number.NaN, Infinity, String(lease), ""]) {
      expect([engine.release(other), engine.placement(other)]).toEqual([false, undefined]);
    }
    expect(engine.release(lease)).toBe(true);
  });

  it("knows a task by its id only while it is held", () => {
    const engine = oneWorker({ CPU: 1 });
    expect(engine.place({ id: "t", resources: { CPU: 2 } })).toBeNull();
    const placed = engine.place({ id: "t" });
    expect(placed).toStrictEqual({ lease: expect.any(Number), worker: "w", task: "t" });
    expect([engine.placement("t"), engine.placement(placed.lease)]).toStrictEqual([placed, placed]);
    engine.release(placed.lease);
    expect(engine.placement("t")).toBeUndefined();
    expect(engine.place({ id: "t" }).lease).not.toBe(placed.lease);
  });

  it("lists placements oldest first", () => {
    const engine = poolOf([{ id: "a" }, { id: "b" }]);
    const placed = engine.placeAll([..."babab"].map((worker) => ({ worker })));
    engine.resize(placed[0].lease, {});
    engine.release(placed[2].lease);
    expect(engine.placements()).toEqual([placed[0], placed[1], placed[3], placed[4]]);
    expect(engine.placements("b")).toEqual([placed[0], placed[4]]);
    expect(engine.placements("absent")).toEqual([]);
  });
});

describe("removeWorker", () => {
  it("returns what the worker held, now released, and the id starts clean", () => {
    const engine = oneWorker({ GPU: { devices: 2 } });
    const held = engine.placeAll(["x", "y"].map((id) => ({ id, resources: { GPU: 1 } })));
    expect(engine.removeWorker("w")).toEqual(held);
    expect([engine.worker("w"), engine.place({})]).toEqual([undefined, null]);
    engine.addWorker({ id: "w" });
    expect([engine.release("x"), engine.release(held[1].lease)]).toEqual([false, false]);
    const empty = { labels: {}, taints: [], capacity: {}, free: {}, devices: {} };
    expect(engine.workers()).toStrictEqual([{ id: "w", draining: false, tasks: 0, maxTasks: Infinity, ...empty }]);
  });
});

describe("updateWorker", () => {
  it("replaces each given field whole, and keeps the others", () => {
    const engine = poolOf([{ id: "w", resources: { a: 1, b: 2 }, labels: { x: 1, y: 2 }, taints: ["t"], maxTasks: 3 }]);
    const before = engine.worker("w");
    engine.updateWorker("w", { labels: { z: true }, taints: undefined });
    expect(engine.worker("w")).toEqual({ ...before, labels: { z: "true" } });
    engine.updateWorker("w", { resources: { b: 5 }, taints: [], maxTasks: Infinity });
    const changed = { labels: { z: "true" }, taints: [], maxTasks: Infinity, capacity: { b: 5 }, free: { b: 5 } };
    expect(engine.worker("w")).toEqual({ ...before, ...changed });
  });

  it.each([
    [{ draining: true }, { draining: false }],
    [{ maxTasks: 0 }, { maxTasks: 2 }],
    [{ taints: ["t"] }, { taints: [] }],
    [{ labels: {} }, { labels: { zone: "a" } }],
    [{ resources: {} }, { resources: { CPU: 2 } }],
  ])("%j keeps the tasks and takes no more, until %j", (close, open) => {
    const engine = poolOf([{ id: "w", resources: { CPU: 2 }, labels: { zone: "a" } }]);
    const task = { resources: { CPU: 1 }, selector: { zone: "a" } };
    const held = engine.place(task);
    engine.updateWorker("w", close);
    expect([engine.placements(), engine.place(task)]).toEqual([[held], null]);
    engine.updateWorker("w", open);
    expect(engine.place(task)).not.toBeNull();
    expect(freeOn(engine)).toEqual({ CPU: 0 });
  });

  it("below what is used shows a debt, which blocks only that resource", () => {
    const engine = oneWorker({ CPU: 8, memory: 8 });
    engine.place({ resources: { CPU: 6 } });
    engine.updateWorker("w", { resources: { CPU: 4, memory: 8 } });
    expect(freeOn(engine)).toEqual({ CPU: -2, memory: 8 });
    expect(engine.place({ resources: { CPU: 0.00001 } })).toBeNull();
    expect(engine.place({ resources: { memory: 8 } })).not.toBeNull();
  });

  it("adds, resizes and takes away devices around those in use", () => {
    const engine = oneWorker({ GPU: { devices: 4, size: 10 } });
    engine.adopt({ resources: { GPU: 6 } }, "w", { GPU: [1] });
    engine.updateWorker("w", { resources: { GPU: { devices: 2, size: 4 } } });
    expect(gpusOn(engine)).toEqual([4, -2]);
    engine.updateWorker("w", { resources: { GPU: { devices: 3, size: 8 } } });
    expect(gpusOn(engine)).toEqual([8, 2, 8]);
  });

  it.each([
    [{ devices: 2 }, { devices: 1 }],
    [{ devices: 2 }, undefined],
    [{ devices: 2 }, 2],
    [2, { devices: 2 }],
  ])("refuses to turn %j into %j while it is in use", (before, after) => {
    const engine = oneWorker({ GPU: before });
    const { lease } = engine.place({ resources: { GPU: 2 } });
    const update = () => engine.updateWorker("w", { labels: { new: true }, resources: { CPU: 1, GPU: after } });
    expectRefusal(engine, update, "invalid-input", "resources.GPU");
    engine.release(lease);
    update();
    expect(engine.worker("w").capacity.CPU).toBe(1);
  });
});

describe("adopt", () => {
  it("records a task whatever the rules say", () => {
    const engine = poolOf([{ id: "w", resources: { CPU: 2 }, taints: ["t"], maxTasks: 0, draining: true }]);
    const task = { id: "t", resources: { CPU: 3, disk: 5 }, selector: { zone: "a" }, worker: "other" };
    expect(engine.adopt(task, "w")).toStrictEqual({ lease: expect.any(Number), worker: "w", task: "t" });
    expect(freeOn(engine)).toEqual({ CPU: -1, disk: -5 });
    engine.release("t");
    expect(freeOn(engine)).toEqual({ CPU: 2 });
  });

  it("uses the devices that it is given, even full ones", () => {
    const engine = oneWorker({ GPU: { devices: 4 } });
    expect(engine.adopt({ resources: { GPU: 2 } }, "w", { GPU: [3, 1] }).devices).toEqual({ GPU: [1, 3] });
    engine.adopt({ resources: { GPU: 0.25 } }, "w", { GPU: [3] });
    expect(gpusOn(engine)).toEqual([1, 0, 1, -0.25]);
  });

  it("otherwise chooses as place does, or the emptiest if none has room", () => {
    const engine = oneWorker({ GPU: { devices: 2 } });
    const chosen = [0.6, 0.3, 0.5, 0.7].map((GPU) => engine.adopt({ resources: { GPU } }, "w").devices.GPU);
    expect(chosen).toEqual([[0], [0], [1], [1]]);
    expect(gpusOn(engine)).toEqual([0.1, -0.2]);
  });

  it.each([
    [1.5, [0.25, 0.25, 1]],
    [6, [-1, -1, -1]],
    [5, [-0.66667, -0.66667, -0.66666]],
    [{ devices: 1, size: 3 }, [-2, 1, 1]],
  ])("splits %j, which no devices fit, evenly", (GPU, free) => {
    const engine = oneWorker({ GPU: { devices: 3 } });
    const { lease } = engine.adopt({ resources: { GPU } }, "w");
    expect(gpusOn(engine)).toEqual(free);
    engine.release(lease);
    expect(gpusOn(engine)).toEqual([1, 1, 1]);
  });

  it("counts a device as 1 where the worker has none", () => {
    const engine = oneWorker({ GPU: 4 });
    engine.adopt({ resources: { GPU: { devices: 3 }, TPU: { devices: 2, size: 8 } } }, "w");
    expect(freeOn(engine)).toEqual({ GPU: 1, TPU: -16 });
  });
});

describe("resize", () => {
  it("replaces all the resources, under the same lease", () => {
    const engine = oneWorker({ CPU: 4, memory: 8, disk: 2 });
    const placed = engine.place({ id: "t", resources: { CPU: 3, memory: 8 } });
    expect(engine.resize("t", { CPU: 4, disk: 1 })).toStrictEqual(placed);
    expect(freeOn(engine)).toEqual({ CPU: 0, memory: 8, disk: 1 });
  });

  it.each([{ CPU: 4.00001 }, { CPU: 1, disk: 1 }, { CPU: { devices: 1 } }, { GPU: 1.5 }])(
    "to %j returns null, though another worker has room",
    (resources) => {
      const engine = oneWorker({ CPU: 4, GPU: { devices: 2 } });
      engine.place({ id: "t", resources: { CPU: 2, GPU: 2 } });
      engine.addWorker({ id: "large", resources: { CPU: 99, GPU: 99, disk: 99 } });
      const before = stateOf(engine);
      expect(engine.resize("t", resources)).toBeNull();
      expect(stateOf(engine)).toEqual(before);
    },
  );

  it("returns null for a task that is not held", () => {
    expect(oneWorker({ CPU: 1 }).resize("t", { CPU: 1 })).toBeNull();
  });

  it("never moves a share to another device", () => {
    const engine = oneWorker({ GPU: { devices: 2 } });
    const [{ lease }] = engine.placeAll(copies(2, { resources: { GPU: 0.4 } }));
    expect(engine.resize(lease, { GPU: 0.7 })).toBeNull();
    expect(engine.resize(lease, { GPU: 0.6 }).devices).toEqual({ GPU: [0] });
  });

  it("keeps its devices when it needs more, and some of them when it needs fewer", () => {
    const engine = oneWorker({ GPU: { devices: 4 } });
    const { lease } = engine.adopt({ resources: { GPU: 2 } }, "w", { GPU: [2, 3] });
    expect(engine.resize(lease, { GPU: 0.5 }).devices).toEqual({ GPU: [2] });
    expect(engine.resize(lease, { GPU: 2 }).devices).toEqual({ GPU: [0, 2] });
  });

  it("always shrinks, even in debt on a draining worker", () => {
    const engine = poolOf([{ id: "w", resources: { CPU: 1 }, draining: true, maxTasks: 0 }]);
    const { lease } = engine.adopt({ resources: { CPU: 9, disk: 9 } }, "w");
    expect(engine.resize(lease, { CPU: 5, disk: 9 })).not.toBeNull();
    expect(freeOn(engine)).toEqual({ CPU: -4, disk: -9 });
    expect(engine.resize(lease, { CPU: 6 })).toBeNull();
  });
});
