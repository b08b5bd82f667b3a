import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { SCORES } from "../model/scores.js";
import { countPlaced, expectRefusal, oneWorker, poolOf, takers } from "./helpers.js";

const fits = (has, asks, options) => oneWorker({ x: has }, options).place({ resources: { x: asks } }) !== null;
const stored = (amount, options) => oneWorker({ x: amount }, options).worker("w").capacity.x;

describe("rounding", () => {
  it.each([
    [0.7 + 0.1, 0.8],
    [0.1 + 0.2, 0.3],
    [1 - 0.9, 0.1],
    [4.35 * 100, 435],
    [1.1 * 1.1, 1.21],
    [1000000000.3, 1000000000.3],
    [1234567890.12345, 1234567890.12345],
    [1 / 7, 0.14285],
    [2 / 3, 0.66666],
    [0.999999, 0.99999],
    [0.000019, 0.00001],
    [1e-9, 0.00001],
    [Number.MIN_VALUE, 0.00001],
    ["1n", 0.00001],
    [-0, 0],
  ])("keeps %s as %s", (given, kept) => {
    expect(stored(given)).toBe(kept);
  });

  it("fits seven sevenths and ten tenths in 1, and no more", () => {
    expect(countPlaced(oneWorker({ x: 1 }), 20, { resources: { x: 1 / 7 } })).toBe(7);
    expect(countPlaced(oneWorker({ x: 1 }), 20, { resources: { x: 0.1 } })).toBe(10);
  });

  it("charges the smallest unit for any positive request", () => {
    expect(countPlaced(oneWorker({ x: 0.00003 }), 9, { resources: { x: 1e-300 } })).toBe(3);
  });

  it("fits exactly enough, and not one unit more, at any size", () => {
    const text = (units) => `${units}e-5`;
    const units = fc.bigInt({ min: 1n, max: 10n ** 15n - 2n });
    fc.assert(
      fc.property(units, (has) => fits(text(has), text(has)) && !fits(text(has), text(has + 1n))),
      { seed: 1, numRuns: 300 },
    );
  });

  it("notices one unit taken from the largest capacity", () => {
    const engine = oneWorker({ x: 9e13 });
    const { lease } = engine.place({ resources: { x: 0.00001 } });
    expect(engine.place({ resources: { x: 9e13 } })).toBeNull();
    engine.release(lease);
    expect(engine.place({ resources: { x: 9e13 } })).not.toBeNull();
  });

  it("does not drift", () => {
    const engine = oneWorker({ x: 1000 });
    const placed = engine.placeAll(Array.from({ length: 3000 }, (_, i) => ({ resources: { x: (i % 7) / 13 } })));
    for (const { lease } of placed) engine.release(lease);
    expect(engine.worker("w").free.x).toBe(1000);
  });
});

describe("a request of 0", () => {
  it.each([0, -0, "0", "0Gi", { devices: 0 }])("%j is the same as none", (amount) => {
    const engine = oneWorker({ CPU: 1 });
    expect(engine.place({ resources: { GPU: amount } })).toStrictEqual({ lease: expect.any(Number), worker: "w" });
    expect(engine.worker("w").free).toEqual({ CPU: 1 });
  });

  it("fits a worker that is past its capacity", () => {
    const engine = oneWorker({ CPU: 1 });
    engine.adopt({ resources: { CPU: 2 } }, "w");
    expect(engine.place({ resources: { CPU: 0 } })).not.toBeNull();
  });
});

