// The debug build: the core, and what the tests need to check it from inside and to starve it of memory.

import { checkIndex } from "./check-index";
import { checkLedger } from "./check-ledger";
import { checkReferences } from "./check-references";

export * from "../index";
export { bytesInUse, feedHeap, starveHeap } from "../support/heap";
export { nameCount } from "./check-references";

/** Aborts, naming the line, if anything does not add up. */
export function checkInvariants(): void {
  checkLedger();
  checkIndex();
  checkReferences();
}
