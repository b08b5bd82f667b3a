// `within` and `near` against brute force, on pools that keep changing under the core's counts of places.

import assert from "node:assert/strict";
import { Engine, POLICIES } from "taskfit";
import { describe, expect, it } from "vitest";
import { Random } from "../../apps/support/random.js";
import { canPlace, domainsOf, followGroup, STRATEGIES, shareDomain } from "../model/groups.js";
import { checkInvariants, starved } from "../support/debug-core.js";
import { checkError } from "../support/errors.js";
import { seedsFrom } from "../support/seeds.js";
import { PUZZLES, pools, some } from "./groups.js";

const OPTIONS = [{ within: "zone" }, { near: ["row"] }, { within: "zone", near: ["row"] }, { near: ["row", "zone"] }];

const cpus = (count, CPU) => some(count, () => ({ resources: { CPU } }));

/** Rows reach across zones, and some workers lack either. */
function workerFrom(random, puzzle, id) {
  const worker = puzzle.worker(random);
  const labels = { zone: random.pick(["a", "a", "b", "b", undefined]), row: random.pick([1, 1, 2, undefined]) };
  return { id, ...worker, labels: { ...worker.labels, ...JSON.parse(JSON.stringify(labels)) } };
}

/** Returns whether the group was placed. */
function checkGroup(engine, model, tasks, strategy, options) {
  const zones = domainsOf([...model.pool.values()], options.within);
  const fitsIn = (key) =>
    zones.flatMap((zone) => domainsOf(zone, key)).some((domain) => canPlace(domain, tasks, strategy));
  const [fits, tightest] = [fitsIn(undefined), options.near?.find(fitsIn)];
  const placements = engine.placeGroup(tasks, strategy, options);
  expect(placements !== null).toBe(fits);
  if (!placements) return false;
  followGroup(model, tasks, strategy, placements, options);
  expect(
    shareDomain(
      placements.map(({ worker }) => model.pool.get(worker)),
      tightest,
    ),
  ).toBe(true);
  return true;
}

function runPuzzle(puzzle, strategy, seed) {
  const random = new Random(seed);
  const workers = some(random.between(3, 6), (i) => workerFrom(random, puzzle, `w${i}`));
  const both = pools(workers, random.pick(POLICIES));
  const [engine, model] = both;
  const kinds = some(2, () => puzzle.task(random));
  return some(6, () => {
    const { id } = random.pick(workers);
    const worker = workerFrom(random, puzzle, id);
    const [held] = engine.placements();
    const change = random.between(0, 3);
    for (const pool of both) {
      if (change === 0) pool.updateWorker(id, { labels: worker.labels });
      if (change === 1) pool.removeWorker(id);
      if (change === 1) pool.addWorker(worker);
      if (change === 2 && held) pool.release(held.lease);
    }
    const tasks = some(random.between(1, 4), () => random.pick(kinds));
    return checkGroup(engine, model, tasks, strategy, random.pick(OPTIONS));
  });
}

/** Racks of so many workers with 4 CPUs each. */
function racksOf(sizes, policy) {
  const engine = new Engine({ policy });
  for (const [rack, size] of sizes.entries()) {
    for (let i = 0; i < size; i++) engine.addWorker({ id: `${rack}/${i}`, resources: { CPU: 4 }, labels: { rack } });
  }
  return engine;
}

function racksTaken(engine, tasks, strategy) {
  const placements = engine.placeGroup(tasks, strategy, { within: "rack" });
  return placements && [...new Set(placements.map(({ worker }) => worker.split("/")[0]))].join();
}

describe.each(Object.entries(PUZZLES))("a group in domains, with %s", (_name, puzzle) => {
  it.each(STRATEGIES)("is placed by %s as tightly as brute force can", (strategy) => {
    const outcomes = seedsFrom(300, 12).flatMap((seed) => runPuzzle(puzzle, strategy, seed));
    expect(new Set(outcomes).size).toBe(2);
  });
});

describe("a group within a rack", () => {
  it.each(POLICIES)("takes the least room that is enough under %s, in small racks and large", (policy) => {
    for (const strategy of ["pack", "spread", "strict-spread"]) {
      const engine = racksOf([100, 19, 20, 39, 20], policy);
      const taken = some(9, () => racksTaken(engine, cpus(20, 3), strategy));
      expect(taken).toEqual(["2", "4", "3", "0", "0", "0", "0", "0", null]);
    }
  });

  it("takes more kinds of task in turn than it keeps counts for", () => {
    const engine = racksOf([1, 2, 3, 4]);
    for (const CPU of [...some(24, (i) => 0.5 + (i % 12) / 4), 0.5]) {
      const expected = Math.ceil(4 / Math.floor(4 / CPU)) - 1;
      expect(racksTaken(engine, cpus(4, CPU))).toBe(String(expected));
      engine.releaseAll(engine.placements().map(({ lease }) => lease));
    }
  });

  it("gives the same answer when memory is short, or places nothing", () => {
    const outcomes = some(24, (step) => {
      const engine = racksOf([...some(60, () => 3), 2]);
      // This grows the scratch space, so that the counts are the first to go short.
      engine.placeGroup(cpus(200, 9));
      try {
        return starved(engine, step * 500, () => racksTaken(engine, cpus(2, 3)));
      } catch (error) {
        return `${error.code}, ${engine.placements().length} held`;
      } finally {
        checkInvariants(engine);
      }
    });
    expect(new Set(outcomes)).toEqual(new Set(["limit, 0 held", "60"]));
  });

  it("may be empty, and finds no domain of a label that nobody has", () => {
    expect(racksOf([1]).placeGroup([], "pack", { within: "zone" })).toEqual([]);
    expect(racksOf([1]).placeGroup([{}], "pack", { within: "zone" })).toBeNull();
    expect(racksOf([1]).placeGroup([{}], "pack", { near: ["zone", "__proto__"] })).toHaveLength(1);
  });

  it.each([
    [null, ["options"]],
    [{ inside: "rack" }, ["inside"]],
    [{ within: "" }, ["within"]],
    [{ within: ["rack"] }, ["within"]],
    [{ near: "rack" }, ["near"]],
    [{ near: ["rack", 3] }, ["near", 1]],
    [{ near: some(17, String) }, ["near"]],
  ])("refuses the options %j", (options, path) => {
    const engine = racksOf([1]);
    assert.throws(
      () => engine.placeGroup([{}], "pack", options),
      (error) => checkError(error) && String(error.path) === String(path),
    );
    expect(engine.placements()).toEqual([]);
  });
});
