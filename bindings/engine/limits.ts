// The limits that the bindings enforce. The core's are in `assembly/protocol.ts`.

export {
  MAX_GROUP,
  MAX_LABELS,
  MAX_PREFERENCES,
  MAX_SELECTOR_SIZE,
  MAX_SPREAD_RULES,
  MAX_WAITING,
} from "../../assembly/protocol.js";

export const MAX_BATCH = 4_000_000;
/** Tasks times workers, for `scoreAll`. */
export const MAX_SCORES = 250_000_000;
export const MAX_TYPES = 10_000;
