// The integer unit of most scores.

import { Supply } from "../ledger/supply";
import { Worker } from "../ledger/worker";
import { INFINITE } from "../model/amounts";
import { POINT_BITS, Resource } from "../model/resource";

/** How many make a score of 1. */
export const POINTS: f64 = 100_000.0 * <f64>((<i64>1) << POINT_BITS);

/** Far enough above floating-point error that sums which are equal on paper round alike. */
const GRAIN_BITS = 16;
/** Rounds at no simple fraction, for a sum that lands on the boundary could fall either way. */
export const ROUNDING_OFFSET = 0.381966;

/** For a score that was worked out in floating point. */
export function toPoints(score: f64): i64 {
  return (<i64>(score * (POINTS / <f64>(1 << GRAIN_BITS)) + ROUNDING_OFFSET)) << GRAIN_BITS;
}

export function fromPoints(points: i64): f64 {
  return <f64>points / POINTS;
}

/** What is free of a supply, over its resource's scale. @inline */
export function pointsFree(supply: Supply, resource: Resource): i64 {
  // Nothing is free of a capacity of 0, so only an infinite one needs leaving out.
  const free = supply.free;
  return (select<i64>(free, 0, <u64>free < <u64>INFINITE) >> resource.pointsShift) * resource.pointsFactor;
}

/** The sum of those over the worker's resources. */
export function roomLeft(worker: Worker): i64 {
  let points: i64 = 0;
  for (let supply = worker.firstSupply, end = worker.suppliesEnd; supply !== end; supply = supply.next) {
    points += pointsFree(supply, supply.resource);
  }
  return points;
}
