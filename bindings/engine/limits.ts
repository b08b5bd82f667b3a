// The limits that the bindings enforce. The core's are in `assembly/protocol.ts`.

/** In UTF-16 code units: an id, a name, a label value, a taint, or a quantity's text. */
export const MAX_NAME_LENGTH = 4096;
/** For one worker, of each. */
export const MAX_TAGS = 1024;
/** Conditions and listed values in one selector, or entries in one list of tolerations. */
export const MAX_SELECTOR_SIZE = 100_000;
export const MAX_BATCH = 4_000_000;
/** Tasks times workers, for `scoreAll`. */
export const MAX_SCORES = 250_000_000;
