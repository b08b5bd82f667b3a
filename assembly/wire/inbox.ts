// Where the bindings write a call's message. `protocol.ts` has the grammar.

import { smallWhole } from "../model/amounts";
import { byteCount } from "../model/names";
import { MAX_NAME_LENGTH } from "../protocol";
import { allocate } from "../support/heap";
import { viewsMoved } from "../support/host";
import { List } from "../support/list";
import { alignedSize } from "../support/scratch";

export const inbox = changetype<List<f64>>(memory.data(offsetof<List<f64>>(), 8));
/** Where the loader writes a string: its size, then its text. */
const textBox = allocate(sizeof<u32>() + MAX_NAME_LENGTH * sizeof<u16>());
let cursor: usize = 0;

/** Keeps the first `written` words. */
export function growInbox(written: i32, extra: i32): void {
  inbox.length = written;
  inbox.makeRoom(extra);
  viewsMoved();
}

/** The loader asks for a new string. It is given the same place each time, since a name keeps its own copy. */
export function newText(bytes: u32, _classId: u32): usize {
  assert(<i32>bytes <= MAX_NAME_LENGTH * sizeof<u16>());
  store<u32>(textBox, bytes);
  return textBox + sizeof<u32>();
}

export function rewindInbox(): void {
  cursor = inbox.data;
}

export function position(): usize {
  return cursor;
}

/** The position after so many more words. */
export function positionAfter(words: i32): usize {
  return cursor + <usize>words * sizeof<f64>();
}

export function skipTo(target: usize): void {
  cursor = target;
}

/** @inline */
export function numberAt(words: usize, index: usize): f64 {
  return load<f64>(words + index * sizeof<f64>());
}

/** @inline */
export function intAt(words: usize, index: usize): i32 {
  return <i32>smallWhole(numberAt(words, index));
}

/** @inline */
export function recordAt<T>(word: usize): T {
  return changetype<T>(<usize>intAt(word, 0));
}

export function readNumber(): f64 {
  cursor += sizeof<f64>();
  return load<f64>(cursor - sizeof<f64>());
}

/** @inline */
export function readInt(): i32 {
  return <i32>smallWhole(readNumber());
}

/** A name or a worker. @inline */
export function readRecord<T>(): T {
  return changetype<T>(<usize>readInt());
}

/** Whether the next text is empty. @inline */
export function isAtEmptyText(): bool {
  return load<u32>(cursor, sizeof<u32>()) === 0;
}

/** Returns the address of the text, with its size before it as `names.ts` expects. @inline */
export function readText(): usize {
  const text = positionAfter(1);
  cursor = text + alignedSize(byteCount(text));
  return text;
}

/** The lower half of a word. @inline */
export function readAddress<T>(): T {
  cursor += sizeof<f64>();
  return load<T>(cursor - sizeof<f64>());
}
