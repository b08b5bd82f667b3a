// The debug build: the core, and what the tests need to check it from inside and to starve it of memory.

import { checkFacts } from "./check-facts";
import { checkIndex } from "./check-index";
import { checkLedger } from "./check-ledger";
import { checkQueue } from "./check-queue";
import { checkReferences } from "./check-references";
import { checkReservations } from "./check-reservations";
import { checkSpread } from "./check-spread";
import { checkUsage } from "./check-usage";

export * from "../index";
export { bytesInUse, feedHeap, starveHeap } from "../support/heap";
export { nameCount } from "./check-references";

/** Aborts, naming the line, if anything does not add up. */
export function checkInvariants(): void {
  checkLedger();
  checkUsage();
  checkSpread();
  checkIndex();
  checkFacts();
  checkQueue();
  checkReservations();
  checkReferences();
}
