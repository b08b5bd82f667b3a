// The worker added earliest.

import { Worker } from "../../pool/worker";
import { Policy } from "../policy";

export function firstFit(policy: Policy): void {
  // Every score is 0 and the order breaks the tie, but the index filters on standings alone.
  policy.standing = (worker: Worker): i64 => worker.order;
  policy.favoursOldest = true;
  policy.report = (_score: i64): f64 => 0;
}
