// WebAssembly has no prefetch instruction, but loads that stand side by side wait for memory together.

import { CACHE_LINE } from "./heap";

/** Storing what was loaded keeps compilers from dropping the load. */
const sink = memory.data(1);

/** @inline */
export function prefetch(address: usize): void {
  store<u8>(sink, load<u8>(address));
}

/** Up to five cache lines in a row. Their count is a constant, so this leaves no loop and no test. @inline */
export function prefetchLines(start: usize, count: i32): void {
  let sum = load<u8>(start);
  if (count > 1) sum |= load<u8>(start, 1 * <usize>CACHE_LINE);
  if (count > 2) sum |= load<u8>(start, 2 * <usize>CACHE_LINE);
  if (count > 3) sum |= load<u8>(start, 3 * <usize>CACHE_LINE);
  if (count > 4) sum |= load<u8>(start, 4 * <usize>CACHE_LINE);
  store<u8>(sink, sum);
}
