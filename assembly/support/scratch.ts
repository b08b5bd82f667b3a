// Working memory for one call: taken piece by piece, and given back all at once.

import { allocate, free } from "./heap";

@unmanaged
class Chunk {
  size: usize;
  /** The chunk that this one outgrew. What was taken from it is still in use. */
  previous: Chunk | null;
}

const FIRST_CHUNK: usize = 4096;

let chunk: Chunk | null = null;
let next: usize = 0;
let end: usize = 0;

function addChunk(size: usize): void {
  const previous = chunk;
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

/** Uninitialised bytes. Refuses the call if there is no memory. */
export function scratch(size: usize): usize {
  const aligned = (size + 7) & ~7;
  if (aligned > end - next) addChunk(aligned);
  next += aligned;
  return next - aligned;
}

/** @inline */
export function scratchRecord<T>(): T {
  return changetype<T>(scratch(offsetof<T>()));
}

export function resetScratch(): void {
  const current = chunk;
  if (!current) return;
  if (current.previous) freeOutgrown(current);
  next = changetype<usize>(current) + offsetof<Chunk>();
}

/** Resets the scratch space, and leaves it able to give out `size` bytes without allocating. */
export function ensureScratch(size: usize): void {
  resetScratch();
  scratch(size);
  resetScratch();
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

/** Runs `action` with its scratch space in a block of the caller's, which must be large enough. */
export function withScratchIn<T>(block: usize, size: usize, action: () => T): T {
  const outerNext = next;
  const outerEnd = end;
  next = block;
  end = block + size;
  const result = action();
  next = outerNext;
  end = outerEnd;
  return result;
}
