// Evening out utilisation. The imbalance is the sum, over every worker's resources, of the square of its utilisation less
// the pool's. Round after round, it makes each move that lowers that by a bar, which then falls.

import { Lease } from "../../ledger/lease";
import { occupy, vacate } from "../../ledger/occupancy";
import { totalTaken } from "../../ledger/room";
import { Worker } from "../../ledger/worker";
import { fits } from "../../match/spread";
import { Host, Layout, Mover } from "./layout";
import { countPlace, measurePool, poolUseOf, used } from "./pool-use";
import { cheapestOfSample } from "./sample";

/** So many hosts are compared for each move. */
const SAMPLE = 256;
const BAR_FACTOR = 0.9;
/** A smaller gain may be rounding. */
const LEAST_GAIN = 1e-12;
/** Moves open up others, so every task is looked at again when the bar has fallen so many times. */
const ROUNDS_PER_REVIEW = 16;

/** By how much the imbalance would rise if a mover that is nowhere came to a worker. */
function riseOn(worker: Worker, mover: Mover): f64 {
  const demands = mover.shape.demands;
  const lease = mover.heldLease;
  let rise: f64 = 0;
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = worker.supplyOf(demand.resource);
    if (!supply || !supply.isScored) continue;
    const pool = poolUseOf(demand.resource);
    const holding = worker === lease.worker ? lease.holdingOf(demand.resource) : null;
    const amount = <f64>(holding ? holding.amount : totalTaken(demand, supply));
    const share = amount / <f64>supply.capacity;
    const level = pool.used / pool.capacity;
    const lift = amount / pool.capacity;
    rise += share * (share + 2 * (used(supply) / <f64>supply.capacity - level - lift));
    // The level that every holder is measured against rises too.
    rise += lift * (pool.holders * (2 * level + lift) - 2 * pool.utilisations);
  }
  return rise;
}

/** By how much the imbalance is lower with a mover that is nowhere on this worker than at home. */
function gainOn(worker: Worker, mover: Mover): f64 {
  return riseOn(mover.heldLease.worker, mover) - riseOn(worker, mover);
}

export function improvesBalance(mover: Mover): bool {
  const place: Lease = mover.knownPlace;
  vacate(place);
  countPlace(place, -1);
  const gain = gainOn(place.worker, mover);
  occupy(place);
  countPlace(place, 1);
  return gain >= LEAST_GAIN;
}

function priceOfJoining(_layout: Layout, mover: Mover, host: Host): f64 {
  const worker = host.worker;
  return worker !== mover.heldLease.worker && fits(worker, mover.shape) ? riseOn(worker, mover) : Infinity;
}

/** Moves it if that clears the bar. Its weight is left as what it stands to gain. */
function consider(layout: Layout, mover: Mover, bar: f64): void {
  layout.lift(mover);
  const host = cheapestOfSample(layout, mover, SAMPLE, priceOfJoining);
  mover.weight = host ? gainOn(host.worker, mover) : 0;
  if (host && mover.weight >= bar) layout.put(mover, host.worker);
  else layout.undoTo(0);
  layout.keep();
}

export function balance(layout: Layout): void {
  let bar = Infinity;
  measurePool();
  for (let round = 0; bar >= LEAST_GAIN; round++) {
    let highest: f64 = 0;
    for (let i = 0; i < layout.movers.length && layout.moves < layout.maxMoves; i++) {
      const mover = layout.movers.at(i);
      if (mover.isAway) continue;
      if (mover.weight >= bar || round % ROUNDS_PER_REVIEW === 0) consider(layout, mover, bar);
      highest = max(highest, mover.weight);
    }
    bar = min(bar, highest) * BAR_FACTOR;
  }
}
