import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { poolOf } from "./helpers.js";

describe("min-fragmentation", () => {
  it("learns to keep a gap for the share that will fill it", () => {
    const engine = poolOf([{ id: "w", resources: { GPU: { devices: 2 } } }], { policy: "min-fragmentation" });
    for (let i = 0; i < 64; i++) engine.release(engine.place({ resources: { GPU: 0.3 } }).lease);
    engine.adopt({ resources: { GPU: 0.7 } }, "w", { GPU: [0] });
    engine.adopt({ resources: { GPU: 0.5 } }, "w", { GPU: [1] });
    // The fullest device is 0, but 0.3 then fits on each.
    expect(engine.place({ resources: { GPU: 0.2 } }).devices).toEqual({ GPU: [1] });
  });

  it("learns to leave a scarce label to the tasks that need it", () => {
    const workers = ["rare", "common", "common"].map((kind, i) => ({
      id: `w${i}`,
      resources: { slots: 10 },
      labels: { kind },
    }));
    const engine = poolOf(workers, { policy: "min-fragmentation" });
    for (let i = 0; i < 16; i++)
      engine.release(engine.place({ resources: { slots: 1 }, selector: { kind: "rare" } }).lease);
    expect(engine.place({ resources: { slots: 1 } }).worker).toBe("w1");
  });

  it("learns nothing from questions, or from tasks that no worker could hold", () => {
    const random = new Random(1);
    const workers = generateWorkers(50, random);
    const [quiet, pestered] = [0, 1].map(() => poolOf(workers, { policy: "min-fragmentation" }));
    for (let i = 0; i < 300; i++) {
      const task = generateTask(random);
      pestered.candidates({ resources: { GPU: 0.01 } });
      pestered.place({ resources: { CPU: 1e9, GPU: 1 } });
      expect(pestered.place(task)).toEqual(quiet.place(task));
    }
  });
});

describe("placeAll with optimize", () => {
  it("finds a packing that neither the given order nor largest first does", () => {
    const workers = ["a", "b"].map((id) => ({ id, resources: { CPU: 10 } }));
    const tasks = [5, 4, 3, 3, 3, 2].map((CPU) => ({ resources: { CPU } }));
    expect(poolOf(workers).placeAll(tasks)).toContain(null);
    expect(poolOf(workers).placeAll(tasks, { optimize: true })).not.toContain(null);
  });

  it("does the same on the devices of one worker", () => {
    const engine = poolOf([{ id: "w", resources: { GPU: { devices: 2 } } }]);
    const tasks = [0.5, 0.4, 0.3, 0.3, 0.3, 0.2].map((GPU, i) => ({ id: `t${i}`, resources: { GPU } }));
    expect(engine.placeAll(tasks, { optimize: true }).map((result) => result?.task)).toEqual(tasks.map(({ id }) => id));
    expect(engine.worker("w").devices.GPU).toEqual([0, 0]);
  });

  /** Tasks that ask for about as much CPU and memory as the workers have. */
  function tightBatch() {
    const random = new Random(3);
    const workers = Array.from({ length: 12 }, (_, i) => ({ id: `w${i}`, resources: { CPU: 32, memory: 60 } }));
    const task = () => ({ resources: { CPU: random.between(2, 12), memory: random.between(2, 24) } });
    return { workers, tasks: Array.from({ length: 55 }, task) };
  }

  it.each([{ CPU: 1e9 }, { memory: "64Gi" }, { CPU: Infinity }])(
    "is not put off by a task that asks for %o",
    (resources) => {
      const { workers, tasks } = tightBatch();
      const alone = poolOf(workers).placeAll(tasks, { optimize: true });
      expect(alone.filter(Boolean).length).toBeGreaterThan(poolOf(workers).placeAll(tasks).filter(Boolean).length);
      expect(poolOf(workers).placeAll([...tasks, { resources }], { optimize: true })).toEqual([...alone, null]);
    },
  );

  it("without devices, counts every resource and not only the scarcest", () => {
    const engine = poolOf([{ id: "w", resources: { CPU: 10, memory: 10 } }]);
    const tasks = [{ CPU: 10 }, { CPU: 9, memory: 9 }].map((resources) => ({ resources }));
    expect(engine.placeAll(tasks, { optimize: true }).map(Boolean)).toEqual([false, true]);
  });

  it("keeps spread rules", () => {
    const engine = poolOf(["a", "b", "c"].map((id) => ({ id, resources: { CPU: 4 } })));
    const replicas = Array.from({ length: 5 }, () => ({
      resources: { CPU: 1 },
      spread: { group: "web", maxPerDomain: 1 },
    }));
    const large = Array.from({ length: 3 }, () => ({ resources: { CPU: 3 } }));
    const results = engine.placeAll([...large, ...replicas], { optimize: true });
    expect(
      results
        .slice(3)
        .flatMap((result) => result?.worker ?? [])
        .sort(),
    ).toEqual(["a", "b", "c"]);
  });

  it("gives the same answer every time", () => {
    const random = new Random(2);
    const workers = generateWorkers(20, random);
    const tasks = Array.from({ length: 150 }, () => generateTask(random));
    expect(poolOf(workers).placeAll(tasks, { optimize: true })).toEqual(
      poolOf(workers).placeAll(tasks, { optimize: true }),
    );
  });

  it("names a bad option", () => {
    expect(() => new Engine().placeAll([], { optimise: true })).toThrow(/^optimise: unknown field/);
    expect(() => new Engine().placeAll([], { optimize: 1 })).toThrow(/^optimize: expected true or false, got 1/);
  });
});
