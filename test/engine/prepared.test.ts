import { describe, expect, it } from "vitest";
import { copies, countPlaced, oneWorker, poolOf, takers } from "./helpers.js";

const WORKERS = [
  { id: "west", resources: { CPU: 4, GPU: { devices: 2 } }, labels: { zone: "west" } },
  { id: "east", resources: { CPU: 4, GPU: { devices: 2 } }, labels: { zone: "east" }, taints: ["team/ml"] },
];

function eastTask() {
  return {
    resources: { CPU: "1500m", GPU: { devices: 2, size: 0.25 } },
    selector: { zone: ["east", "north"] },
    tolerations: [{ prefix: "team/" }],
  };
}

function expectPlacedEast(engine, task) {
  expect(engine.place(task)).toMatchObject({ worker: "east", devices: { GPU: [0, 1] } });
  expect(engine.worker("east").free).toEqual({ CPU: 2.5, GPU: 1.5 });
}

/** More than the engine keeps in its cache of names. */
function showManyNames(engine) {
  for (let i = 0; i < 20_000; i++) engine.place({ resources: { [`r${i}`]: 1 }, selector: { [`k${i}`]: i } });
}

describe("a prepared task", () => {
  it("gets the same answers as its spec, from every call", () => {
    const answers = (engine, task) => [
      engine.candidates(task),
      engine.scoreAll([task, {}]),
      engine.place(task),
      engine.placeAll([task, {}, task]),
      engine.adopt(task, "west"),
      engine.workers(),
    ];
    const engine = poolOf(WORKERS);
    expect(answers(engine, engine.prepare(eastTask()))).toEqual(answers(poolOf(WORKERS), eastTask()));
  });

  it("may be made before any worker has its names", () => {
    const engine = poolOf([]);
    const task = engine.prepare(eastTask());
    expect(engine.place(task)).toBeNull();
    for (const worker of WORKERS) engine.addWorker(worker);
    expectPlacedEast(engine, task);
  });

  it("is not affected by later changes to its spec", () => {
    const engine = poolOf(WORKERS);
    const spec = eastTask();
    const task = engine.prepare(spec);
    spec.resources.CPU = 99;
    spec.resources.GPU.size = 1;
    spec.selector.zone[0] = "west";
    spec.tolerations[0].prefix = "other";
    spec.worker = "west";
    expectPlacedEast(engine, task);
    expectPlacedEast(poolOf(WORKERS), task);
  });

  it("outlasts tens of thousands of other names", () => {
    const engine = poolOf([]);
    const task = engine.prepare(eastTask());
    expect(engine.place(task)).toBeNull();
    showManyNames(engine);
    for (const worker of WORKERS) engine.addWorker(worker);
    expectPlacedEast(engine, task);
    showManyNames(engine);
    expect(takers(engine, task)).toEqual(["east"]);
  });

  it("works on another engine, in that engine's decimals", () => {
    const fine = oneWorker({ CPU: 6 });
    const coarse = oneWorker({ other: 1, CPU: 6 }, { decimals: { CPU: 0 } });
    const task = fine.prepare({ resources: { CPU: 1.5 } });
    for (const engine of [fine, coarse, fine, coarse]) engine.place(task);
    expect([fine, coarse].map((engine) => engine.worker("w").free.CPU)).toEqual([3, 4]);
  });

  it("follows its worker's id as workers come and go", () => {
    const engine = poolOf([{ id: "a" }]);
    const task = engine.prepare({ worker: "a" });
    expect(engine.place(task).worker).toBe("a");
    engine.removeWorker("a");
    engine.addWorker({ id: "b" });
    expect(engine.place(task)).toBeNull();
    engine.addWorker({ id: "a" });
    expect(engine.placeAll(copies(2, task)).map(({ worker }) => worker)).toEqual(["a", "a"]);
  });
});

describe("a plain task", () => {
  it("is read afresh on every call", () => {
    const engine = oneWorker({ CPU: 10 });
    const task = { resources: { CPU: 1 } };
    const { lease } = engine.place(task);
    task.resources.CPU = 4;
    expect(countPlaced(engine, 3, task)).toBe(2);
    engine.release(lease);
    expect(engine.worker("w").free.CPU).toBe(2);
  });
});
