import { Engine } from "taskfit";
import { FixedResourceManager, matchesLabels, parseResources, toSelector } from "taskfit/ray";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { takers } from "../engine/helpers.js";
import { AWKWARD, expectError } from "./helpers.js";

function acquire(manager, ...bundles) {
  manager.requestResources({ bundles });
  return manager.acquireResources({ bundles });
}

describe("FixedResourceManager", () => {
  it("agrees with a ledger of BigInts, on a budget with a name for each of 300 nodes", () => {
    const random = new Random(1);
    const toNumber = (units) => Number(`${units}e-5`);
    const toNumbers = (entries) => Object.fromEntries([...entries].map(([name, units]) => [name, toNumber(units)]));
    const names = [...AWKWARD, ...Array.from({ length: 300 }, (_, index) => `node:10.0.0.${index}`)];
    const free = new Map(names.map((name) => [name, BigInt(random.between(0, 300_000))]));
    const manager = new FixedResourceManager(toNumbers(free));
    const book = (bundles, sign) => {
      for (const [name, units] of bundles.flatMap((bundle) => [...bundle]))
        free.set(name, free.get(name) + sign * units);
    };
    const held = [];
    for (let step = 0; step < 1500; step++) {
      const choices = [random.pick(names), random.pick(names), random.pick(AWKWARD)];
      const bundle = () => new Map([1, 2].map(() => [random.pick(choices), BigInt(random.between(1, 40_000))]));
      const bundles = Array.from({ length: random.between(1, 3) }, bundle);
      const lease = acquire(manager, ...bundles.map(toNumbers));
      book(bundles, -1n);
      expect(lease !== null).toBe(choices.every((name) => free.get(name) >= 0n));
      if (lease) held.push({ lease, bundles });
      else book(bundles, 1n);
      if (held.length < 40) continue;
      const [ended] = held.splice(random.between(0, held.length - 1), 1);
      manager.freeResources(ended.lease);
      book(ended.bundles, 1n);
    }
    expect(Object.entries(manager.availableResources())).toEqual(Object.entries(toNumbers(free)));
  });

  it("rounds each bundle before it sums them", () => {
    const sixths = Array.from({ length: 6 }, () => ({ CPU: 1 / 6 }));
    const manager = new FixedResourceManager({ CPU: 0.99996 });
    expect(manager.describeRequest({ bundles: sixths }).requiredResources).toEqual({ CPU: 0.99996 });
    expect(acquire(manager, ...sixths)?.bundles).toEqual(sixths);
    expect(manager.describeRequest({ bundles: [{ a: 1e-9 }, { a: 1e-9 }] }).requiredResources).toEqual({ a: 0.00002 });
  });

  it("never wraps a sum", () => {
    const manager = new FixedResourceManager({ memory: 9e13 });
    const bundles = [{ memory: 8e13 }, { memory: 8e13 }, { memory: 8e13 + 0.5, disk: 1e300 }];
    expect(manager.describeRequest({ bundles }).requiredResources).toEqual({ memory: 24e13 + 0.5, disk: 1e300 });
    expect(acquire(manager, bundles[0], bundles[0], bundles[0])).toBeNull();
    expect(acquire(manager, { memory: 1e300 })).toBeNull();
    expect(manager.availableResources()).toEqual({ memory: 9e13 });
  });

  it("never runs out of an infinite entry", () => {
    const manager = new FixedResourceManager({ dataset: Number.POSITIVE_INFINITY });
    const leases = [1, 1e300, 1e300].map((dataset) => acquire(manager, { dataset }));
    for (const lease of leases) manager.freeResources(lease);
    expect(manager.availableResources()).toEqual({ dataset: Number.POSITIVE_INFINITY });
  });

  it("shares no object with its caller", () => {
    const budget = { CPU: 4 };
    const request = { bundles: [{ CPU: 1 }] };
    const manager = new FixedResourceManager(budget);
    manager.requestResources(request);
    const lease = manager.acquireResources(request);
    budget.CPU = 0;
    request.bundles[0].CPU = 2;
    expect(lease.bundles).toEqual([{ CPU: 1 }]);
    lease.bundles[0].CPU = 3;
    expectError(() => manager.freeResources(lease), "lease");
    expect(manager.hasResourcesReady({ bundles: [{ CPU: 1 }] })).toBe(true);
    expect(manager.availableResources()).toEqual({ CPU: 3 });
  });

  it("counts leases that need nothing", () => {
    const manager = new FixedResourceManager({ CPU: 0 });
    const lease = acquire(manager, {}, {});
    manager.cancelResourceRequest(lease);
    manager.freeResources(lease);
    expectError(() => manager.freeResources(lease), "lease");
  });

  it("tells apart enough requests that some share a hash", () => {
    const random = new Random(2);
    const manager = new FixedResourceManager({ CPU: 1 });
    const requests = Array.from({ length: 100_000 }, () => ({
      bundles: [{ other: random.next(), more: random.next() }],
    }));
    const isCancelled = (request) => {
      try {
        manager.cancelResourceRequest(request);
        return true;
      } catch {
        return false;
      }
    };
    const [registered, strangers] = [requests.slice(0, 50_000), requests.slice(50_000)];
    for (const request of registered) manager.requestResources(request);
    expect(strangers.some(isCancelled)).toBe(false);
    expect(registered.every(isCancelled)).toBe(true);
  });

  it.each([
    [undefined, "totalResources", "invalid-input"],
    [{}, "totalResources", "invalid-input"],
    [{ CPU: -1 }, "totalResources.CPU", "invalid-input"],
    [{ CPU: Number.NaN }, "totalResources.CPU", "invalid-input"],
    [{ CPU: "4" }, "totalResources.CPU", "invalid-input"],
    [{ memory: 9e13 + 1 }, "totalResources.memory", "limit"],
  ])("refuses the budget %o", (budget, field, code) => {
    expectError(() => new FixedResourceManager(budget), field, code);
  });

  it.each([
    ...[-1, Number.NaN, Number.POSITIVE_INFINITY, "1", null, true].map((GPU) => [
      { bundles: [{ CPU: 1 }, { GPU }] },
      "bundles[1].GPU",
    ]),
    [null, "request"],
    [{ bundles: { CPU: 1 } }, "bundles"],
    [{ bundles: [[1]] }, "bundles[0]"],
    [{ bundles: [{ CPU: 1 }], strategy: 1 }, "strategy"],
    [{ bundles: [{ CPU: 1 }], stratgy: "SPREAD" }, "stratgy"],
  ])("refuses the request %j everywhere", (request, field) => {
    const manager = new FixedResourceManager({ CPU: 1, GPU: 1 });
    const ops = [
      "requestResources",
      "cancelResourceRequest",
      "hasResourcesReady",
      "acquireResources",
      "describeRequest",
    ];
    for (const op of ops) expectError(() => manager[op](request), field);
    expect(manager.availableResources()).toEqual({ CPU: 1, GPU: 1 });
  });

  it.each([-1, 0.5, undefined])("refuses to annotate %s slots", (count) => {
    const manager = new FixedResourceManager({ CPU: 1 });
    expectError(() => manager.annotate(manager.describeRequest({ bundles: [{ CPU: 1 }] }), count), "count");
  });
});

