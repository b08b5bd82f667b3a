import { NameKind } from "../protocol";
import { free } from "../support/heap";
import { cacheName, HeldName, Name } from "./names";

/** The size of a label's `room`. */
export const ROOM_BYTES: usize = 128;

/** One value of one key, which is its scope. A taint is a label that has no key. */
@unmanaged
export class Label extends HeldName {
  /** The block in which `match/domain-room.ts` keeps its counts for this domain, or 0. */
  room: usize;
  /** Its bit among the index's rows, or 0 until a selector needs one. */
  row: u64;
  /** NaN where the text is not a number. */
  number: f64;
  /** Its neighbours among the values of its key that some worker has. */
  previousHeld: Label | null;
  nextHeld: Label | null;

  /** Returns the worker's position among the holders. The list must have room. */
  addHolder(worker: usize): i32 {
    if (this.holders.length === 0) this.joinKey();
    this.holders.push(worker);
    return this.holders.length - 1;
  }

  /** Returns the holder that takes its position, which is the removed one itself if that was the last. */
  removeHolder(index: i32): usize {
    const moved = this.holders.swapRemove(index);
    this.forgetRoom();
    if (this.holders.length === 0) this.leaveKey();
    return moved;
  }

  forgetRoom(): void {
    free(this.room, ROOM_BYTES);
    this.room = 0;
  }

  private joinKey(): void {
    const key = changetype<Key | null>(this.scope);
    if (!key) return;
    const next = key.firstHeld;
    this.previousHeld = null;
    this.nextHeld = next;
    if (next) next.previousHeld = this;
    key.firstHeld = this;
    key.heldCount++;
  }

  private leaveKey(): void {
    const key = changetype<Key | null>(this.scope);
    const previous = this.previousHeld;
    const next = this.nextHeld;
    if (next) next.previousHeld = previous;
    if (previous) previous.nextHeld = next;
    else if (key) key.firstHeld = next;
    if (key) key.heldCount--;
  }
}

@unmanaged
export class Key extends Name {
  /** The first of its values that some worker has, and how many those are. */
  firstHeld: Label | null;
  heldCount: i32;
}

export function cacheLabel(key: Name | null, text: usize, number: f64): Label {
  const label = cacheName<Label>(NameKind.Label, key, text);
  label.number = number;
  return label;
}
