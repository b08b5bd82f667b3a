// Sorts integers several times as quickly as `sort.ts`, since it neither calls nor branches to compare. It needs memory.

import { Slice } from "./slice";

/** Merges the two rising runs from `start` to `middle` and from there to `end`. @inline */
function merge(from: Slice<i64>, to: Slice<i64>, start: i32, middle: i32, end: i32): void {
  let left = start;
  let right = middle;
  let at = start;
  while (left < middle && right < end) {
    const takesRight = <i32>(from.at(right) < from.at(left));
    to.set(at++, min(from.at(left), from.at(right)));
    left += 1 - takesRight;
    right += takesRight;
  }
  while (left < middle) to.set(at++, from.at(left++));
  while (right < end) to.set(at++, from.at(right++));
}

/** The numbers in rising order, in their own slice or in a new one in the scratch space. Their own is overwritten. */
export function mergeSorted(numbers: Slice<i64>): Slice<i64> {
  const count = numbers.length;
  let from = numbers;
  let to = Slice.inScratch<i64>(count);
  to.length = count;
  for (let run = 1; run < count; run *= 2) {
    for (let start = 0; start < count; start += 2 * run) {
      merge(from, to, start, min(start + run, count), min(start + 2 * run, count));
    }
    const merged = to;
    to = from;
    from = merged;
  }
  return from;
}
