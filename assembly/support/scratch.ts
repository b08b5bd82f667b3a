// Working memory for one call: taken piece by piece, and given back all at once.

import { allocate, free } from "./heap";

@unmanaged
class Chunk {
  size: usize;
  /** The chunk that this one outgrew. What was taken from it is still in use. */
  previous: Chunk | null;
}

const FIRST_CHUNK: usize = 4096;

let chunk = changetype<Chunk>(0);
let next: usize = 0;
let end: usize = 0;

// There is always a chunk, so there is always somewhere to rewind to.
addChunk(0);

function addChunk(size: usize): void {
  const previous = changetype<Chunk | null>(chunk);
  const chunkSize = max(size + offsetof<Chunk>(), previous ? previous.size * 2 : FIRST_CHUNK);
  const added = changetype<Chunk>(allocate(chunkSize));
  added.size = chunkSize;
  added.previous = previous;
  chunk = added;
  next = changetype<usize>(added) + offsetof<Chunk>();
  end = changetype<usize>(added) + chunkSize;
}

function freeOutgrown(current: Chunk): void {
  let outgrown = current.previous;
  while (outgrown) {
    const previous = outgrown.previous;
    free(changetype<usize>(outgrown), outgrown.size);
    outgrown = previous;
  }
  current.previous = null;
}

/** Rounds a size up to a multiple of 8, so that what follows it is aligned. */
export function alignedSize(size: usize): usize {
  return (size + 7) & ~7;
}

/** Uninitialised bytes. Refuses the call if there is no memory. */
export function scratch(size: usize): usize {
  const aligned = alignedSize(size);
  if (aligned > end - next) addChunk(aligned);
  const block = next;
  next = block + aligned;
  return block;
}

/** @inline */
export function scratchRecord<T>(): T {
  return changetype<T>(scratch(offsetof<T>()));
}

export function zeroedScratch(size: usize): usize {
  const block = scratch(size);
  memory.fill(block, 0, size);
  return block;
}

export function zeroedRecord<T>(): T {
  return changetype<T>(zeroedScratch(offsetof<T>()));
}

/** @inline */
export function resetScratch(): void {
  const current = chunk;
  if (current.previous) freeOutgrown(current);
  next = changetype<usize>(current) + offsetof<Chunk>();
}

/** For `rewindScratch`. */
export function scratchMark(): usize {
  return next;
}

/** Gives back what was taken since the mark. */
export function rewindScratch(mark: usize): void {
  const start = changetype<usize>(chunk) + offsetof<Chunk>();
  next = mark >= start && mark <= next ? mark : start;
}
