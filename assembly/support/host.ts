// The core's calls out to the bindings. The only others carry a snapshot's bytes, in `snapshot/stream.ts`.

import { Refusal } from "../protocol";

/** Throws in JavaScript, and so never returns. */
declare function throwRefusal(refusal: i32, subject: usize): void;

let cleanUp: (() => void) | null = null;

/** For changes that are only tried out, and must not outlast a refusal. */
export function onRefusal(action: () => void): void {
  cleanUp = action;
}

/** Ends the call with an error. Nothing unwinds, so call it before the first real change. `subject` is the name at fault, or 0. */
export function refuse(refusal: Refusal, subject: usize): void {
  const action = cleanUp;
  if (action) action();
  throwRefusal(refusal, subject);
}

/** Memory has grown, which detaches every view of it, or a message box has moved. */
export declare function viewsMoved(): void;
