// The annealer's own picture of a batch: small integers that SIMD adds at once, and lists that are quick to move.
// It need not be exact, since whatever comes of it goes through the real test of fit.
//
// An item (a task) is in a slot. A slot is one device, or the place for a host's items that need none. A host is a
// worker, but for one that stands for the unplaced tasks and has room for everything.

import { Worker } from "../../ledger/worker";
import { Member } from "../members";

/** Eight amounts, one for each dimension. The mean demand of each is MEAN. */
@unmanaged
class Amounts {
  low: v128;
  high: v128;

  add(other: Amounts): void {
    this.low = i32x4.add(this.low, other.low);
    this.high = i32x4.add(this.high, other.high);
  }

  subtract(other: Amounts): void {
    this.low = i32x4.sub(this.low, other.low);
    this.high = i32x4.sub(this.high, other.high);
  }

  set(dimension: i32, amount: f64): void {
    store<i32>(changetype<usize>(this) + <usize>dimension * sizeof<i32>(), <i32>min(max(amount, 0), MOST));
  }
}

export const MEAN = 4096.0;
const MOST = 100_000_000.0;

/** What moves in one step: an item, or all that a slot holds. */
@unmanaged
export class Load extends Amounts {
  /** Of one device. */
  share: i64;
  worth: f32;

  include(other: Load): void {
    this.add(other);
    this.share += other.share;
    this.worth += other.worth;
  }

  exclude(other: Load): void {
    this.subtract(other);
    this.share -= other.share;
    this.worth -= other.worth;
  }
}

/** Its amounts are its room, which goes negative while it is overfull. */
@unmanaged
export class Host extends Amounts {
  /** Null for the host of the unplaced tasks. */
  worker: Worker | null;
  /** Its first slot is for items that need no device. */
  firstSlot: i32;
  slotCount: i32;
  /** One more than its position among the overfull hosts, or 0. */
  overfullIndex: i32;
}

@unmanaged
export class Item extends Load {
  member: Member;
  slot: Slot;
  /** A ring of the slot's items. */
  previous: Item;
  next: Item;
  private padding: u32;
}

@unmanaged
export class Slot extends Load {
  host: Host;
  /** What the device can take in all. 0 if the slot is not a device. */
  room: i64;
  first: Item | null;
  device: i32;

  put(item: Item): void {
    const first = this.first;
    item.slot = this;
    item.next = first ? first : item;
    item.previous = first ? first.previous : item;
    item.next.previous = item;
    item.previous.next = item;
    this.first = item;
    this.include(item);
    this.host.subtract(item);
  }

  remove(item: Item): void {
    item.next.previous = item.previous;
    item.previous.next = item.next;
    this.first = item.next !== item ? item.next : null;
    this.exclude(item);
    this.host.add(item);
  }

  /** Each of its items in turn. */
  nextItem(): Item | null {
    const first = this.first;
    if (first) this.first = first.next;
    return first;
  }
}
