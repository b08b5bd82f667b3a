// The core's only calls out to the bindings.

/**
 * Throws in JavaScript, and so never returns. Nothing unwinds here: call it before the first change.
 * `subject` is the name at fault, or 0.
 */
export declare function refuse(refusal: i32, subject: usize): void;

/** Memory has grown, which detaches every view of it, or a message box has moved. */
export declare function viewsMoved(): void;
