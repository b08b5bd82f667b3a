// The limits that the bindings enforce. The core's are in `assembly/protocol.ts`.

export { MAX_GROUP, MAX_LABELS, MAX_SPREAD_RULES } from "../../assembly/protocol.js";

/** Conditions and listed values in one selector, or entries in one list of tolerations. */
export const MAX_SELECTOR_SIZE = 100_000;
export const MAX_BATCH = 4_000_000;
/** Tasks times workers, for `scoreAll`. */
export const MAX_SCORES = 250_000_000;
export const MAX_PREFERENCES = 256;
export const MAX_TYPES = 10_000;
export const MAX_WAITING = 8_000_000;
