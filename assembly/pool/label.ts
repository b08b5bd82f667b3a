import { NameKind } from "../protocol";
import { HeldName, Name, pinName } from "./names";

/** One value of one key, which is its scope. A taint is a label that has no key. */
@unmanaged
export class Label extends HeldName {
  /** Its bit among the index's rows, or 0 until a selector needs one. */
  row: u64;
  /** NaN where the text is not a number. */
  number: f64;
  /** For min-fragmentation: what its workers have left, and what it costs to use that. */
  usable: f64;
  price: f32;
  isPriced: bool;
  /** Its neighbours among the values of its key that some worker has. */
  previousHeld: Label | null;
  nextHeld: Label | null;

  /** Call when it has gained its first holder. */
  list(): void {
    const key = changetype<Key | null>(this.scope);
    if (!key) return;
    const next = key.firstHeld;
    this.previousHeld = null;
    this.nextHeld = next;
    if (next) next.previousHeld = this;
    key.firstHeld = this;
  }

  /** Call when it has lost its last. */
  unlist(): void {
    const key = changetype<Key | null>(this.scope);
    const previous = this.previousHeld;
    const next = this.nextHeld;
    if (next) next.previousHeld = previous;
    if (previous) previous.nextHeld = next;
    else if (key) key.firstHeld = next;
  }
}

@unmanaged
export class Key extends Name {
  firstHeld: Label | null;
}

/** A worker's label or taint. */
@unmanaged
export class Tag {
  key: Name | null;
  label: Label;
  /** The worker's position among the label's holders. */
  seat: i32;
}

export function pinLabel(key: Name | null, text: usize, number: f64): Label {
  const label = pinName<Label>(NameKind.Label, key, text);
  label.number = number;
  return label;
}
