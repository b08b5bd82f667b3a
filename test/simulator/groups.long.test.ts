import { describe, expect, it } from "vitest";
import { followGroup, STRATEGIES } from "../model/groups.js";
import { seedsFrom } from "../support/seeds.js";
import { checkPuzzle, PUZZLES, pools, some } from "./groups.js";

describe.each(Object.entries(PUZZLES))("a small group with %s", (_name, puzzle) => {
  it.each(STRATEGIES)("is placed by %s exactly when brute force can", (strategy) => {
    const outcomes = seedsFrom(0, 200).map((seed) => checkPuzzle(puzzle, strategy, seed));
    expect(new Set(outcomes).size).toBe(2);
  });
});

describe.each([
  ["alike", () => ({ resources: { CPU: 2, GPU: 0.5 } })],
  ["all different", (i) => ({ resources: { CPU: 1 + (i % 977) / 1000, GPU: 0.2 + i / 10_000 } })],
])("3,000 members that are %s", (_name, member) => {
  const tasks = some(3000, member);
  const small = (count) => some(count, (i) => ({ id: `w${i}`, resources: { CPU: 8, GPU: { devices: 2 } } }));
  const giant = { id: "giant", resources: { CPU: 6000, GPU: 1500 } };

  it.each([
    ["pack", small(3000), [1, 750]],
    ["spread", small(800), [800, 800]],
    ["spread", small(3000), [3000, 3000]],
    ["strict-spread", small(3000), [3000, 3000]],
    ["strict-pack", [...small(100), giant], [1, 1]],
  ])("are placed by %s", (strategy, workers, [fewest, most]) => {
    const [engine, model] = pools(workers);
    const placements = engine.placeGroup(tasks, strategy);
    followGroup(model, tasks, strategy, placements);
    const used = new Set(placements.map(({ worker }) => worker)).size;
    expect(used).toBeGreaterThanOrEqual(fewest);
    expect(used).toBeLessThanOrEqual(most);
  });

  it.each(STRATEGIES)("are refused by %s where there is too little, and nothing is held", (strategy) => {
    const [engine, model] = pools(small(500));
    expect(engine.placeGroup(tasks, strategy)).toBeNull();
    expect(engine.workers()).toEqual(model.workers());
    expect(engine.place(tasks[0])).toEqual(model.place(tasks[0]));
  });
});
