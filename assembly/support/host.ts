// The core's calls out to the bindings. None of them runs any code of the library's callers.

import { Refusal } from "../protocol";

/** Throws in JavaScript, and so never returns. */
declare function throwRefusal(refusal: i32, subject: usize): void;

const MAX_CLEAN_UPS = 3;
const cleanUps = memory.data(MAX_CLEAN_UPS * sizeof<usize>(), 4);
let cleanUpsEnd = cleanUps;

/** Nothing unwinds when a call is refused, so whatever it leaves half done registers here to be put right. */
export function onRefusal(cleanUp: () => void): void {
  assert(cleanUpsEnd < cleanUps + MAX_CLEAN_UPS * sizeof<usize>());
  store<() => void>(cleanUpsEnd, cleanUp);
  cleanUpsEnd += sizeof<usize>();
}

/**
 * Ends the call with an error. It undoes what the transaction has recorded, and nothing else.
 * `subject` is the name at fault, or 0.
 */
export function refuse(refusal: Refusal, subject: usize): void {
  for (let at = cleanUps; at < cleanUpsEnd; at += sizeof<usize>()) load<() => void>(at)();
  throwRefusal(refusal, subject);
}

/** Memory has grown, which detaches every view of it, or a message box has moved. */
export declare function viewsMoved(): void;

/** Hands over the text of one waiting task's id. A list in the outbox would need memory, which may have run out. */
export declare function listWaitingTask(id: usize, arrival: f64): void;
