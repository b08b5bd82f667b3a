import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { poolOf } from "../engine/helpers.js";

const cards = (id, CPU, ...sizes) => ({ id, resources: { CPU, GPU: { devices: sizes.length, sizes } } });

describe("planMoves on devices of different sizes", () => {
  it("does not balance by a move to a larger card that leaves the pool less even", () => {
    const engine = poolOf([cards("a", 4, 1), cards("b", 5, 1), cards("large", 9, 8)]);
    engine.adopt({ resources: { CPU: 2, GPU: { devices: 1 } }, movable: true }, "a");
    expect(engine.planMoves({ goal: "balance" }).moves.map(({ to }) => to)).toEqual(["b"]);
  });

  it("gives the same plan on the first call after a restore", () => {
    const engine = poolOf([cards("from", 2, 64), cards("x", 1, 16, 48), cards("y", 2, 16, 48)]);
    engine.adopt({ resources: { CPU: 1.5, GPU: 2 }, movable: true }, "from");
    engine.adopt({ resources: { CPU: 0.5, GPU: 8 }, movable: true }, "from");
    const restored = Engine.restore(engine.snapshot());
    const goal = { goal: "drain", workers: ["from"] } as const;
    engine.candidates({ resources: { CPU: 1 } });
    expect(restored.planMoves(goal)).toEqual(engine.planMoves(goal));
  });
});
