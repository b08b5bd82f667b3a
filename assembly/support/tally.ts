import { free, trySpare } from "./heap";

const FIRST_CAPACITY: u32 = 8;

@unmanaged
class Entry {
  /** 0 if the entry is vacant. */
  item: usize;
  count: i32;
}

/**
 * Counts by item, which is any number but 0. All zeros is an empty tally, so it can be embedded.
 * It probes linearly, so a look-up misses the cache once. An item whose count is 0 takes no room.
 */
@unmanaged
export class Tally {
  private entries: usize;
  /** A power of two, or 0. */
  capacity: u32;
  size: u32;

  /** @inline */
  countOf(item: usize): i32 {
    return this.size > 0 ? this.entryAt(this.positionOf(item)).count : 0;
  }

  /** The item at a position below `capacity`, or 0. */
  itemAt(position: u32): usize {
    return this.entryAt(position).item;
  }

  /** Returns false, having changed nothing, if it needed memory that there is not. */
  tryAdd(item: usize, change: i32): bool {
    const isCrowded = this.size * 2 >= this.capacity;
    if (isCrowded && !this.tryResize(max(this.capacity * 2, FIRST_CAPACITY))) return false;
    const position = this.positionOf(item);
    const entry = this.entryAt(position);
    if (!entry.item) this.size++;
    entry.item = item;
    entry.count += change;
    if (entry.count === 0) this.removeAt(position);
    return true;
  }

  clear(): void {
    free(this.entries, bytesFor(this.capacity));
    this.entries = 0;
    this.capacity = 0;
    this.size = 0;
  }

  private entryAt(position: u32): Entry {
    return changetype<Entry>(this.entries + bytesFor(position));
  }

  /** Where the search for an item starts. @inline */
  private homeOf(item: usize): u32 {
    const mixed = <u32>item * 0x9e3779b1;
    return ((mixed ^ (mixed >> 15)) * 0x85ebca6b) >> (clz(this.capacity) + 1);
  }

  private after(position: u32): u32 {
    return (position + 1) & (this.capacity - 1);
  }

  /** Where an item is, or would go. @inline */
  private positionOf(item: usize): u32 {
    let position = this.homeOf(item);
    while (this.itemAt(position) !== item && this.itemAt(position)) position = this.after(position);
    return position;
  }

  private put(position: u32, item: usize, count: i32): void {
    this.entryAt(position).item = item;
    this.entryAt(position).count = count;
  }

  /** Moves back each later item that the gap would cut off from its home. */
  private removeAt(position: u32): void {
    const mask = this.capacity - 1;
    let gap = position;
    for (let next = this.after(gap); this.itemAt(next); next = this.after(next)) {
      const entry = this.entryAt(next);
      if (((next - this.homeOf(entry.item)) & mask) < ((next - gap) & mask)) continue;
      this.put(gap, entry.item, entry.count);
      gap = next;
    }
    this.put(gap, 0, 0);
    this.size--;
    if (this.capacity > FIRST_CAPACITY && this.size * 16 < this.capacity) this.tryResize(this.capacity / 2);
  }

  private tryResize(capacity: u32): bool {
    const entries = trySpare(bytesFor(capacity));
    if (!entries) return false;
    const old = this.entries;
    const oldBytes = bytesFor(this.capacity);
    memory.fill(entries, 0, bytesFor(capacity));
    this.entries = entries;
    this.capacity = capacity;
    for (let offset: usize = 0; offset < oldBytes; offset += offsetof<Entry>()) {
      const entry = changetype<Entry>(old + offset);
      if (entry.item) this.put(this.positionOf(entry.item), entry.item, entry.count);
    }
    free(old, oldBytes);
    return true;
  }
}

function bytesFor(entries: u32): usize {
  return <usize>entries * offsetof<Entry>();
}