describe("parseResources", () => {
  it.each([
    ['{"disk": 2, "lic": 1}', { disk: 2, lic: 1 }],
    ['{"a": -1, "a": 2}', { a: 2 }],
    ["{'CPU': 64, 'GPU': 4, 'CustomLabel': 1}", { CPU: 64, GPU: 4, CustomLabel: 1 }],
    [`'{"disk":2}'`, { disk: 2 }],
    [String.raw`"{\"disk\":2}"`, { disk: 2 }],
    ['"{"disk":2}"', { disk: 2 }],
    [`"{'disk':2}"`, { disk: 2 }],
    ["'{'disk':2}'", { disk: 2 }],
    ["{disk:2}", { disk: 2 }],
    ["{disk: 2,}", { disk: 2 }],
    ["{node:10.0.0.1:1, accelerator_type:A100 : 0.5}", { "node:10.0.0.1": 1, "accelerator_type:A100": 0.5 }],
    ['\n{\n"disk": 2.5,\n"a,}:": 1e3, "none": -0}\n', { disk: 2.5, "a,}:": 1000, none: 0 }],
    ["{__proto__: 1}", { ["__proto__"]: 1 }],
    ["{ }", {}],
  ])("reads %s", (text, resources) => {
    expect(Object.entries(parseResources(text))).toEqual(Object.entries(resources));
  });

  it("reads whatever JSON.stringify writes, quoted once more or not", () => {
    const names = [...AWKWARD, 'a"b', "it's", "back\\slash\\", "\n\t\u0001", "é 漢", " padded "];
    const resources = Object.fromEntries(names.map((name, index) => [name, 10 ** (index * 4 - 9)]));
    const json = JSON.stringify(resources);
    for (const text of [json, JSON.stringify(json), `'${json}'`]) expect(parseResources(text)).toEqual(resources);
  });

  it.each([
    ...["", " ", "[1]", "2", "disk=2", "{", "{,}", "{a}", "{:1}", "{a:}", "{a:1,,}", "{a:1}}", "{a:1 b:2}"],
    ...["{a:1e3 b:2}", "{a: -1 b:2}", "{a:1;b:2}", "{a:4GB\nb:2}", "{“a”: 1}", "{‘a’: 1}", "{`a`: 1}"],
    ...['{"a":1 "b":2}', '{"a:1}', '{"a":{"b":1}}', `"'{a:1}'"`, `'{a:1}"`, null],
  ])("refuses %j", (text) => {
    expectError(() => parseResources(text), "resources");
  });

  it.each(['"1"', "-1", "true", "null", "NaN", "1e999", "0x10", "4GB", "[1]"])("refuses the amount %s", (amount) => {
    expectError(() => parseResources(`{"a": ${amount}}`), "resources.a");
  });
});

