// `explain` keeps columns only for a large pool that is explained often, and `scoreAll` ranks whichever side of its
// matrix is shorter. The simulator's pools are mostly too small to show either.

import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { inOneOrder } from "../model/explain.js";
import { Model } from "../model/model.js";
import { checkAnswer, outcome } from "../simulator/answers.js";
import { World } from "../simulator/world.js";
import { checkInvariants, footprint, starved } from "../support/debug-core.js";
import { seedsFrom } from "../support/seeds.js";
import { copies, poolOf } from "./helpers.js";

const LARGE = 600;

/** Makes each call on an engine and on the model, which must agree. */
function checkedCalls(policy) {
  const engine = new Engine({ policy });
  const model = new Model({ policy });
  const call = (method, ...args) => {
    const actual = outcome(() => engine[method](...args));
    checkAnswer(model, method, args, actual);
    return actual;
  };
  return { engine, model, call };
}

const poolWith = (count, fields) => poolOf(Array.from({ length: count }, (_, i) => ({ id: `w${i}`, ...fields(i) })));

describe("explain on a large pool", () => {
  it.each(seedsFrom(1, 12))("agrees with the model as the pool changes, on seed %i", (seed) => {
    const random = new Random(seed);
    const world = new World(random);
    const { engine, model, call } = checkedCalls("least-loaded");
    const leases = [0];
    const changes = [
      () => leases.push(call("adopt", world.task(), world.workerId())?.lease ?? 0),
      () => leases.push(call("place", world.task())?.lease ?? 0),
      () => call("release", random.pick(leases)),
      () => call("resize", random.pick(leases), world.demands()),
      () => call("addWorker", world.worker()),
      () => call("updateWorker", world.workerId(), world.change("changed")),
      () => call("removeWorker", world.workerId()),
    ];
    for (let i = 0; i < LARGE; i++) call("addWorker", world.worker());
    for (let i = 0; i < LARGE; i++) changes[0]();
    for (let step = 0; step < 40; step++) {
      for (let left = random.between(0, 4); left > 0; left--) random.pick(changes)();
      const task = world.task();
      const { verdict, reasons, message } = engine.explain(task);
      expect({ verdict, reasons: inOneOrder(reasons) }).toEqual(model.explain(task));
      // A first call asks every worker.
      if (step % 8 === 7) expect(message).toBe(Engine.restore(engine.snapshot()).explain(task).message);
      checkInvariants(engine);
    }
  });

  it("tells apart amounts that differ only in their last digits", () => {
    const engine = poolWith(LARGE, (i) => ({ resources: { memory: 2 ** 36 + 1 + (i % 6) } }));
    for (let i = 5; i < LARGE; i += 6) engine.adopt({ resources: { memory: 3 } }, `w${i}`);
    for (const task of copies(3, { resources: { memory: 2 ** 36 + 4 } })) {
      expect(engine.explain(task).reasons).toEqual([
        { kind: "capacity", name: "memory", workers: 300 },
        { kind: "busy", name: "memory", workers: 100 },
      ]);
    }
  });

  it("tells apart workers that have room for a share on one device and on two", () => {
    const engine = poolWith(LARGE, () => ({ resources: { GPU: { devices: 2 } } }));
    for (let i = 0; i < LARGE; i++) engine.adopt({ resources: { GPU: i % 3 ? 0.2 : 0.8 } }, `w${i}`);
    for (const task of copies(3, { resources: { GPU: { devices: 2, size: 0.5 } } })) {
      expect(engine.explain(task).reasons).toEqual([{ kind: "busy", name: "GPU", workers: 200 }]);
    }
  });

  it("counts more causes than it has cohorts for, and more keys than it has columns for", () => {
    const engine = poolWith(LARGE, (i) => ({ taints: [`taint${i}`], labels: { [`key${i % 100}`]: "yes" } }));
    for (const task of copies(3, {})) expect(engine.explain(task).reasons).toHaveLength(LARGE);
    for (let i = 0; i < 100; i++) {
      const { message } = engine.explain({ selector: { [`key${i}`]: "yes" }, tolerations: [{ prefix: "" }] });
      expect(message).toBe(`6 of 600 workers fit now: 594 fail the selector on key${i}`);
    }
  });

  it("points out a name in the wrong case only while some worker has it", () => {
    const engine = poolWith(LARGE, () => ({ labels: { rack: "a" } }));
    const hasHint = () => engine.explain({ selector: { Zone: "a" } }).message.includes("workers have zone");
    expect([hasHint(), hasHint()]).toEqual([false, false]);
    engine.updateWorker("w7", { labels: { zone: "a" } });
    expect(hasHint()).toBe(true);
    engine.removeWorker("w7");
    expect(hasHint()).toBe(false);
  });

  it("holds memory from its second call, and until the calls stop", () => {
    const task = { resources: { CPU: 1 } };
    const [explained, plain] = [0, 1].map(() => poolWith(LARGE, () => ({ resources: { CPU: 4 } })));
    const held = () => footprint(explained).bytes - footprint(plain).bytes;
    for (const engine of [explained, plain]) engine.explain(task);
    explained.explain(task);
    const withColumns = held();
    for (const engine of [explained, plain]) engine.placeAll(copies(LARGE, task));
    expect(withColumns - held()).toBeGreaterThanOrEqual(4 * LARGE * Int32Array.BYTES_PER_ELEMENT);
  });

  it.each([0, 3000, 20_000, 24_000])("answers with only %i bytes to spare", (bytes) => {
    const engine = poolWith(LARGE, (i) => ({ resources: { CPU: 1 + (i % 2) } }));
    const task = { resources: { CPU: 2 } };
    const expected = engine.explain(task);
    expect(starved(engine, bytes, () => engine.explain(task))).toEqual(expected);
    checkInvariants(engine);
    expect(engine.explain(task)).toEqual(expected);
  });
});

describe("scoreAll", () => {
  const SIZES = [1, 31, 33, 270].flatMap((workers) => [1, 32, 100].map((tasks) => [workers, tasks]));

  it.each(SIZES)("agrees with the model on %i workers and %i tasks, at either precision", (workers, count) => {
    for (const [index, policy] of ["best-fit", "cost-fit"].entries()) {
      const world = new World(new Random(workers * count + index));
      const { engine, call } = checkedCalls(policy);
      for (let i = 0; i < workers; i++) call("addWorker", world.worker());
      for (let i = 0; i < workers; i++) call("adopt", world.task(), world.workerId());
      const tasks = Array.from({ length: count }, () => world.task());
      const scores = call("scoreAll", tasks);
      expect(engine.scoreAll(tasks, { into: new Float32Array(scores.length) })).toEqual(Float32Array.from(scores));
    }
  });

  it.each([
    [40, 9],
    [9, 40],
  ])("is exact in the last digit of 20 resources, on %i workers and %i tasks", (workers, count) => {
    const base = 2 ** 40;
    const needing = (short, amount) =>
      Object.fromEntries(Array.from({ length: 20 }, (_, r) => [`r${r}`, r === short ? amount : 1]));
    const capacities = (i) => Object.fromEntries(Object.keys(needing()).map((name) => [name, base + i]));
    const engine = poolWith(workers, (i) => ({ resources: capacities(i) }));
    const tasks = Array.from({ length: count }, (_, t) => ({ resources: needing((t * 19) % 20, base + t) }));
    const fits = Array.from(engine.scoreAll(tasks, { into: new Float32Array(workers * count) }), Number.isFinite);
    expect(fits).toEqual(fits.map((_, at) => at % workers >= Math.floor(at / workers)));
  });
});
