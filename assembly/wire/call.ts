import { isTransactionOpen } from "../ledger/transaction";
import { resetScratch } from "../support/scratch";
import { rewindInbox } from "./inbox";
import { outbox } from "./outbox";

/** Starts the next message of a batch, whose transaction is open. @inline */
export function continueCall(): void {
  resetScratch();
  rewindInbox();
  outbox.length = 0;
}

/** Starts a call that reads the inbox or writes the outbox. */
export function beginCall(): void {
  beginCallInline();
}

/** @inline */
export function beginCallInline(): void {
  assert(!isTransactionOpen(), "the last call left its transaction open");
  continueCall();
}
