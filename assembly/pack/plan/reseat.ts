// Finds seats on a set of workers for tasks that have none. They are put where they overflow least, and tasks are then
// moved and swapped until nothing overflows. An overflow that no move eases weighs more from then on, which is what
// gets the search out of a dead end.

import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { randomBelow } from "../../support/random";
import { Bin, NOBODY } from "./bin";
import { spend, work } from "./effort";
import { NOTHING, overflowAfter } from "./lanes";
import { Shape } from "./problem";

/** How many of an overfull worker's tasks one step tries to move. */
const MOVERS = 4;
/** How many moves of one task may be put to the bench. */
const BENCHED_MOVES = 24;
const WEIGHT_GAIN: f32 = 3;
/** A move that gains less than this gains only rounding. */
const LEAST_GAIN: f32 = 1e-6;

export const bins = permanent<List<Bin>>();
export const standing = permanent<List<Shape>>();

/** Whether the bench has refused what the lanes allowed, so that each move must be put to it. */
let isCareful = false;

/** The best move so far: a task goes to `target`, and the one at `swapped`, if any, comes back. */
let bestChange: f32 = 0;
let target: Bin | null = null;
let swapped = 0;

/** The weight of the tasks that the bench would refuse after an exchange. */
function refusedAfter(bin: Bin, leaving: i32, entering: Shape | null): f32 {
  return <f32>bin.refusals(leaving, entering) * bin.refusalWeight;
}

function weigh(bin: Bin): void {
  bin.trouble = overflowAfter(bin.room, bin.weights, NOTHING, NOTHING);
  if (isCareful) bin.trouble += refusedAfter(bin, NOBODY, null);
}

function exchange(bin: Bin, leaving: i32, entering: Shape | null): void {
  if (leaving !== NOBODY) bin.removeAt(leaving);
  if (entering) bin.push(entering);
  bin.recount();
  weigh(bin);
}

/** Looks for a better move for the task at a position of `source`. Returns whether there is one. */
function findMove(source: Bin, position: i32): bool {
  const mover = source.at(position);
  const before = bestChange;
  let benchedLeft = BENCHED_MOVES;
  let index = randomBelow(bins.length);
  for (let i = 0; i < bins.length; i++) {
    if (++index === bins.length) index = 0;
    const bin = bins.at(index);
    if (bin === source || !mover.fits(bin.type)) continue;
    const count = bin.length;
    const trouble = source.trouble + bin.trouble;
    spend(2 + count);
    for (let other = NOBODY; other < count; other++) {
      const back: Shape | null = other === NOBODY ? null : bin.at(other);
      const need = back ? back.need : NOTHING;
      let change = overflowAfter(bin.room, bin.weights, need, mover.need) - trouble;
      if (change >= bestChange) continue;
      change += overflowAfter(source.room, source.weights, mover.need, need);
      if (change >= bestChange || back === mover || (back && !back.fits(source.type))) continue;
      if (isCareful) {
        if (benchedLeft-- <= 0) return bestChange < before;
        change += refusedAfter(bin, other, mover) + refusedAfter(source, position, back);
        if (change >= bestChange) continue;
      }
      bestChange = change;
      target = bin;
      swapped = other;
    }
  }
  return bestChange < before;
}

/** Makes the best move out of an overfull bin, or if none helps, makes its overflow weigh more. */
function ease(source: Bin): void {
  const first = randomBelow(source.length);
  let position = NOBODY;
  bestChange = -LEAST_GAIN;
  for (let i = 0; i < min(source.length, MOVERS); i++) {
    if (findMove(source, (first + i) % source.length)) position = (first + i) % source.length;
  }
  if (position === NOBODY) {
    source.addWeight(WEIGHT_GAIN, 0);
    weigh(source);
    return;
  }
  const bin = changetype<Bin>(target);
  const mover = source.at(position);
  exchange(source, position, swapped === NOBODY ? null : bin.at(swapped));
  exchange(bin, swapped, mover);
}

/** Any one that overflows. */
function troubledBin(): Bin | null {
  const first = randomBelow(bins.length);
  spend(20 + bins.length);
  for (let i = 0; i < bins.length; i++) {
    const bin = bins.at((first + i) % bins.length);
    if (bin.trouble > 0) return bin;
  }
  return null;
}

function seat(shape: Shape): bool {
  let best: Bin | null = null;
  let least: f32 = Infinity;
  spend(bins.length);
  for (let i = 0; i < bins.length; i++) {
    const bin = bins.at(i);
    const change = overflowAfter(bin.room, bin.weights, NOTHING, shape.need) - bin.trouble;
    if (change >= least || !shape.fits(bin.type)) continue;
    least = change;
    best = bin;
  }
  if (best) exchange(best, NOBODY, shape);
  return best !== null;
}

/** Returns whether every standing task has a seat, within `steps` and before the work reaches `limit`. */
export function reseat(steps: f64, limit: i64): bool {
  isCareful = false;
  for (let i = 0; i < standing.length; i++) {
    if (work > limit || !seat(standing.at(i))) return false;
  }
  for (let left = steps + standing.length; left > 0 && work < limit; left--) {
    const bin = troubledBin();
    if (bin) ease(bin);
    else if (isCareful) return true;
    else {
      isCareful = true;
      for (let i = 0; i < bins.length; i++) weigh(bins.at(i));
    }
  }
  return false;
}
