import { POLICIES } from "taskfit";
import { describe, expect, it } from "vitest";
import { oneWorker, poolOf, stateOf } from "./helpers.js";

const TASK = { resources: { CPU: 2 } };

/** The scales are 16 for CPU and 64 for memory. */
function mixedPool(policy) {
  const workers = [
    { id: "large", resources: { CPU: 12, memory: 64 } },
    { id: "tiny", resources: { CPU: 1, memory: 8 } },
    { id: "small", resources: { CPU: 3, memory: 16 } },
    { id: "medium", resources: { CPU: 8, memory: 16 } },
  ];
  const engine = poolOf(workers, { policy });
  engine.adopt({ resources: { CPU: 6, memory: 16 } }, "large");
  engine.adopt({ resources: { CPU: 2 } }, "medium");
  return engine;
}

describe.each([
  ["best-fit", { small: 3 / 16 + 16 / 64, medium: 6 / 16 + 16 / 64, large: 6 / 16 + 48 / 64 }],
  ["first-fit", { large: 0, small: 0, medium: 0 }],
  ["least-loaded", { small: 0, medium: 2 / 8 / 2, large: (6 / 12 + 16 / 64) / 2 }],
  ["cost-fit", { medium: 0.625 + 1 / 3, small: 0.4375 + 1 / 1, large: 1.125 + 1 / 3 }],
])("%s", (policy, scores) => {
  const ranked = Object.entries(scores).map(([worker, score]) => ({ worker, score: expect.closeTo(score, 5) }));

  it("ranks the candidates, and places on the first", () => {
    const engine = mixedPool(policy);
    expect(engine.candidates(TASK)).toEqual(ranked);
    for (const limit of [0, 1, 2, 9]) expect(engine.candidates(TASK, limit)).toEqual(ranked.slice(0, limit));
    expect(engine.place(TASK).worker).toBe(ranked[0].worker);
  });

  it("scores a row a task and a column a worker, and changes nothing", () => {
    const engine = mixedPool(policy);
    const before = stateOf(engine);
    const [large, small, medium] = [scores.large, scores.small, scores.medium].map((score) => expect.closeTo(score, 5));
    const matrix = engine.scoreAll([{ resources: { CPU: 13 } }, TASK]);
    expect([...matrix]).toEqual([Infinity, Infinity, Infinity, Infinity, large, Infinity, small, medium]);
    expect(stateOf(engine)).toEqual(before);
  });
});

describe("ties", () => {
  it.each(POLICIES)("go to the worker added earliest under %s, and one added again is last", (policy) => {
    const workers = ["z", "a", "m"].map((id) => ({ id, resources: { CPU: 4 } }));
    const engine = poolOf(workers, { policy });
    const order = () => engine.candidates(TASK).map(({ worker }) => worker);
    engine.updateWorker("z", { resources: { CPU: 4 } });
    expect(order()).toEqual(["z", "a", "m"]);
    engine.removeWorker("z");
    engine.addWorker(workers[0]);
    expect(order()).toEqual(["a", "m", "z"]);
  });

  it("go first to the fewest tasks under least-loaded", () => {
    const engine = poolOf([{ id: "a" }, { id: "b" }], { policy: "least-loaded" });
    expect(engine.placeAll([{}, {}, {}, {}]).map(({ worker }) => worker)).toEqual(["a", "b", "a", "b"]);
  });
});

describe("the default policy, best-fit", () => {
  it("scales by the largest capacity that is present, devices summed", () => {
    const engine = oneWorker({ GPU: 2 });
    const score = () => engine.scoreAll([{}])[0];
    expect(score()).toBe(1);
    engine.addWorker({ id: "large", resources: { GPU: { devices: 3, size: 3 } } });
    expect(score()).toBe(2 / 16);
    engine.removeWorker("large");
    expect(score()).toBe(1);
  });

  it("counts a debt as nothing free", () => {
    const engine = oneWorker({ CPU: 4, memory: 6 });
    engine.adopt({ resources: { CPU: 9 } }, "w");
    expect(engine.candidates({})).toEqual([{ worker: "w", score: 6 / 8 }]);
  });
});
