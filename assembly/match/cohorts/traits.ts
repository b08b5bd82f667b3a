// What can tell workers apart in a task's eyes. Workers with the same admission and the same traits turn the task
// down for the same cause, but for those that `isTypical` excepts. Nothing here knows which cause that is.

import { Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Demand } from "../../model/demand";
import { Name } from "../../model/names";
import { Clause, Selector } from "../../model/selector";
import { TaskShape } from "../../model/task-shape";
import { ClauseKind } from "../../protocol";
import { Span } from "../../support/span";
import { hasRoomAndIsAllowed } from "../fit";
import { Question } from "./fact-columns";
import { amountCode, Fact, factOf, isIrregular, isRounded } from "./facts";

/** A worker's traits are the bits of one word. */
export const MAX_TRAITS = 32;
const MOST_TRAITS_PER_DEMAND = 11;

/** That a fact is at least so much, or that a clause accepts it. */
@unmanaged
export class Trait extends Question {
  least: i32;
  clause: Clause | null;
}

function addTrait(
  traits: Span<Trait>,
  fact: Fact,
  subject: Name | null,
  least: i32,
  clause: Clause | null = null,
): void {
  const trait = traits.append();
  trait.fact = fact;
  trait.subject = subject;
  trait.least = least;
  trait.clause = clause;
}

function addDeviceTraits(traits: Span<Trait>, demand: Demand): void {
  const resource = demand.resource;
  const count = <i32>min<i64>(demand.devices ? demand.devices : demand.amount / resource.unit, i32.MAX_VALUE);
  if (resource.deviceHolders < resource.holders.length) addTrait(traits, Fact.DeviceCount, resource, 1);
  if (count > 1) addTrait(traits, Fact.DeviceCount, resource, count);
  if (demand.devices > 0) addTrait(traits, Fact.UntouchedDevices, resource, count);
  if (demand.devices > 0 || count === 0 || resource.unitDeviceHolders === resource.deviceHolders) return;
  // Only devices of size 1 add up to a plain quantity.
  addTrait(traits, Fact.Size, resource, amountCode(resource.unit));
  addTrait(traits, Fact.Size, resource, amountCode(resource.unit) + 1);
}

function addDemandTraits(traits: Span<Trait>, demand: Demand): void {
  const resource = demand.resource;
  const code = amountCode(demand.amount);
  if (resource.holders.length === 0) return;
  if (resource.holders.length < workers.length) addTrait(traits, Fact.Size, resource, 1);
  addTrait(traits, Fact.Size, resource, code);
  addTrait(traits, Fact.Reach, resource, code);
  // These tell a share from a whole device, and set apart the workers whose codes leave a doubt.
  if (isRounded(code) || resource.deviceHolders > 0) addTrait(traits, Fact.Size, resource, code + 1);
  if (isRounded(code)) addTrait(traits, Fact.Reach, resource, code + 1);
  if (resource.deviceHolders > 0) addDeviceTraits(traits, demand);
}

function addSelectorTraits(traits: Span<Trait>, selector: Selector): void {
  for (let t = 0; t < selector.length; t++) {
    const clauses = selector.at(t).clauses;
    for (let c = 0; c < clauses.length && traits.length <= MAX_TRAITS; c++) {
      addTrait(traits, Fact.Value, clauses.at(c).key, 0, clauses.at(c));
    }
  }
}

/** Accepts any value. */
const HAS_KEY = changetype<Clause>(memory.data(offsetof<Clause>(), 8));
HAS_KEY.kind = ClauseKind.Exists;

/** In the scratch space, or null if there are too many. The first is that a slot has a worker. */
export function traitsFor(shape: TaskShape): Span<Trait> | null {
  const traits = Span.inScratch<Trait>(MAX_TRAITS + MOST_TRAITS_PER_DEMAND);
  const selector = shape.selector;
  addTrait(traits, Fact.Admission, null, 1);
  if (selector) addSelectorTraits(traits, selector);
  for (let i = 0; i < shape.demands.length && traits.length <= MAX_TRAITS; i++) {
    addDemandTraits(traits, shape.demands.at(i));
  }
  for (let i = 0; i < shape.spreads.length && traits.length <= MAX_TRAITS; i++) {
    const key = shape.spreads.at(i).key;
    if (key) addTrait(traits, Fact.Value, key, 0, HAS_KEY);
  }
  return traits.length <= MAX_TRAITS ? traits : null;
}

function leavesDoubt(worker: Worker, demand: Demand): bool {
  const resource = demand.resource;
  const code = amountCode(demand.amount);
  const size = factOf(worker, Fact.Size, resource);
  const reach = factOf(worker, Fact.Reach, resource);
  if (isRounded(code) && (size === code || reach === code)) return true;
  // Whether several devices have room for a share each depends on what is free on every one.
  const isSeveralShares = demand.devices > 1 && code > 0 && code < size && code <= reach;
  return isSeveralShares && factOf(worker, Fact.UntouchedDevices, resource) < demand.devices;
}

/** Whether it can answer for all the workers that share its admission and its traits, the task's `worker` aside. */
export function isTypical(worker: Worker, shape: TaskShape): bool {
  if (isIrregular(worker)) return false;
  for (let i = 0; i < shape.demands.length; i++) {
    if (leavesDoubt(worker, shape.demands.at(i))) return false;
  }
  return shape.spreads.length === 0 || !hasRoomAndIsAllowed(worker, shape);
}