describe("label selectors", () => {
  const NODES = { a: { k: "a" }, b: { k: "b" }, c: { k: "c" }, empty: { k: "" }, none: {} };

  it.each([
    ["a", ["a"]],
    ["A", []],
    ["", ["empty"]],
    ["!a", ["b", "c", "empty", "none"]],
    ["in(a,b)", ["a", "b"]],
    ["in( a, b )", ["a", "b"]],
    ["!in(a,b)", ["c", "empty", "none"]],
    ["in", []],
  ])("%j matches %j, alone and on the engine", (condition, matched) => {
    const engine = new Engine();
    for (const [id, labels] of Object.entries(NODES)) engine.addWorker({ id, labels });
    expect(Object.keys(NODES).filter((id) => matchesLabels({ k: condition }, NODES[id]))).toEqual(matched);
    expect(takers(engine, { selector: toSelector({ k: condition }) })).toEqual(matched);
  });

  it("needs every condition to hold", () => {
    const labels = { "ray.io/node-id": "n1", zone: "a", "": "any key is ignored" };
    expect(matchesLabels({}, labels)).toBe(true);
    expect(matchesLabels({ "ray.io/node-id": "n1", zone: "a", constructor: "!x" }, labels)).toBe(true);
    expect(matchesLabels({ "ray.io/node-id": "n1", zone: "b" }, labels)).toBe(false);
  });

  it("takes the longest key and value, and does not match a longer label", () => {
    const value = "v".repeat(63);
    const key = `${"p".repeat(253)}/${value}`;
    expect(matchesLabels({ [key]: value }, { [key]: value })).toBe(true);
    expect(matchesLabels({ [key]: value }, { [key]: value.repeat(100) })).toBe(false);
  });

  it.each([
    ...["in()", "in(a,)", "IN(a)", "!", "!!a", "exists()", "(a,b)", "in(a", "in(!a)", "a,b", "a b", "-a", "a_", "a\n"],
    ...["é", "v".repeat(64), 1, null],
  ])("refuses the condition %j, even after a mismatch", (condition) => {
    expectError(() => matchesLabels({ first: "missing", k: condition }, {}), "selector.k");
  });

  it.each(["", "__proto__", "a/b/c", "/a", "a/", "a b", "k".repeat(64), `${"p".repeat(254)}/k`])(
    "refuses the key %j",
    (key) => {
      expect(() => matchesLabels({ [key]: "a" }, {})).toThrow(/^selector.*expected a key/);
    },
  );
});
