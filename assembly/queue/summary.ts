// What a tenant queue, or all those of one priority, wait for. Their treaps keep the union for each subtree, so a search
// passes over any number that have nothing for it.

import { Treap, TreapNode } from "../support/treap";
import { ClassSet } from "./classes";

export enum Flag {
  Untried = 1,
  Blocked = 2,
  /** Its quota, or a worker where it holds room, may have room for a line that was set back. */
  Eased = 4,
  Contending = 8,
  Holding = 16,
}

@unmanaged
export class Summary extends ClassSet {
  flags: u32;

  /** @inline */
  add(other: Summary): void {
    this.first = v128.or(this.first, other.first);
    this.second = v128.or(this.second, other.second);
    this.third = v128.or(this.third, other.third);
    this.flags |= other.flags;
  }

  /** Returns whether that has changed it. @inline */
  become(other: Summary): bool {
    const first = v128.xor(this.first, other.first);
    const changes = v128.or(first, v128.or(v128.xor(this.second, other.second), v128.xor(this.third, other.third)));
    const hasChanged = v128.any_true(changes) || this.flags !== other.flags;
    this.first = other.first;
    this.second = other.second;
    this.third = other.third;
    this.flags = other.flags;
    return hasChanged;
  }
}

@unmanaged
export class Summarised extends TreapNode {
  /** A tenant queue's: its tenant's, when its level was last put in order. They are here to share a cache line with the links. */
  share: f64;
  servedAt: f64;
  private totalFirst: v128;
  private totalSecond: v128;
  private totalThird: v128;
  private totalFlags: u32;
  private ownFirst: v128;
  private ownSecond: v128;
  private ownThird: v128;
  private ownFlags: u32;

  /** Of itself and all below it. */
  get total(): Summary {
    return changetype<Summary>(changetype<usize>(this) + offsetof<Summarised>("totalFirst"));
  }

  get own(): Summary {
    return changetype<Summary>(changetype<usize>(this) + offsetof<Summarised>("ownFirst"));
  }
}

const union = changetype<Summary>(memory.data(offsetof<Summary>(), 16));

function summarise(treapNode: TreapNode): bool {
  const node = changetype<Summarised>(treapNode);
  union.become(node.own);
  if (node.left) union.add(changetype<Summarised>(node.left).total);
  if (node.right) union.add(changetype<Summarised>(node.right).total);
  return node.total.become(union);
}

export function keepSummaries<T>(treap: Treap<T>): void {
  treap.summarise = summarise;
}
