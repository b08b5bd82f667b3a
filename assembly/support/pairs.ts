// Records found by two addresses, an owner and an item. Each owner can also list its own.

import { HashTable } from "./hash-table";
import { free } from "./heap";

@unmanaged
export class Pair {
  hash: u32;
  chain: Pair | null;
  /** The address of the owner's link to its first pair. */
  owner: usize;
  item: usize;
  previous: Pair | null;
  next: Pair | null;
}

const pairs = HashTable.create<Pair>();

function hashOf(owner: usize, item: usize): u32 {
  const mixed = <u32>(owner * 0x9e3779b1 + item) * 0x85ebca6b;
  return mixed ^ (mixed >> 16);
}

export function firstPair<T>(owner: usize): T | null {
  return load<T | null>(owner);
}

export function findPair<T>(owner: usize, item: usize): T | null {
  let pair = pairs.first(hashOf(owner, item));
  while (pair && (pair.owner !== owner || pair.item !== item)) pair = pair.chain;
  return changetype<T | null>(pair);
}

/** Makes a pair, its own fields zero, of a block of its size. */
export function addPair<T>(block: usize, owner: usize, item: usize): T {
  memory.fill(block, 0, offsetof<T>());
  const pair = changetype<Pair>(block);
  const next = firstPair<Pair>(owner);
  pair.hash = hashOf(owner, item);
  pair.owner = owner;
  pair.item = item;
  pair.next = next;
  if (next) next.previous = pair;
  store<Pair>(owner, pair);
  pairs.insert(pair);
  return changetype<T>(block);
}

export function removePair<T>(record: T): void {
  const pair = changetype<Pair>(record);
  const previous = pair.previous;
  const next = pair.next;
  if (next) next.previous = previous;
  if (previous) previous.next = next;
  else store<Pair | null>(pair.owner, next);
  pairs.remove(pair);
  free(changetype<usize>(record), offsetof<T>());
}
