// WebAssembly has no prefetch instruction, but loads that stand side by side wait for memory together.

import { CACHE_LINE } from "./heap";

/** Storing what was loaded keeps compilers from dropping the load. */
const sink = memory.data(1);

/** @inline */
export function prefetch(address: usize): void {
  store<u8>(sink, load<u8>(address));
}

/** @inline */
export function prefetchBlock(start: usize, bytes: usize): void {
  for (let offset: usize = 0; offset < bytes; offset += <usize>CACHE_LINE) prefetch(start + offset);
}
