// A group's `near` and `within`. They come as a shape, and so are interned, counted and saved like any other. Its selector
// has a term for each tier, the tightest first, which names the tier's key. The last is `within`, or empty for the whole pool.

import { Key } from "./label";
import { Selector } from "./selector";
import { TaskShape } from "./task-shape";

export type Topology = TaskShape;

export function tierCount(topology: Topology): i32 {
  return changetype<Selector>(topology.selector).length;
}

/** Null for the whole pool. */
export function keyOfTier(topology: Topology, tier: i32): Key | null {
  const clauses = changetype<Selector>(topology.selector).at(tier).clauses;
  return changetype<Key | null>(clauses.length > 0 ? clauses.at(0).key : null);
}

export function withinKeyOf(topology: Topology | null): Key | null {
  return topology ? keyOfTier(topology, tierCount(topology) - 1) : null;
}
