import { lowestPriority } from "../ledger/leases";
import { permanent } from "../support/heap";

/** A tenant queue keeps a number for each pass up to the patience, so any more than this counts as never. */
export const MAX_PATIENCE: f64 = 10_000_000;

/** The queue's options, which are set once. */
@unmanaged
class Rules {
  /** How many later tasks may pass a blocked one before room is reserved for it. */
  patience: f64;
  preempts: bool;
  /** Whether the tasks that the queue starts wait again if they are evicted. */
  requeues: bool;
  hasQuotas: bool;
}

export const rules = permanent<Rules>();

export function mayEvict(priority: f64): bool {
  return rules.preempts && priority > lowestPriority;
}