describe("range", () => {
  const HUGE = [9e13 + 1, 2 ** 63 / 1e5, 2 ** 64 / 1e5, 2 ** 63, 2 ** 64, 1e300, Number.MAX_VALUE, "1Ei"];

  it.each([...HUGE, { devices: 64, size: 9e13 }])("refuses a worker of %j, and names the option", (disk) => {
    const engine = oneWorker({ disk: 1 });
    expectRefusal(engine, () => engine.addWorker({ id: "big", resources: { disk } }), "limit", "disk", "decimals");
    expectRefusal(engine, () => engine.updateWorker("w", { resources: { disk } }), "limit", "disk", "decimals");
  });

  it("gives advice that can be pasted, whatever the name", () => {
    const engine = poolOf([]);
    const add = () => engine.addWorker({ id: "w", resources: { "ephemeral-storage": "100Ti" } });
    expectRefusal(engine, add, "limit", 'new Engine({ decimals: { "ephemeral-storage": 0 } })');
  });

  it.each([...HUGE, Infinity])("fits a task of %s nowhere finite", (x) => {
    const engine = poolOf([
      { id: "plain", resources: { x: 9e13 } },
      { id: "devices", resources: { x: { devices: 64 } } },
      { id: "endless", resources: { x: Infinity } },
    ]);
    expect(takers(engine, { resources: { x } })).toEqual(["endless"]);
  });

  it.each([65, 2 ** 32 + 1, 2 ** 53, 2 ** 64, 1e300])("fits a task of %s devices nowhere", (devices) => {
    expect(fits({ devices: 64 }, { devices })).toBe(false);
    expect(fits({ devices: 64 }, { devices, size: 0.5 })).toBe(false);
  });

  it("refuses a debt that would wrap", () => {
    const engine = oneWorker({ x: 1 });
    const adopt = () => engine.adopt({ resources: { x: 9e13 } }, "w");
    adopt();
    expect(engine.worker("w").free.x).toBe(1 - 9e13);
    expectRefusal(engine, adopt, "limit", "resources.x");
  });
});

describe("decimals", () => {
  it.each([
    [0, 1, 9e18],
    [1, 1.9, 9e17],
    [2, 1.98, 9e16],
    [3, 1.987, 9e15],
    [4, 1.9876, 9e14],
    [5, 1.98765, 9e13],
  ])("%i keeps 1.987654 as %s, and reaches %s", (count, kept, largest) => {
    const options = { decimals: { x: count } };
    expect(stored(1.987654, options)).toBe(kept);
    expect(fits(largest, largest, options)).toBe(true);
    const engine = poolOf([], options);
    expectRefusal(engine, () => engine.addWorker({ id: "w", resources: { x: largest * 1.01 } }), "limit", "decimals");
  });

  it("makes the smallest unit larger, for that resource alone", () => {
    const engine = oneWorker({ disk: "1Ei", CPU: 1, slots: 3 }, { decimals: { disk: 0, slots: 0 } });
    expect(countPlaced(engine, 9, { resources: { disk: "1Pi", CPU: 0.1, slots: 0.1 } })).toBe(3);
    expect(engine.worker("w").free).toEqual({ disk: 1021 * 2 ** 50, CPU: 0.7, slots: 0 });
  });
});

describe("Infinity", () => {
  it("never runs out", () => {
    const engine = oneWorker({ x: Infinity });
    expect(countPlaced(engine, 100, { resources: { x: 9e13 } })).toBe(100);
    expect(engine.worker("w")).toMatchObject({ capacity: { x: Infinity }, free: { x: Infinity } });
  });

  it("can become finite, and then counts what is held", () => {
    const engine = oneWorker({ x: Infinity });
    countPlaced(engine, 3, { resources: { x: 2.5 } });
    engine.updateWorker("w", { resources: { x: 10 } });
    expect(engine.worker("w").free.x).toBe(2.5);
  });

  it.each(Object.keys(SCORES))("is left out of the %s score, as 0 is", (policy) => {
    const scoreOn = (resources, asked) => {
      const engine = oneWorker(resources, { policy });
      engine.place({ resources: asked });
      return engine.candidates({ resources: asked });
    };
    expect(scoreOn({ CPU: 4, x: Infinity, y: 0 }, { CPU: 1, x: 5 })).toEqual(scoreOn({ CPU: 4 }, { CPU: 1 }));
  });
});
