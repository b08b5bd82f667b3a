// Most tasks are like some recent one. Finding that one's shape by its words is quicker than reading them again, and the
// shape still has the index's notes. A shape from here lasts only until the next is looked for.

import { byteCount } from "../model/names";
import { freeShapeCopy, tryCopyShape } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";

const SLOT_BITS = 10;
const MOST_BYTES: usize = 256;
/** Keeping a shape costs several times as much as reading it, so tasks that never repeat must seldom pay for that. */
const MISSES_PER_COPY: u32 = 61;

@unmanaged
class Slot {
  /** With this, a shape that is not the one need not be loaded. */
  hash: u32;
  shape: TaskShape | null;
}

const slots = memory.data(offsetof<Slot>() << SLOT_BITS, 8);
let misses: u32 = 0;
let hasCopies = false;

/** For words that are a whole number of 8 bytes. @inline */
function hashOf(words: usize): u32 {
  let hash: u64 = 0;
  for (let at = words, end = words + byteCount(words); at !== end; at += sizeof<u64>()) {
    hash = (rotl(hash, 23) ^ load<u64>(at)) * 0x9e37_79b9_7f4a_7c15;
  }
  return <u32>(hash >> 32);
}

/** @inline */
function slotAt(index: u32): Slot {
  return changetype<Slot>(slots + index * offsetof<Slot>());
}

/** @inline */
export function findRecentShape(words: usize): TaskShape | null {
  const hash = hashOf(words);
  const slot = slotAt(hash >> (32 - SLOT_BITS));
  const shape = slot.shape;
  if (slot.hash !== hash) return null;
  if (!shape) return null;
  return hasSameWords(shape.words, words) ? shape : null;
}

/** @inline */
function hasSameWords(kept: usize, words: usize): bool {
  const bytes = byteCount(words);
  if (bytes !== byteCount(kept)) return false;
  let differences: u64 = 0;
  for (let at: usize = 0; at !== bytes; at += sizeof<u64>())
    differences |= load<u64>(kept + at) ^ load<u64>(words + at);
  return differences === 0;
}

/** For a shape that was not found. */
export function noteNewShape(shape: TaskShape): void {
  if (++misses % MISSES_PER_COPY !== 0 || byteCount(shape.words) > MOST_BYTES) return;
  const hash = hashOf(shape.words);
  const slot = slotAt(hash >> (32 - SLOT_BITS));
  vacate(slot);
  slot.hash = hash;
  slot.shape = tryCopyShape(shape);
  hasCopies = true;
}

function vacate(slot: Slot): void {
  const shape = slot.shape;
  if (shape) freeShapeCopy(shape);
  slot.shape = null;
}

/** They go with the bindings' cache of shapes, and so with that of names too. A row's words have addresses from both. */
export function clearRecentShapes(): void {
  for (let index = 0; hasCopies && index < 1 << SLOT_BITS; index++) vacate(slotAt(index));
  hasCopies = false;
}
