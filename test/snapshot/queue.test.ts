import { readFileSync } from "node:fs";
import fc from "fast-check";
import { Engine, Queue } from "taskfit";
import { describe, expect, it } from "vitest";
import { errorFrom } from "../engine/helpers.js";
import { cpu, dispatchWith, drain, numbered, queueOn } from "../queue/helpers.js";
import { checkInvariants } from "../support/debug-core.js";
import { codeOf, editedCopies, resealed } from "./damage.js";
import { SAVED_AT, sampleQueue } from "./sample-queue.js";

const restoreAt = (time, bytes) => Queue.restore(bytes, { clock: () => time });

describe.each([
  ["a snapshot made now", () => sampleQueue().snapshot()],
  ["the saved file of format 1", () => readFileSync(new URL("saved/queue-version-1.bin", import.meta.url))],
])("%s", (_, bytes) => {
  const restore = () => restoreAt(SAVED_AT, bytes());

  it("has the held tasks, the waiting ones and the totals", () => {
    const queue = restore();
    const beyondQuotas = ["past-its-quota", "past-the-default-quota"];
    expect(queue.engine.placements().map(({ task }) => task)).toEqual(["timed", "passes", "g1", "g2"]);
    expect(queue.pending()).toEqual(["large", "kept-out", "urgent", "slow", "s1", "s2", ...beyondQuotas]);
    expect(queue.stats()).toMatchObject({ waiting: 8, running: 4, started: 4, evicted: 2 });
    expect(dispatchWith(queue)).toEqual({ started: [], evicted: [] });
  });

  it("has the ages and the ends, and counts the time since it was saved", () => {
    const queue = restoreAt(SAVED_AT + 5, bytes());
    expect(queue.status("large")).toMatchObject({ waited: 35, expectedStart: 1100 });
    expect(queue.status("slow").waited).toBe(5);
  });

  it("has the held room", () => {
    const queue = restore();
    expect(queue.status("kept-out").reason).toBe("held-room");
    queue.engine.releaseAll(["timed", "passes"]);
    expect(dispatchWith(queue).started).toEqual(["large"]);
  });

  it("has the handover, and the gang that waits again after it", () => {
    const queue = restore();
    expect(queue.status("urgent").reason).toBe("handover");
    queue.engine.releaseAll(["g1", "g2"]);
    expect(dispatchWith(queue)).toEqual({ started: ["urgent"], evicted: [] });
    queue.engine.release("urgent");
    expect(dispatchWith(queue).started).toEqual(["g1", "g2"]);
  });

  it("has the order, the quotas and the tasks' rules", () => {
    const queue = restore();
    for (const id of ["x", "y"]) queue.engine.addWorker(cpu(id, 20, { labels: { kind: "spare", ssd: id === "y" } }));
    const { started } = queue.dispatch();
    expect(started.map(({ task }) => task)).toEqual(["s1", "s2", "slow"]);
    expect(started[0].worker).not.toBe(started[1].worker);
    for (const id of ["past-its-quota", "past-the-default-quota"]) expect(queue.status(id).reason).toBe("infeasible");
  });

  it("goes on evicting with a handover", () => {
    const outcome = dispatchWith(restore(), cpu("top", 3, { priority: 9, worker: "batch" }));
    expect(outcome).toEqual({ started: [], evicted: ["passes"] });
  });
});

it("a restored queue has an engine of its own, and goes on as the original does, turns included", () => {
  const original = queueOn([3]);
  original.start(...["a", "b", "c", "d"].flatMap((tenant) => numbered(tenant, 4, cpu("", 2, { tenant }))));
  const queue = Queue.restore(original.queue.snapshot());
  const started = drain({ engine: queue.engine, start: () => dispatchWith(queue).started });
  expect(original.queue.engine).toBe(original.engine);
  expect(started).toHaveLength(15);
  expect(started).toEqual(drain(original));
});

it("a queue can be saved just after the workers that it holds room on begin to drain", () => {
  const queue = sampleQueue();
  for (const { id } of queue.engine.workers()) queue.engine.updateWorker(id, { draining: true });
  expect(Queue.restore(queue.snapshot()).pending()).toEqual(queue.pending());
});

it("a queue that is saved again gives the same bytes", () => {
  const bytes = sampleQueue().snapshot();
  expect(restoreAt(SAVED_AT, bytes).snapshot()).toEqual(bytes);
});

it("a clock that starts anew takes nothing from the ages", () => {
  expect(restoreAt(0, sampleQueue().snapshot()).status("large").waited).toBe(30);
});

it.each([
  [{ clock: 0 }, "clock"],
  [{ module: {} }, "module"],
  [{ patience: 1 }, "patience"],
])("the options %j are a mistake", (options, field) => {
  const error = errorFrom(() => Queue.restore(sampleQueue().snapshot(), options));
  expect(error).toMatchObject({ code: "invalid-input", path: [field] });
});

describe("bad bytes", () => {
  const good = sampleQueue().snapshot();

  it("are refused when cut short or added to, even under a right checksum", () => {
    for (let length = 0; length < good.length; length += length < 64 ? 1 : 11) {
      const cut = good.subarray(0, length);
      expect(codeOf(() => Queue.restore(cut))).toBe("bad-snapshot");
      if (length >= 4) expect(codeOf(() => Queue.restore(resealed(cut)))).toBe("bad-snapshot");
    }
    expect(codeOf(() => Queue.restore(resealed([...good, 0])))).toBe("bad-snapshot");
  });

  it("are refused with any bit flipped", () => {
    for (let at = 0; at < good.length; at++) {
      expect(codeOf(() => Queue.restore(good.with(at, good[at] ^ (1 << (at % 8)))))).toBe("bad-snapshot");
    }
  });

  it("are refused if of a newer format or of the other kind, which the message says", () => {
    expect(() => Queue.restore(resealed(good.with(4, 2)))).toThrow("the snapshot is of format 2");
    expect(() => Queue.restore(new Engine().snapshot())).toThrow("which Engine.restore opens");
    expect(() => Engine.restore(good)).toThrow("which Queue.restore opens");
  });

  it.each([undefined, "text", new ArrayBuffer(20)])("are a mistake if not a Uint8Array: %s", (value) => {
    expect(codeOf(() => Queue.restore(value))).toBe("invalid-input");
  });

  function expectSound(queue) {
    const { engine } = queue;
    checkInvariants(engine);
    for (const id of queue.pending()) expect(queue.status(id)).toBeDefined();
    expect(Queue.restore(queue.snapshot()).stats()).toEqual(queue.stats());
    engine.addWorker(cpu("roomy", 20, { labels: { kind: "spare" } }));
    drain({ engine, start: () => dispatchWith(queue).started });
    checkInvariants(engine);
    for (const id of queue.pending()) queue.cancel(id);
    expect(queue.stats()).toMatchObject({ waiting: 0, running: 0 });
  }

  it("give a sound queue or bad-snapshot, even under a right checksum", () => {
    const outcomes = new Set();
    const property = fc.property(editedCopies(good, [...good.keys()].slice(8, -4)), (bytes) => {
      let queue = null;
      const restore = () => {
        queue = restoreAt(SAVED_AT, bytes);
      };
      outcomes.add(codeOf(restore));
      if (queue) expectSound(queue);
    });
    fc.assert(property, { seed: 1, numRuns: 1500, endOnFailure: true });
    expect(outcomes).toEqual(new Set([undefined, "bad-snapshot"]));
  });
});
