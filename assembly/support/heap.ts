// A size-class allocator over raw memory.
//
// AssemblyScript's own allocator traps when memory cannot grow. This one can be asked first, which
// is what lets a call fail before it has changed anything. Blocks have no header: `free` takes the size.

import { Refusal } from "../protocol";
import { refuse, viewsMoved } from "./host";

/** Up to here sizes go in steps of 8. Above, there are eight steps to a doubling, each whole cache lines. */
const SMALL: usize = 512;
export const CACHE_LINE: u64 = 64;
/** Memory always goes on this far past the last block, for alignment and so that a prefetch may overshoot. */
const MARGIN: u64 = 8 * CACHE_LINE;
const LARGEST: usize = 1 << 31;
const PAGE_BITS = 16;
/** One page short of 4 GiB, so that the end of every block is an address. */
const MAX_PAGES: u64 = 65535;

const SIZE_CLASSES = 256;
/** What only tests use is left out of the release build. */
const IS_DEBUG = !ASC_NO_ASSERT;

const freeLists = memory.data(SIZE_CLASSES * sizeof<usize>(), 8);
/** Where never-used memory starts. */
let top: u64 = (<u64>__heap_base + 15) & ~15;
/** Never-used bytes that `guarantee` has promised, and `trySpare` must leave alone. */
let guaranteed: u64 = 0;

/** Never-used bytes that nothing may take while they are kept back. */
let keptBack: u64 = 0;

let allocated: f64 = 0;
/** While the heap is starved, where memory ends, and the free lists that it had. */
let starvedAt: u64 = u64.MAX_VALUE;
const hiddenLists = memory.data(SIZE_CLASSES * sizeof<usize>(), 8);

function stepBits(size: usize): usize {
  return size <= SMALL ? 3 : 28 - clz(size - 1);
}

function roundUp(size: usize): usize {
  const bits = stepBits(size);
  return (((size - 1) >> bits) + 1) << bits;
}

/** @inline */
function freeListOf(size: usize): usize {
  const bits = stepBits(size);
  const steps = (size - 1) >> bits;
  const sizeClass = size <= SMALL ? steps : 8 + bits * 8 + steps;
  return freeLists + sizeClass * sizeof<usize>();
}

/** For a size up to SMALL. The list just past theirs is always empty. @inline */
function smallFreeListOf(size: usize): usize {
  return freeLists + ((size - 1) >> 3) * sizeof<usize>();
}

/** From 32 MiB on, each growth may make V8 collect all its garbage. So memory doubles there, until that would be lavish. */
function pagesToAdd(pages: u64): u64 {
  return pages >= 512 && pages < 4096 ? pages : pages >> 2;
}

/** Makes `bytes` of never-used memory available, if it can. */
function growFor(bytes: u64): bool {
  const pages = <u64>memory.size();
  const needed = ((top + bytes + keptBack + MARGIN) >> PAGE_BITS) + 1;
  if (IS_DEBUG && top + bytes + CACHE_LINE > starvedAt) return false;
  if (needed <= pages) return true;
  if (needed > MAX_PAGES) return false;
  const generous = min(max(needed, pages + pagesToAdd(pages)), MAX_PAGES);
  if (memory.grow(<i32>(generous - pages)) < 0 && memory.grow(<i32>(needed - pages)) < 0) return false;
  viewsMoved();
  return true;
}

function lineAtTop(): u64 {
  return (top + CACHE_LINE - 1) & ~(CACHE_LINE - 1);
}

function carve(size: usize, leaving: u64): usize {
  if (size > LARGEST || !growFor(<u64>roundUp(size) + leaving)) return 0;
  const block = size <= SMALL ? top : lineAtTop();
  top = block + roundUp(size);
  if (IS_DEBUG) allocated += roundUp(size);
  return <usize>block;
}

/** @inline */
function tryAllocate(size: usize, leaving: u64): usize {
  const list = freeListOf(size);
  const block = load<usize>(list);
  if (!block) return carve(size, leaving);
  assert(load<usize>(block) === 0 || load<usize>(block) >= __heap_base, "a block was written to after it was freed");
  store<usize>(list, load<usize>(block));
  if (IS_DEBUG) allocated += roundUp(size);
  return block;
}

