// The resources that some worker lists or owes, in the order in which they came.

import { Resource } from "../model/resource";

export let firstPoolResource: Resource | null = null;
let lastPoolResource: Resource | null = null;

/** Counts one more supply of a resource, which keeps it alive. */
export function enterPool(resource: Resource): void {
  if (resource.supplyCount++ > 0) return;
  const last = lastPoolResource;
  resource.retain();
  resource.previousInPool = last;
  resource.nextInPool = null;
  if (last) last.nextInPool = resource;
  else firstPoolResource = resource;
  lastPoolResource = resource;
}

export function leavePool(resource: Resource): void {
  if (--resource.supplyCount > 0) return;
  const previous = resource.previousInPool;
  const next = resource.nextInPool;
  if (previous) previous.nextInPool = next;
  else firstPoolResource = next;
  if (next) next.previousInPool = previous;
  else lastPoolResource = previous;
  resource.release();
}
