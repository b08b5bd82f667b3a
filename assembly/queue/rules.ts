import { lowestPriority } from "../pool/ledger";
import { permanent } from "../support/heap";

/** A desk keeps a number for each pass up to the patience, so any more than this counts as never. */
export const MAX_PATIENCE: f64 = 10_000_000;

@unmanaged
class Rules {
  /** How many later tasks may pass a blocked one before room is held for it. */
  patience: f64;
  preempts: bool;
  hasQuotas: bool;
}

export const rules = permanent<Rules>();

export function mayEvict(priority: f64): bool {
  return rules.preempts && priority > lowestPriority;
}
