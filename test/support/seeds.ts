// A quick test and its `.long.test.ts` run the same checks, each on seeds of its own.

import fc from "fast-check";

/** So many seeds in a row. */
export const seedsFrom = (first, count) => Array.from({ length: count }, (_, index) => first + index);

/** Calls `check` with so many seeds, all made from the one given, and with a value of each arbitrary. */
export function forSeeds({ seed, runs }, check, ...arbitraries) {
  fc.assert(fc.property(fc.noBias(fc.nat()), ...arbitraries, check), { seed, numRuns: runs, endOnFailure: true });
}
