import { describe, expect, it } from "vitest";
import { oneWorker, poolOf, takers } from "./helpers.js";

const ODD_NAMES = [
  ["__proto__", "__proto__"],
  ["constructor", "constructor"],
  ["toString", "toString"],
  ["devices", "devices"],
  ["a number", "0"],
  ["a space", " "],
  ["a NUL", "a\0b"],
  ["an emoji", "🚀"],
  ["a lone high surrogate", "\ud800"],
  ["a lone low surrogate", "x\udc00"],
  ["long, with a lone surrogate", `${"x".repeat(2000)}\ud800y`],
  ["a byte-order mark", "\ufeff"],
  ["long, after a byte-order mark", `\ufeff${"x".repeat(2000)}`],
  ["long, after two byte-order marks", `\ufeff\ufeff${"x".repeat(300)}`],
  ["long, after a byte-order mark, with a lone surrogate", `\ufeff${"x".repeat(300)}\udc00`],
  ["of the greatest length", "é".repeat(4096)],
];

describe.each(ODD_NAMES)("the name that is %s", (_, name) => {
  function placeOnNamedWorker() {
    const resources = { [name]: { devices: 2 } };
    const engine = poolOf([{ id: "plain" }, { id: name, resources, labels: { [name]: name }, taints: [name] }]);
    const rules = { selector: { [name]: name }, tolerations: [name], worker: name };
    return { engine, placed: engine.place({ id: name, resources: { [name]: 0.5 }, ...rules }) };
  }

  function expectReadBack(engine, placement) {
    const { id, labels, taints, free, devices } = engine.worker(name);
    expect([id, ...taints, placement.worker, placement.task]).toEqual([name, name, name, name]);
    expect([labels, free, devices, placement.devices].map(Object.entries)).toEqual([
      [[name, name]],
      [[name, 1.5]],
      [[name, [0.5, 1]]],
      [[name, [0]]],
    ]);
  }

  it("serves as a worker, a task, a resource, a label and a taint", () => {
    const { engine, placed } = placeOnNamedWorker();
    expectReadBack(engine, placed);
    expect(engine.release(name)).toBe(true);
  });

  it("is read back unchanged after many other names", () => {
    const { engine, placed } = placeOnNamedWorker();
    engine.place({ selector: { host: [...Array(20_000).keys()] } });
    expectReadBack(engine, engine.placement(placed.lease));
  });

  it("is not found where it was never given", () => {
    const engine = oneWorker({ CPU: 1 });
    expect([engine.worker(name), engine.placement(name)]).toEqual([undefined, undefined]);
    expect(engine.place({ resources: { [name]: 1 } })).toBeNull();
    expect(engine.place(engine.prepare({ selector: { [name]: { exists: true } } }))).toBeNull();
  });

  it("takes its own decimals", () => {
    const engine = oneWorker({ [name]: 2.5 }, { decimals: { [name]: 0 } });
    expect(Object.entries(engine.worker("w").capacity)).toEqual([[name, 2]]);
  });
});

describe("names", () => {
  it.each([
    ["cpu", "CPU"],
    ["\u00e9", "e\u0301"],
    ["\ud800", "\ufffd"],
    ["a", "a\0"],
    ["a", "\ufeffa"],
  ])("%j and %j differ", (one, other) => {
    const engine = poolOf([one, other].map((id) => ({ id, resources: { [id]: 1 }, labels: { key: id } })));
    expect(takers(engine, { resources: { [other]: 1 } })).toEqual([other]);
    expect(takers(engine, { selector: { key: one } })).toEqual([one]);
    engine.place({ id: one });
    expect(engine.release(other)).toBe(false);
  });

  it("may come in objects with no prototype", () => {
    const bare = (fields) => Object.assign(Object.create(null), fields);
    const engine = poolOf([bare({ id: "w", resources: bare({ CPU: 1 }), labels: bare({ a: 1 }) })]);
    expect(engine.place(bare({ resources: bare({ CPU: 1 }), selector: bare({ a: bare({ gt: 0 }) }) })).worker).toBe(
      "w",
    );
  });

  it("may be a resource of its own on each of 10,000 workers", () => {
    const workers = Array.from({ length: 10_000 }, (_, i) => ({
      id: `w${i}`,
      resources: { CPU: 1, [`node:${i}`]: 1 },
    }));
    const placed = poolOf(workers).placeAll(workers.map(({ resources }) => ({ resources })).reverse());
    expect(placed.map(({ worker }) => worker).reverse()).toEqual(workers.map(({ id }) => id));
  });
});
