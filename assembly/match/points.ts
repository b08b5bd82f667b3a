// The integer unit of most scores.

import { Worker } from "../ledger/worker";

/** A score of 1 is 10^5 × 2^POINT_BITS points, so five-decimal amounts over a power of two are whole points. */
export const POINT_BITS = 36;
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

/** The sum of free / scale over the worker's resources. */
export function roomLeft(worker: Worker): i64 {
  let points: i64 = 0;
  for (let i = 0; i < worker.supplyCount; i++) {
    const supply = worker.supplyAt(i);
    if (!supply.isScored) continue;
    const shift = <i64>(POINT_BITS - supply.resource.scale);
    points += ((max(supply.free, 0) << max(shift, 0)) >> max(-shift, 0)) * supply.resource.coarseness;
  }
  return points;
}
