import { savepoint } from "../ledger/transaction";
import { resetScratch } from "../support/scratch";
import { rewindInbox } from "./inbox";
import { outbox } from "./outbox";

/** Starts a call that reads the inbox or writes the outbox. @inline */
export function beginCall(): void {
  assert(savepoint() === 0, "the last call left its transaction open");
  resetScratch();
  rewindInbox();
  outbox.length = 0;
}
