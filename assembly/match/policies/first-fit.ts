// The worker added earliest.

import { Worker } from "../../ledger/worker";
import { policy } from "../policy";

export function useFirstFit(): void {
  // Every score is 0 and the order breaks the tie, but the index filters on base scores alone.
  policy.baseScore = (worker: Worker): i64 => worker.order;
  policy.favoursOldest = true;
  policy.report = (_score: i64): f64 => 0;
}
