import { readFileSync } from "node:fs";
import fc from "fast-check";
import { Engine, POLICIES, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { generateTask, generateWorkers } from "../../apps/support/sample-cluster.js";
import { checkInvariants } from "../support/debug-core.js";
import { codeOf, editedCopies, resealed } from "./damage.js";
import { sampleEngine, sampleWithMovableTask } from "./sample.js";

const GIB = 2 ** 30;

describe.each([
  ["a snapshot made now", () => sampleEngine().snapshot()],
  ["the saved file of format 1", () => readFileSync(new URL("saved/version-1.bin", import.meta.url))],
])("%s", (_, bytes) => {
  it("has every worker", () => {
    const [gpu, cpu, old] = Engine.restore(bytes()).workers();
    expect(gpu).toMatchObject({
      id: "gpu",
      labels: { zone: "a", cores: "8", "\ud800": "" },
      taints: ["costly"],
      tasks: 3,
    });
    expect(gpu.free).toEqual({ CPU: 4.5, GPU: 20 * GIB, disk: 100 * 2 ** 40 });
    expect(cpu).toMatchObject({
      id: "cpu",
      maxTasks: 9,
      draining: false,
      free: { CPU: 3.9, licences: Infinity, none: 0 },
    });
    expect(old).toMatchObject({ id: "old", maxTasks: Infinity, draining: true, free: { CPU: -1, owed: -1 } });
  });

  it("has every lease, and goes on from the last", () => {
    const engine = Engine.restore(bytes());
    expect(engine.placements()).toMatchObject([
      { lease: 2, worker: "gpu", task: "train", devices: { GPU: [1] } },
      { lease: 3, worker: "cpu", task: "web" },
      { lease: 4, worker: "gpu", task: "g1" },
      { lease: 5, worker: "gpu", task: "g2" },
      { lease: 6, worker: "old" },
    ]);
    expect(engine.place({}).lease).toBe(7);
    engine.release(6);
    expect(engine.worker("old").free).toEqual({ CPU: 2 });
  });

  it("has the decimals, numeric labels and spread groups", () => {
    const engine = Engine.restore(bytes());
    engine.addWorker({ id: "archive", resources: { disk: "900Ti" } });
    expect(engine.candidates({ selector: { cores: { gt: 7 } }, tolerations: ["costly"] })).toMatchObject([
      { worker: "gpu" },
    ]);
    expect(engine.place({ worker: "cpu", spread: { group: "web", maxPerDomain: 1 } })).toBeNull();
  });

  it("has the tenants, priorities and gangs", () => {
    const queue = new Queue(Engine.restore(bytes()), { preempt: true, tenants: { ml: { quota: { CPU: 2 } } } });
    const onGpu = (id, CPU, more) =>
      queue.submit({ id, resources: { CPU }, worker: "gpu", tolerations: ["costly"], ...more });
    const evictions = () => queue.dispatch().evicted.map(({ task }) => task);
    onGpu("over-quota", 1, { tenant: "ml", preempt: false });
    expect(queue.dispatch().started).toEqual([]);
    queue.cancel("over-quota");
    onGpu("low", 6, { priority: -2 });
    expect(evictions()).toEqual(["train"]);
    onGpu("high", 7, { priority: 1 });
    expect(evictions().sort()).toEqual(["g1", "g2", "low"]);
  });
});

it.each(POLICIES)("gives the original's answers from then on, under %s", (policy) => {
  const random = new Random(1);
  const original = new Engine({ policy });
  for (const worker of generateWorkers(150, random)) original.addWorker(worker);
  let copy = Engine.restore(original.snapshot());
  for (let step = 0; step < 2000; step++) {
    const task = {
      ...generateTask(random),
      selector: random.chance(0.2) ? { model: random.pick(["T4", ["P100", "V100"]]) } : undefined,
    };
    const lease = random.between(0, 2 * step);
    expect(copy.candidates(task, 3)).toEqual(original.candidates(task, 3));
    expect(copy.place(task)).toEqual(original.place(task));
    expect(copy.release(lease)).toBe(original.release(lease));
    if (step % 97 === 0) copy = Engine.restore(copy.snapshot());
  }
});

it("reads a view into a larger buffer, and keeps no hold on it", () => {
  const padded = Uint8Array.from([1, 2, 3, ...sampleEngine().snapshot(), 4]);
  const engine = Engine.restore(padded.subarray(3, -1));
  padded.fill(0);
  expect(engine.workers()).toEqual(sampleEngine().workers());
});

describe("bad bytes", () => {
  const good = sampleEngine().snapshot();

  it("are refused when cut short or added to", () => {
    for (let length = 0; length < good.length; length += length < 64 ? 1 : 37) {
      expect(codeOf(() => Engine.restore(good.subarray(0, length)))).toBe("bad-snapshot");
    }
    expect(codeOf(() => Engine.restore(resealed([...good, 0])))).toBe("bad-snapshot");
  });

  it("are refused with any bit flipped", () => {
    for (let at = 0; at < good.length; at += 7) {
      expect(codeOf(() => Engine.restore(good.with(at, good[at] ^ (1 << (at % 8)))))).toBe("bad-snapshot");
    }
  });

  it("are refused if of a newer format, which the message says", () => {
    expect(() => Engine.restore(resealed(good.with(4, 3)))).toThrow(
      "the snapshot is of format 3, and this release reads up to format 2",
    );
  });

  it.each([undefined, "text", [1, 2], new ArrayBuffer(20), new Uint16Array(20)])(
    "are a mistake if not a Uint8Array: %s",
    (value) => {
      expect(codeOf(() => Engine.restore(value))).toBe("invalid-input");
    },
  );

  it("give a sound engine or bad-snapshot, even under a right checksum", () => {
    // Zeros are mostly the policy's empty tables, and the workers are at the end.
    const places = [...good.keys()].filter(
      (at) => at >= 8 && at < good.length - 4 && (good[at] !== 0 || at > good.length - 300),
    );
    const outcomes = new Set();
    const property = fc.property(editedCopies(good, places), (bytes) => {
      let engine = null;
      const restore = () => {
        engine = Engine.restore(bytes);
      };
      outcomes.add(codeOf(restore));
      if (!engine) return;
      checkInvariants(engine);
      for (let i = 0; i < 4; i++) engine.place({ resources: { CPU: 0.5, GPU: "1Gi" }, tolerations: [{ prefix: "" }] });
      expect(Engine.restore(engine.snapshot()).workers()).toEqual(engine.workers());
      for (const { id } of engine.workers()) engine.removeWorker(id);
      checkInvariants(engine);
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
    expect(outcomes).toEqual(new Set([undefined, "bad-snapshot"]));
  });
});

describe.each([
  ["a snapshot made now", () => sampleWithMovableTask().snapshot()],
  ["the saved file of format 2", () => readFileSync(new URL("saved/version-2.bin", import.meta.url))],
])("%s", (_, bytes) => {
  it("has all that format 1 has", () => {
    const engine = Engine.restore(bytes());
    expect(engine.workers().slice(0, 3)).toEqual(sampleEngine().workers());
    expect(engine.placements().slice(0, -1)).toEqual(sampleEngine().placements());
  });

  it("has the sizes of devices, and the rules of a movable task", () => {
    const engine = Engine.restore(bytes());
    expect(engine.placement("movable")).toMatchObject({ worker: "mixed", devices: { VRAM: [0, 2] } });
    expect(engine.move("movable", "other-rack")).toBeNull();
    expect(engine.move("movable")).toMatchObject({ worker: "same-rack" });
    expect(engine.worker("mixed").devices).toEqual({ VRAM: [16, 0, 80] });
  });
});
