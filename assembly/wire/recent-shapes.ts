// Most tasks are like some recent one. Finding that one's shape by its words is quicker than reading them again, and the
// shape still has the index's notes. A shape from here lasts only until the next is looked for.

import { byteCount } from "../model/names";
import { freeShapeCopy, tryCopyShape } from "../model/resident-shapes";
import { TaskShape } from "../model/task-shape";

const SLOT_BITS = 11;
const MOST_BYTES: usize = 256;
/** Keeping a shape costs several times as much as reading it, so tasks that never repeat must seldom pay for that. */
const MISSES_PER_COPY: u32 = 31;

const slots = memory.data(sizeof<usize>() << SLOT_BITS, 8);
let misses: u32 = 0;
let hasCopies = false;

/** Where a shape with these words, which are a whole number of 8 bytes, would be. @inline */
function slotFor(words: usize): usize {
  let hash: u64 = 0;
  for (let at = words, end = words + byteCount(words); at !== end; at += sizeof<u64>()) {
    hash = (rotl(hash, 23) ^ load<u64>(at)) * 0x9e37_79b9_7f4a_7c15;
  }
  return slots + <usize>(hash >> (64 - SLOT_BITS)) * sizeof<usize>();
}

/** @inline */
export function findRecentShape(words: usize): TaskShape | null {
  const shape = load<TaskShape | null>(slotFor(words));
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
  const slot = slotFor(shape.words);
  forget(slot);
  store<TaskShape | null>(slot, tryCopyShape(shape));
  hasCopies = true;
}

function forget(slot: usize): void {
  const shape = load<TaskShape | null>(slot);
  if (shape) freeShapeCopy(shape);
  store<usize>(slot, 0);
}

/** They go with the bindings' cache of shapes, and so with that of names too. A row's words have addresses from both. */
export function clearRecentShapes(): void {
  for (let i: usize = 0; hasCopies && i < <usize>(1 << SLOT_BITS); i++) forget(slots + i * sizeof<usize>());
  hasCopies = false;
}
