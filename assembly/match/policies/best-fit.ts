// The worker with the least room left.

import { Worker } from "../../pool/worker";
import { Policy } from "../policy";
import { fromPoints, POINT_BITS } from "./points";

/** The sum of free / scale over the worker's resources. */
export function roomLeft(worker: Worker): i64 {
  let points: i64 = 0;
  for (let i = 0; i < worker.stockCount; i++) {
    const stock = worker.stockAt(i);
    if (!stock.isScored) continue;
    const shift = <i64>(POINT_BITS - stock.resource.scale);
    points += ((max(stock.free, 0) << max(shift, 0)) >> max(-shift, 0)) * stock.resource.coarseness;
  }
  return points;
}

export function bestFit(policy: Policy): void {
  policy.standing = roomLeft;
  policy.report = fromPoints;
}
