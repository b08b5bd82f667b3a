// The pairs of an access and an inner call that the quick test leaves out.

import { describe, it } from "vitest";
import { callsWith, FLUSH_NAMES, INNER_CALLS, nestedPaths, primitivePaths } from "./reentrancy/calls.js";
import { DISGUISES } from "./reentrancy/disguises.js";
import { checkAccesses, checkConversions, isQuickPair } from "./reentrancy/interruptions.js";

const NESTED_CALLS = callsWith(nestedPaths);
const isLongPair = (place, innerIndex) => !isQuickPair(place, innerIndex);

describe.each(Object.entries(DISGUISES))("with %s that call back", (_, disguise) => {
  it.each(NESTED_CALLS)("$name", (outer) => checkAccesses(outer, disguise, INNER_CALLS, isLongPair));
});

describe("with getters that flush the cache of names", () => {
  const isEveryFifth = (access) => access % 5 === 0;
  it.each(NESTED_CALLS)("$name", (outer) => checkAccesses(outer, DISGUISES.getters, [FLUSH_NAMES], isEveryFifth));
});

describe("with objects in place of numbers and text", () => {
  it.each(callsWith(primitivePaths))("$name", (outer) => checkConversions(outer, INNER_CALLS, isLongPair));
});
