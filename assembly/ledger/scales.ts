// A resource's scale follows its largest holder. Applying a new one means scoring every holder again,
// so changes are only noted here, and settled before the next score is needed.

import { scaleExponent } from "../model/amounts";
import { Resource } from "../model/resource";
import { Supply } from "./supply";
import { holderAt } from "./worker";

let firstUnsettled: Resource | null = null;
let unsettled = 0;

export function unsettledScales(): i32 {
  return unsettled;
}

function unsettle(resource: Resource): void {
  if (resource.unsettled) return;
  resource.unsettled = true;
  resource.nextUnsettled = firstUnsettled;
  resource.retain();
  firstUnsettled = resource;
  unsettled++;
}

function countHolder(resource: Resource, exponent: i32): void {
  if (exponent > resource.wantedScale) {
    resource.wantedScale = exponent;
    resource.largestHolders = 0;
  }
  if (exponent === resource.wantedScale) resource.largestHolders++;
}

export function noteCapacityAdded(supply: Supply): void {
  if (!supply.isScored) return;
  const resource = supply.resource;
  countHolder(resource, scaleExponent(supply.capacity, resource.unit));
  if (resource.largestHolders === 0 || resource.wantedScale !== resource.scale) unsettle(resource);
}

export function noteCapacityRemoved(supply: Supply): void {
  const resource = supply.resource;
  if (!supply.isScored || scaleExponent(supply.capacity, resource.unit) !== resource.wantedScale) return;
  resource.largestHolders--;
  if (resource.largestHolders === 0) unsettle(resource);
}

function findLargestHolders(resource: Resource): void {
  resource.wantedScale = i32.MIN_VALUE;
  for (let i = 0; i < resource.holders.length; i++) {
    const supply = holderAt(resource, i).knownSupply(resource);
    if (supply.isScored) countHolder(resource, scaleExponent(supply.capacity, resource.unit));
  }
  if (resource.largestHolders === 0) resource.wantedScale = 0;
}

/** Brings every scale up to date, and reports each resource whose scale it changes. */
export function settleScales(onChange: (resource: Resource) => void): void {
  for (let resource = firstUnsettled; resource; resource = firstUnsettled) {
    firstUnsettled = resource.nextUnsettled;
    resource.unsettled = false;
    if (resource.largestHolders === 0) findLargestHolders(resource);
    if (resource.scale !== resource.wantedScale) {
      resource.setScale(resource.wantedScale);
      onChange(resource);
    }
    resource.release();
  }
  unsettled = 0;
}
