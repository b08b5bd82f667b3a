// The library's limits that a program has to stay within, as docs/limits.md lists them.

/** Tasks in one call, and workers in one engine. */
export const MAX_BATCH = 4_000_000;
export const MAX_GROUP_SIZE = 100_000;
export const MAX_NAME_LENGTH = 4096;
export const MAX_PREFERENCES = 256;
export const MAX_SPREAD_RULES = 16;