/** An uninitialised block, or 0 for a size of 0. Refuses the call if there is no memory. */
export function allocate(size: usize): usize {
  if (size === 0) return 0;
  const block = tryAllocate(size, 0);
  if (!block) refuse(Refusal.OutOfMemory, 0);
  return block;
}

/** For a small size that is a whole number of cache lines. A block that is new starts at one. */
export function allocateAligned(size: usize): usize {
  if (!load<usize>(smallFreeListOf(size))) top = lineAtTop();
  return allocate(size);
}

export function allocateZeroed(size: usize): usize {
  const block = allocate(size);
  memory.fill(block, 0, size);
  return block;
}

/** A block that the caller can do without, or 0. */
export function trySpare(size: usize): usize {
  return tryAllocate(size, guaranteed);
}

/** Whether `trySpare` will find this many bytes in all. */
export function canSpare(bytes: u64): bool {
  return growFor(bytes + guaranteed);
}

export function free(block: usize, size: usize): void {
  if (!block) return;
  assert(block >= __heap_base, "this block never came from the heap");
  if (IS_DEBUG) allocated -= roundUp(size);
  // Whatever still uses the block then goes wrong at once.
  if (IS_DEBUG) memory.fill(block, 0xdb, size);
  push(freeListOf(size), block);
}

/** @inline */
function push(list: usize, block: usize): void {
  store<usize>(block, load<usize>(list));
  store<usize>(list, block);
}

/** The same as `allocate`, for a size above 0, and quicker where it is small and a block is free. @inline */
export function allocateRecord(size: usize): usize {
  const list = smallFreeListOf(min(size, SMALL + 1));
  const block = load<usize>(list);
  if (IS_DEBUG || !block) return allocate(size);
  store<usize>(list, load<usize>(block));
  return block;
}

/** @inline */
export function freeRecord(block: usize, size: usize): void {
  if (IS_DEBUG || size > SMALL) free(block, size);
  else push(smallFreeListOf(size), block);
}

/** Refuses the call now unless blocks of these sizes can all be allocated next. */
export function ensureBlocks(first: usize, second: usize, third: usize): void {
  const a = first ? tryAllocate(first, 0) : 0;
  const b = second ? tryAllocate(second, 0) : 0;
  const c = third ? tryAllocate(third, 0) : 0;
  free(c, third);
  free(b, second);
  free(a, first);
  if ((first && !a) || (second && !b) || (third && !c)) refuse(Refusal.OutOfMemory, 0);
}

/** Refuses the call now unless `bytes` can be allocated, in any pieces, before `endGuarantee`. */
export function guarantee(bytes: u64): void {
  if (!growFor(bytes)) refuse(Refusal.OutOfMemory, 0);
  guaranteed = bytes;
}

export function isGuaranteed(): bool {
  return guaranteed > 0;
}

export function endGuarantee(): void {
  guaranteed = 0;
}

/** Until the next such call, memory runs out so many bytes early. */
export function keepBack(bytes: u64): void {
  keptBack = bytes;
}

/** A zeroed record that is never freed. */
export function permanent<T>(): T {
  return changetype<T>(allocateZeroed(offsetof<T>()));
}

export function bytesInUse(): f64 {
  return allocated;
}

/** Until `feedHeap`, it acts as if nothing were free and memory could grow by only so many bytes. */
export function starveHeap(bytes: u32): void {
  memory.copy(hiddenLists, freeLists, SIZE_CLASSES * sizeof<usize>());
  memory.fill(freeLists, 0, SIZE_CLASSES * sizeof<usize>());
  starvedAt = top + bytes;
}

export function feedHeap(): void {
  for (let offset: usize = 0; offset < <usize>SIZE_CLASSES * sizeof<usize>(); offset += sizeof<usize>()) {
    let last = freeLists + offset;
    while (load<usize>(last)) last = load<usize>(last);
    store<usize>(last, load<usize>(hiddenLists + offset));
  }
  starvedAt = u64.MAX_VALUE;
}
