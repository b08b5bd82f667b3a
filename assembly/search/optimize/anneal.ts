// Simulated annealing over an assignment. A device never overflows. A worker's other resources may for a while, at a price
// that rises until the end, which lets items pass one another in a pool that is full.

import { isAllowed } from "../../match/fit";
import { Random } from "../../support/random";
import { scratchRecord, zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { Assignment } from "./assignment";
import { Host, Item, Load, MEAN, Slot } from "./records";

const STEPS_PER_ITEM = 1100;
/** A small batch can afford more, up to SMALL_BATCH_STEPS. */
const STEPS_PER_ITEM_IF_FEW = 20_000;
const SMALL_BATCH_STEPS = 2_000_000;
const MOST_STEPS = 40_000_000;
const ROUNDS = 100;

// In units of worth. Each goes from the first figure to the second.
const TEMPERATURE_START: f32 = 0.004;
const TEMPERATURE_END: f32 = 0.0005;
/** For each mean demand of overflow. */
const OVERFLOW_START: f32 = 0.02;
const OVERFLOW_END: f32 = 0.5;
/** For being overfull at all, since the smallest overflow costs a whole task in the end. */
const OVERFULL_END: f32 = 0.2;
/** A reward on the square of each device's fill, which gathers small gaps into ones that can be used. */
const GATHERING: f32 = 1;

/** Without devices, it is the overflowing resources themselves that have worth, so overflow must cost more. */
const PLAIN_FACTOR: f32 = 10;

const NOTHING = changetype<Load>(memory.data(offsetof<Load>(), 16));

/** @inline */
function overflowOf(low: v128, high: v128): i32 {
  const zero = i32x4.splat(0);
  const four = i32x4.add(i32x4.min_s(low, zero), i32x4.min_s(high, zero));
  const two = i32x4.add(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
  return -(i32x4.extract_lane(two, 0) + i32x4.extract_lane(two, 1));
}

function mayGo(item: Item, host: Host): bool {
  const worker = host.worker;
  return !worker || (worker.isOpen && isAllowed(worker, item.member.shape));
}

function mayAllGo(slot: Slot, host: Host): bool {
  const first = slot.first;
  if (!first) return true;
  let item = first;
  do {
    if (!mayGo(item, host)) return false;
    item = item.next;
  } while (item !== first);
  return true;
}

function move(item: Item, to: Slot): void {
  item.slot.remove(item);
  to.put(item);
}

function moveAll(from: Slot, to: Slot): void {
  for (let item = from.first; item; item = from.first) move(item, to);
}

function between(start: f32, end: f32, progress: f32): f32 {
  return start + (end - start) * progress;
}

@unmanaged
class Annealer {
  assignment: Assignment;
  random: Random;
  overfull: Slice<Host>;
  /** Holds one slot's items while two slots are swapped. */
  spareSlot: Slot;
  private temperature: f32;
  private overflowPrice: f32;
  private overfullPrice: f32;
  private gatheringPrice: f32;

  get isSolved(): bool {
    const unplaced = this.assignment.unplaced;
    for (let i = 0; i < unplaced.slotCount; i++) {
      if (this.assignment.slots.at(unplaced.firstSlot + i).first) return false;
    }
    return this.overfull.length === 0;
  }

  /** `progress` goes from 0 to 1. */
  cool(progress: f32): void {
    const size = <f32>max(this.assignment.deviceSize, 1);
    const factor: f32 = this.assignment.deviceSize > 0 ? 1 : PLAIN_FACTOR;
    this.temperature = factor * between(TEMPERATURE_START, TEMPERATURE_END, progress);
    this.overflowPrice = (factor * between(OVERFLOW_START, OVERFLOW_END, progress * progress)) / <f32>MEAN;
    this.overfullPrice = between(0, OVERFULL_END, progress * progress);
    this.gatheringPrice = GATHERING / size / size;
  }

  step(): void {
    const item = this.pickItem();
    if (!item) return;
    const from = item.slot;
    const needsNoDevice = item.share === 0;
    const to = this.pickSlot(needsNoDevice);
    if (to === from || needsNoDevice !== (to.room === 0)) return;
    const other = to.nextItem();
    if (this.isWorthSwapping(from, item, to, NOTHING)) this.swapItems(item, to, null);
    else if (other && this.isWorthSwapping(from, item, to, other)) this.swapItems(item, to, other);
    else if (!needsNoDevice && this.isWorthSwapping(from, from, to, to)) this.swapSlots(from, to);
    else if (needsNoDevice && from.host.overfullIndex > 0) this.tryLeavingOut(item);
  }

  /** Items that are in trouble get more than their share of the steps. @inline */
  private pickItem(): Item | null {
    const assignment = this.assignment;
    const overfull = this.overfull;
    const choice = this.random.below(8);
    if (choice < 3 && overfull.length > 0)
      return this.slotOn(overfull.at(this.random.below(overfull.length))).nextItem();
    if (choice === 3) return this.slotOn(assignment.unplaced).nextItem();
    if (choice === 4) return assignment.slots.at(assignment.unplaced.firstSlot).nextItem();
    return assignment.items.at(this.random.below(assignment.items.length));
  }

  /** @inline */
  private pickSlot(needsNoDevice: bool): Slot {
    const hosts = this.assignment.hosts;
    const slots = this.assignment.slots;
    return slots.at(
      needsNoDevice ? hosts.at(this.random.below(hosts.length)).firstSlot : this.random.below(slots.length),
    );
  }

  /** @inline */
  private slotOn(host: Host): Slot {
    return this.assignment.slots.at(host.firstSlot + this.random.below(host.slotCount));
  }

  /** @inline */
  private priceOf(overflow: i32): f32 {
    return <f32>overflow * this.overflowPrice + select<f32>(this.overfullPrice, 0, overflow > 0);
  }

  /** What it costs a host to give up one load and take another. @inline */
  private hostCost(host: Host, leaving: Load, arriving: Load): f32 {
    if (!host.worker) return 0;
    const low = i32x4.sub(i32x4.add(host.low, leaving.low), arriving.low);
    const high = i32x4.sub(i32x4.add(host.high, leaving.high), arriving.high);
    const rise = this.priceOf(overflowOf(low, high)) - this.priceOf(overflowOf(host.low, host.high));
    return rise + leaving.worth - arriving.worth;
  }

  /** Whether to swap a load in one slot with a load in another. @inline */
  private isWorthSwapping(from: Slot, going: Load, to: Slot, coming: Load): bool {
    const moved = going.share - coming.share;
    return to.share + moved <= to.room && from.share - moved <= from.room && this.isAccepted(from, going, to, coming);
  }

  /** A swap that gains always is. One that loses sometimes is, less often as the temperature falls. */
  private isAccepted(from: Slot, going: Load, to: Slot, coming: Load): bool {
    const moved = going.share - coming.share;
    const gapsApart = <f32>(from.room - from.share - (to.room - to.share) + moved);
    let cost = -this.gatheringPrice * <f32>moved * gapsApart;
    if (from.host !== to.host) cost += this.hostCost(from.host, going, coming) + this.hostCost(to.host, coming, going);
    if (cost <= 0) return true;
    // Close enough to exp(-cost / temperature), and the same on every machine.
    const odds: f32 = 1 - cost / (this.temperature * 8);
    const squared = odds * odds;
    return odds > 0 && <f32>this.random.fraction() < squared * squared * squared * squared;
  }

  private noteFullness(host: Host): void {
    const overfull = this.overfull;
    const isOverfull = host.worker !== null && overflowOf(host.low, host.high) > 0;
    if (isOverfull === host.overfullIndex > 0) return;
    if (isOverfull) {
      overfull.push(host);
      host.overfullIndex = overfull.length;
      return;
    }
    const last = overfull.at(overfull.length - 1);
    overfull.set(host.overfullIndex - 1, last);
    overfull.length--;
    last.overfullIndex = host.overfullIndex;
    host.overfullIndex = 0;
  }

  private swapItems(going: Item, to: Slot, coming: Item | null): void {
    const from = going.slot;
    if (!mayGo(going, to.host) || (coming && !mayGo(coming, from.host))) return;
    move(going, to);
    if (coming) move(coming, from);
    this.noteFullness(from.host);
    this.noteFullness(to.host);
  }

  private swapSlots(from: Slot, to: Slot): void {
    if (!mayAllGo(from, to.host) || !mayAllGo(to, from.host)) return;
    moveAll(from, this.spareSlot);
    moveAll(to, from);
    moveAll(this.spareSlot, to);
    this.noteFullness(from.host);
    this.noteFullness(to.host);
  }

  private tryLeavingOut(item: Item): void {
    const unplaced = this.assignment.slots.at(this.assignment.unplaced.firstSlot);
    if (this.isWorthSwapping(item.slot, item, unplaced, NOTHING)) this.swapItems(item, unplaced, null);
  }
}

function stepsFor(items: i64): i32 {
  const ifFew = min(items * STEPS_PER_ITEM_IF_FEW, SMALL_BATCH_STEPS);
  return <i32>min(max(items * STEPS_PER_ITEM, ifFew), MOST_STEPS);
}

/** Moves the assignment's items about, to place more of their worth. */
export function anneal(assignment: Assignment): void {
  const annealer = scratchRecord<Annealer>();
  annealer.assignment = assignment;
  annealer.random = Random.seeded(1);
  annealer.overfull = Slice.inScratch<Host>(assignment.hosts.length);
  annealer.spareSlot = zeroedRecord<Slot>();
  annealer.spareSlot.host = assignment.unplaced;
  const steps = stepsFor(assignment.items.length);
  for (let round = 1; round <= ROUNDS && !annealer.isSolved; round++) {
    annealer.cool(<f32>round / <f32>ROUNDS);
    for (let i = steps / ROUNDS; i > 0; i--) annealer.step();
  }
}
