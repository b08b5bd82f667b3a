// `placeColumns` and `releaseAll` on one engine, against `place` and `release` row by row on its twin.

import assert from "node:assert/strict";
import { Random } from "../../apps/support/random.js";
import { placementsOf, releaseEach, tasksOf } from "../model/columns.js";
import { World } from "../simulator/world.js";
import { checkInvariants } from "../support/debug-core.js";
import { poolOf, stateOf } from "./helpers.js";

const ROUNDS = 4;

/** Returns how many rows were placed, and how many refused. */
function checkRowByRow(seed, policy, { workers, rows }) {
  const random = new Random(seed);
  const world = new World(random);
  const pool = Array.from({ length: workers }, () => world.worker());
  const [bulk, single] = [poolOf(pool, { policy }), poolOf(pool, { policy })];
  const counts = { placed: 0, refused: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const columns = world.columns(random.between(rows >> 1, rows));
    const result = bulk.placeColumns(world.withPrepared(columns, random.pick([bulk, bulk, single])));
    const expected = tasksOf(columns).map((task) => single.place(task));
    assert.deepEqual(placementsOf(bulk, result), expected);
    for (const lease of result.leases) assert.deepEqual(bulk.task(lease), single.task(lease));
    counts.placed += result.placed;
    counts.refused += expected.length - result.placed;

    const ended = world.column(result.leases.length, () => random.pick(result.leases));
    assert.equal(bulk.releaseAll(ended), releaseEach(single, ended));
    const [gone, added] = [pool.splice(random.between(0, pool.length - 1), 1)[0], world.worker()];
    pool.push(added);
    for (const engine of [bulk, single]) {
      engine.removeWorker(gone.id);
      engine.addWorker(added);
    }
    checkInvariants(bulk);
  }
  assert.deepEqual(stateOf(bulk), stateOf(single));
  return counts;
}

/** The seeds must between them place at least one batch's worth of rows, and refuse some. */
export function checkSeeds(seeds, policy, size) {
  const counts = seeds.map((seed) => checkRowByRow(seed, policy, size));
  assert(counts.reduce((sum, { placed }) => sum + placed, 0) >= size.rows, "too few rows fit");
  assert(
    counts.some(({ refused }) => refused > 0),
    "every row fits",
  );
}
