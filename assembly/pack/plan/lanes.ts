// Amounts as a short row of floats, one lane a resource, for the searches to steer by.
// Lanes err towards a fit and know nothing of devices or rules: `bench.ts` has the last word.

import { INFINITE } from "../../pool/amounts";
import { Demand } from "../../pool/demand";
import { Resource } from "../../pool/resource";
import { Worker } from "../../pool/worker";
import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { Span } from "../../support/span";

/** The address of a row. Its first lane counts tasks. */
export type Lanes = usize;

/** Resources past these get no lane. */
const MAX_RESOURCES_IN_LANES = 31;
/** Covers the rounding of sums, so that an exact fit is not lost. */
const MARGIN: f32 = 1.00001;
/** More than all tasks can need. Infinity itself would make NaNs. */
const ENDLESS: f32 = 1e30;
const VECTOR: usize = 16;

/** A row of zeros. */
export const NOTHING: Lanes = memory.data(128, 16);

const resources = permanent<List<Resource>>();
export let laneBytes: usize = VECTOR;

/** Call for every task before the first row is made. */
export function assignLanes(demands: Span<Demand>): void {
  for (let i = 0; i < demands.length && resources.length < MAX_RESOURCES_IN_LANES; i++) {
    if (!resources.includes(demands.at(i).resource)) resources.push(demands.at(i).resource);
  }
  laneBytes = <usize>((resources.length >> 2) + 1) * VECTOR;
}

function setLane(row: Lanes, resource: Resource, amount: f32): void {
  for (let i = 0; i < resources.length; i++) {
    if (resources.at(i) === resource) store<f32>(row + i * sizeof<f32>(), amount, sizeof<f32>());
  }
}

/** Into a row of zeros. */
export function writeNeed(row: Lanes, demands: Span<Demand>): void {
  store<f32>(row, 1);
  for (let i = 0; i < demands.length; i++) setLane(row, demands.at(i).resource, <f32>demands.at(i).leastTotal);
}

/** Into a row of zeros. */
export function writeRoom(row: Lanes, worker: Worker): void {
  store<f32>(row, min(<f32>worker.maxTasks, ENDLESS));
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    setLane(row, stock.resource, stock.capacity === INFINITE ? ENDLESS : <f32>stock.free * MARGIN);
  }
}

/** Sets `sum` to `row` plus `sign` times `other`. Returns whether no lane of it is negative. */
export function addLanes(sum: Lanes, row: Lanes, other: Lanes, sign: f32): bool {
  let isNegative = i32x4.splat(0);
  let at: usize = 0;
  do {
    const lanes = f32x4.add(v128.load(row + at), f32x4.mul(v128.load(other + at), f32x4.splat(sign)));
    v128.store(sum + at, lanes);
    isNegative = v128.or(isNegative, lanes);
    at += VECTOR;
  } while (at < laneBytes);
  return i32x4.bitmask(isNegative) === 0;
}

/** The largest part of the room that the need takes in any lane. Above 1 it does not fit. */
export function largestShare(need: Lanes, room: Lanes): f32 {
  let most = f32x4.splat(0);
  // `pmax` passes over the NaN of a lane that has neither need nor room.
  for (let at: usize = 0; at < laneBytes; at += VECTOR) {
    most = f32x4.pmax(most, f32x4.div(v128.load(need + at), v128.load(room + at)));
  }
  most = f32x4.pmax(most, v128.shuffle<f32>(most, most, 2, 3, 0, 1));
  return f32x4.extract_lane(f32x4.pmax(most, v128.shuffle<f32>(most, most, 1, 0, 3, 2)), 0);
}

/** The weighted sum of what the room falls short by, once one need has left it and another has entered. @inline */
export function overflowAfter(room: Lanes, weights: Lanes, leaving: Lanes, entering: Lanes): f32 {
  let sum = f32x4.splat(0);
  let at: usize = 0;
  do {
    const short = f32x4.sub(f32x4.sub(v128.load(entering + at), v128.load(leaving + at)), v128.load(room + at));
    sum = f32x4.add(sum, f32x4.mul(f32x4.pmax(short, f32x4.splat(0)), v128.load(weights + at)));
    at += VECTOR;
  } while (at < laneBytes);
  sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
  return f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
}

/** Adds `gain` over the capacity to the weight of each lane in which the room is below `least`. */
export function addWeight(weights: Lanes, gain: f32, capacity: Lanes, room: Lanes, least: f32): void {
  for (let at: usize = 0; at < laneBytes; at += sizeof<f32>()) {
    if (load<f32>(room + at) >= least) continue;
    store<f32>(weights + at, load<f32>(weights + at) + gain / (load<f32>(capacity + at) + 1));
  }
}
