// Pools so large and alike that searches waste enough to make histograms, rows of vacancies and columns of needs.

import { Engine } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { canPlace, followGroup } from "../model/groups.js";
import { Model } from "../model/model.js";
import { checkInvariants, starved } from "../support/debug-core.js";
import { seedsFrom } from "../support/seeds.js";

const WORKERS = 150;

function both(workers) {
  const [engine, model] = [new Engine(), new Model()];
  for (const worker of workers) for (const side of [engine, model]) side.addWorker(worker);
  return { engine, model };
}

describe("spread rules in a pool whose domains are mostly full", () => {
  const rulesOn = (random) => ({
    labels: { zone: random.between(1, 3), rack: random.between(1, 50), disk: random.pick(["ssd", "ssd", "hdd"]) },
    taints: random.chance(0.1) ? ["spot"] : [],
    draining: random.chance(0.05),
  });
  const workerOf = (random, id) => ({ id, resources: { CPU: 64 }, ...rulesOn(random) });

  /** A call that finds no memory must leave the model's answers true, so it is not passed on. */
  function placeStarved(engine, task, bytes) {
    try {
      return starved(engine, bytes, () => engine.place(task));
    } catch (error) {
      expect(error.code).toBe("limit");
      return engine.place(task);
    }
  }

  it.each([
    [{ maxSkew: 1 }],
    [{ maxPerDomain: 1 }],
    [{ by: "rack", maxSkew: 1 }],
    [{ by: "rack", maxPerDomain: 2 }],
    [{ by: "zone", maxSkew: 2 }],
  ])("places as a full scan does under %j, while tasks and workers come and go", (limit) => {
    const random = new Random(1);
    const ids = Array.from({ length: WORKERS }, (_, index) => `w${index}`);
    const { engine, model } = both(ids.map((id) => workerOf(random, id)));
    const task = { resources: { CPU: 1 }, spread: { group: "web", ...limit } };
    const tasks = [task, { ...task, tolerations: ["spot"] }, { ...task, selector: { disk: "ssd" } }];
    const onBoth = (call) => [engine, model].map(call);
    for (let step = 0; step < 600; step++) {
      const placed = { ...random.pick(tasks), id: `t${step}` };
      const answer = step % 7 === 0 ? placeStarved(engine, placed, random.between(0, 600)) : engine.place(placed);
      expect(answer?.worker).toBe(model.place(placed)?.worker);
      const [gone, worker] = [`t${random.between(0, step)}`, workerOf(random, random.pick(ids))];
      const { id, ...fields } = worker;
      if (random.chance(0.5)) onBoth((side) => side.release(gone));
      if (random.chance(0.1)) onBoth((side) => side.updateWorker(id, fields));
      if (random.chance(0.03)) onBoth((side) => [side.removeWorker(id), side.addWorker(worker)]);
      checkInvariants(engine);
    }
  });
});

describe("a group on one worker, where most have room for only part of it", () => {
  const GPUS = [0.3, 0.4, 0.6, 0.7, 1, { devices: 1 }, { devices: 2, size: 0.6 }];
  const SELECTORS = [undefined, undefined, { zone: [1, 2] }, { zone: { not: 1 } }, [{ zone: 2 }, { zone: 3 }]];
  const TOLERATIONS = [["team/*"], ["team/red", "spot"], ["*"], ["team/r*", "spot"]];

  it.each(seedsFrom(1, 4))("is placed exactly when brute force can place it, seed %i", (seed) => {
    const random = new Random(seed);
    const workerOf = (_, index) => ({
      id: `w${index}`,
      resources: { GPU: { devices: random.chance(0.05) ? 4 : 2, size: seed % 2 === 0 ? 1 : 1.5 } },
      maxTasks: random.chance(0.5) ? 2 : 6,
      labels: { zone: random.between(1, 3) },
      taints: random.chance(0.3) ? [random.pick(["team/red", "team/blue", "spot"])] : [],
    });
    const taskOf = () => ({
      resources: { GPU: random.pick(GPUS) },
      selector: random.pick(SELECTORS),
      tolerations: random.pick(TOLERATIONS),
    });
    const { engine, model } = both(Array.from({ length: 2 * WORKERS }, workerOf));
    const outcomes = new Set();
    for (let step = 0; step < 120; step++) {
      const tasks = Array.from({ length: random.between(2, 4) }, taskOf);
      const placements = engine.placeGroup(tasks, "strict-pack");
      if (placements) followGroup(model, tasks, "strict-pack", placements);
      else expect([...model.pool.values()].some((worker) => canPlace([worker], tasks, "strict-pack"))).toBe(false);
      outcomes.add(placements !== null);
      checkInvariants(engine);
    }
    expect(outcomes.size).toBe(2);
  });
});
