import { hasRankBelow } from "../ledger/stakes";
import { permanent } from "../support/heap";

/** The queue's options, which are set once. */
@unmanaged
class Rules {
  /** How many later tasks may pass the first before room is held for it, or NaN to leave that to the queue. */
  patience: f64;
  preempts: bool;
  /** Whether an evicted task keeps its room until it is released. */
  handsOver: bool;
  favoursShort: bool;
  /** Whether the tasks that the queue starts wait again if they are evicted. */
  requeues: bool;

  get isStrict(): bool {
    return this.patience === 0;
  }
}

export const rules = permanent<Rules>();

/** @inline */
export function mayEvict(priority: f64): bool {
  return rules.preempts && hasRankBelow(priority);
}
