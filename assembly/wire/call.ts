import { resetScratch } from "../support/scratch";
import { rewindInbox } from "./inbox";
import { outbox } from "./outbox";

/** Starts a call that reads the inbox or writes the outbox. */
export function beginCall(): void {
  resetScratch();
  rewindInbox();
  outbox.length = 0;
}
