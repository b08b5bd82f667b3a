// Heapsort: in place, so it cannot run out of memory, and never quadratic. It is not stable.

function item<T>(items: usize, index: i32): T {
  return load<T>(items + <usize>index * sizeof<T>());
}

function swap<T>(items: usize, a: i32, b: i32): void {
  const held = item<T>(items, a);
  store<T>(items + <usize>a * sizeof<T>(), item<T>(items, b));
  store<T>(items + <usize>b * sizeof<T>(), held);
}

/** Restores a heap, which has the item that sorts last on top, after the item at `start` has changed. */
export function siftDown<T>(items: usize, count: i32, start: i32, precedes: (a: T, b: T) => bool): void {
  let parent = start;
  for (let child = parent * 2 + 1; child < count; child = parent * 2 + 1) {
    if (child + 1 < count && precedes(item<T>(items, child), item<T>(items, child + 1))) child++;
    if (!precedes(item<T>(items, parent), item<T>(items, child))) return;
    swap<T>(items, parent, child);
    parent = child;
  }
}

export function heapify<T>(items: usize, count: i32, precedes: (a: T, b: T) => bool): void {
  for (let start = count / 2 - 1; start >= 0; start--) siftDown<T>(items, count, start, precedes);
}

export function sort<T>(items: usize, count: i32, precedes: (a: T, b: T) => bool): void {
  heapify<T>(items, count, precedes);
  for (let last = count - 1; last > 0; last--) {
    swap<T>(items, 0, last);
    siftDown<T>(items, last, 0, precedes);
  }
}

/** Sorts addresses and drops repeats. Returns how many are left. */
export function sortDistinct(items: usize, count: i32): i32 {
  sort<usize>(items, count, (a: usize, b: usize): bool => a < b);
  let kept = min(count, 1);
  for (let i = 1; i < count; i++) {
    if (item<usize>(items, i) !== item<usize>(items, kept - 1)) swap<usize>(items, kept++, i);
  }
  return kept;
}
