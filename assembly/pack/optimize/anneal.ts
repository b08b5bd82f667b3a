// Simulated annealing over the board. A device never overflows. A worker's other resources may for a while, at a price
// that rises until the end, which lets items pass one another in a pool that is full.

import { isAllowed } from "../../match/fit";
import { randomBelow, randomUnit, seedRandom } from "../../support/random";
import { scratch } from "../../support/scratch";
import { Host, Item, Load, MEAN, Slot } from "./board";
import { Board } from "./layout";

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

let board = changetype<Board>(0);
let overfull: usize = 0;
let overfullCount = 0;
let temperature: f32 = 0;
let overflowPrice: f32 = 0;
let overfullPrice: f32 = 0;
let gatheringPrice: f32 = 0;

/** @inline */
function overflowOf(low: v128, high: v128): i32 {
  const zero = i32x4.splat(0);
  const four = i32x4.add(i32x4.min_s(low, zero), i32x4.min_s(high, zero));
  const two = i32x4.add(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
  return -(i32x4.extract_lane(two, 0) + i32x4.extract_lane(two, 1));
}

/** @inline */
function priceOf(overflow: i32): f32 {
  return <f32>overflow * overflowPrice + select<f32>(overfullPrice, 0, overflow > 0);
}

/** What it costs a host to give up one load and take another. @inline */
function hostCost(host: Host, leaving: Load, arriving: Load): f32 {
  if (!host.worker) return 0;
  const low = i32x4.sub(i32x4.add(host.low, leaving.low), arriving.low);
  const high = i32x4.sub(i32x4.add(host.high, leaving.high), arriving.high);
  return priceOf(overflowOf(low, high)) - priceOf(overflowOf(host.low, host.high)) + leaving.worth - arriving.worth;
}

/** Whether to swap a load in one slot with a load in another. @inline */
function isWorthSwapping(from: Slot, going: Load, to: Slot, coming: Load): bool {
  const moved = going.share - coming.share;
  return to.share + moved <= to.room && from.share - moved <= from.room && isAccepted(from, going, to, coming);
}

/** A swap that gains always is. One that loses sometimes is, less often as the temperature falls. */
function isAccepted(from: Slot, going: Load, to: Slot, coming: Load): bool {
  const moved = going.share - coming.share;
  const gapsApart = <f32>(from.room - from.share - (to.room - to.share) + moved);
  let cost = -gatheringPrice * <f32>moved * gapsApart;
  if (from.host !== to.host) cost += hostCost(from.host, going, coming) + hostCost(to.host, coming, going);
  if (cost <= 0) return true;
  // Close enough to exp(-cost / temperature), and the same on every machine.
  const odds: f32 = 1 - cost / (temperature * 8);
  const squared = odds * odds;
  return odds > 0 && <f32>randomUnit() < squared * squared * squared * squared;
}

function mayGo(item: Item, host: Host): bool {
  const worker = host.worker;
  return !worker || (worker.isOpen && isAllowed(worker, item.member.request));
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

function overfullAt(position: i32): Host {
  return load<Host>(overfull + <usize>position * sizeof<usize>());
}

function seatOverfull(host: Host, seat: i32): void {
  store<Host>(overfull + <usize>(seat - 1) * sizeof<usize>(), host);
  host.overfullSeat = seat;
}

function noteFullness(host: Host): void {
  const isOverfull = host.worker !== null && overflowOf(host.low, host.high) > 0;
  if (isOverfull === host.overfullSeat > 0) return;
  if (isOverfull) {
    seatOverfull(host, ++overfullCount);
    return;
  }
  seatOverfull(overfullAt(--overfullCount), host.overfullSeat);
  host.overfullSeat = 0;
}

function move(item: Item, to: Slot): void {
  item.slot.remove(item);
  to.put(item);
}

function swapItems(going: Item, to: Slot, coming: Item | null): void {
  const from = going.slot;
  if (!mayGo(going, to.host) || (coming && !mayGo(coming, from.host))) return;
  move(going, to);
  if (coming) move(coming, from);
  noteFullness(from.host);
  noteFullness(to.host);
}

const spareSlot = changetype<Slot>(memory.data(offsetof<Slot>(), 16));

function moveAll(from: Slot, to: Slot): void {
  for (let item = from.first; item; item = from.first) move(item, to);
}

function swapSlots(from: Slot, to: Slot): void {
  if (!mayAllGo(from, to.host) || !mayAllGo(to, from.host)) return;
  spareSlot.host = board.bench;
  moveAll(from, spareSlot);
  moveAll(to, from);
  moveAll(spareSlot, to);
  noteFullness(from.host);
  noteFullness(to.host);
}

/** @inline */
function slotOn(host: Host): Slot {
  return board.slots.at(host.firstSlot + randomBelow(host.slotCount));
}

/** Items that are in trouble get more than their share of the steps. @inline */
function pickItem(): Item | null {
  const choice = randomBelow(8);
  if (choice < 3 && overfullCount > 0) return slotOn(overfullAt(randomBelow(overfullCount))).nextItem();
  if (choice === 3) return slotOn(board.bench).nextItem();
  if (choice === 4) return board.slots.at(board.bench.firstSlot).nextItem();
  return board.items.at(randomBelow(board.items.length));
}

function step(): void {
  const item = pickItem();
  if (!item) return;
  const from = item.slot;
  const isLoose = item.share === 0;
  const to = board.slots.at(
    isLoose ? board.hosts.at(randomBelow(board.hosts.length)).firstSlot : randomBelow(board.slots.length),
  );
  if (to === from || isLoose !== (to.room === 0)) return;
  const other = to.nextItem();
  if (isWorthSwapping(from, item, to, NOTHING)) swapItems(item, to, null);
  else if (other && isWorthSwapping(from, item, to, other)) swapItems(item, to, other);
  else if (!isLoose && isWorthSwapping(from, from, to, to)) swapSlots(from, to);
  else if (isLoose && from.host.overfullSeat > 0) tryBenching(item);
}

function tryBenching(item: Item): void {
  const bench = board.slots.at(board.bench.firstSlot);
  if (isWorthSwapping(item.slot, item, bench, NOTHING)) swapItems(item, bench, null);
}

function isSolved(): bool {
  const bench = board.bench;
  for (let i = 0; i < bench.slotCount; i++) {
    if (board.slots.at(bench.firstSlot + i).first) return false;
  }
  return overfullCount === 0;
}

function between(start: f32, end: f32, progress: f32): f32 {
  return start + (end - start) * progress;
}

export function anneal(laidOut: Board): void {
  board = laidOut;
  overfull = scratch(<usize>board.hosts.length * sizeof<usize>());
  overfullCount = 0;
  seedRandom(1);
  const items = <i64>board.items.length;
  const steps = <i32>(
    min(max(items * STEPS_PER_ITEM, min(items * STEPS_PER_ITEM_IF_FEW, SMALL_BATCH_STEPS)), MOST_STEPS)
  );
  const size = <f32>max(board.deviceSize, 1);
  const factor: f32 = board.deviceSize > 0 ? 1 : PLAIN_FACTOR;
  for (let round = 1; round <= ROUNDS && !isSolved(); round++) {
    const progress = <f32>round / <f32>ROUNDS;
    temperature = factor * between(TEMPERATURE_START, TEMPERATURE_END, progress);
    overflowPrice = (factor * between(OVERFLOW_START, OVERFLOW_END, progress * progress)) / <f32>MEAN;
    overfullPrice = between(0, OVERFULL_END, progress * progress);
    gatheringPrice = GATHERING / size / size;
    for (let i = steps / ROUNDS; i > 0; i--) step();
  }
}
