// Finding places for movers. One that finds no free room ejects lighter ones, which then need places in their turn.

import { Lease } from "../../ledger/lease";
import { occupy, vacate } from "../../ledger/occupancy";
import { Worker } from "../../ledger/worker";
import { Gate } from "../../match/decision";
import { Need } from "../../match/index/needs";
import { bestWorker } from "../../match/search";
import { brokenRule, fits } from "../../match/spread";
import { TaskShape } from "../../model/task-shape";
import { sort } from "../../support/sort";
import { Span } from "../../support/span";
import { Host, Layout, Mover } from "./layout";
import { isSound, mayGoTo } from "./order";
import { cheapestOfSample } from "./sample";

/** So many hosts are compared for each ejection. */
const SAMPLE = 16;
/** For a newcomer, up to 4 to this power. */
const NEWCOMER_SAMPLE_POWER = 4;
/** A search of the index takes as long as a look at so many tasks. */
const WORK_OF_SEARCH = 16;
/** Ejecting a task from its home costs a move, and so counts this many times. */
const HOME_FACTOR = 1.25;
/** Or else large newcomers would only eject each other, and never the several tasks that they need to. */
const NEWCOMER_FACTOR = 8.0;
/** A task that has ejected others is this much heavier, so that they do not eject it at once. */
const GROWTH = 1.5;
/** The heaviest of the last so many pending movers goes next. */
const WINDOW = 64;

@unmanaged
class MoveGate extends Gate {
  layout: Layout;
  mover: Mover;
}

function admits(gate: Gate, worker: Worker, shape: TaskShape): bool {
  const own = changetype<MoveGate>(gate);
  return !brokenRule(worker, shape) && mayGoTo(own.layout, own.mover, worker);
}

/** Its weight starts as the sum of its demands, each over its resource's scale. */
export function resetWeight(mover: Mover): void {
  const shape = mover.shape;
  let size = f64.EPSILON;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    size += <f64>demand.leastTotal / demand.resource.scaleAmount;
  }
  mover.weight = mover.lease ? size : size * NEWCOMER_FACTOR;
}

/** Whether a mover that is away could have stayed, with no guest of its host the worse for it. */
export function couldStay(layout: Layout, mover: Mover): bool {
  const lease = mover.lease;
  if (!lease || lease.worker.isExcluded) return false;
  let resident = layout.hostOf(lease.worker).firstResident;
  occupy(lease);
  while (resident && (resident.isAtHome || isSound(resident.knownPlace))) resident = resident.next;
  vacate(lease);
  return !resident;
}

/** How many workers the gate is asked about depends on the index's history, so its work is not counted. */
function bestWorkerWithoutCycle(layout: Layout, mover: Mover): Worker | null {
  const work = layout.work;
  const gate = changetype<MoveGate>(memory.data(offsetof<MoveGate>(), 4));
  gate.admits = admits;
  gate.needs = Span.empty<Need>();
  gate.layout = layout;
  gate.mover = mover;
  const worker = bestWorker(mover.shape, gate);
  layout.work = work;
  return worker;
}

/** For a mover that is nowhere. Returns whether there was free room. */
export function putInFreeRoom(layout: Layout, mover: Mover): bool {
  layout.work += WORK_OF_SEARCH;
  let worker = bestWorker(mover.shape, null);
  if (worker && !mayGoTo(layout, mover, worker)) worker = bestWorkerWithoutCycle(layout, mover);
  if (worker) layout.put(mover, worker);
  return worker !== null;
}

function isHeavier(a: Mover, b: Mover): bool {
  return a.weight > b.weight;
}

/**
 * Adds to `pending` the residents that must go for the mover to fit: it supposes that all have gone, and takes back each
 * that it can, the heaviest first. Returns their weight, or Infinity if it would not fit even so. The ledger is left as it was.
 */
function listVictims(layout: Layout, mover: Mover, host: Host): f64 {
  const pending = layout.pending;
  const start = pending.length;
  for (let resident = host.firstResident; resident; resident = changetype<Mover>(resident).next) {
    vacate(changetype<Mover>(resident).knownPlace);
    pending.push(changetype<Mover>(resident));
  }
  const end = pending.length;
  sort<Mover>(pending.data + <usize>start * sizeof<usize>(), end - start, isHeavier);
  let weight: f64 = fits(host.worker, mover.shape) ? 0 : Infinity;
  let victimsEnd = start;
  layout.work += 2 * (end - start);
  for (let i = start; i < end; i++) {
    const drawn = layout.isSmall ? i + layout.random.below(end - i) : i;
    const resident = pending.at(drawn);
    pending.set(drawn, pending.at(i));
    occupy(resident.knownPlace);
    if (weight === Infinity || fits(host.worker, mover.shape)) continue;
    vacate(resident.knownPlace);
    pending.set(victimsEnd++, resident);
    weight += resident.weight * (resident.isAtHome ? HOME_FACTOR : 1);
  }
  for (let i = start; i < victimsEnd; i++) occupy(pending.at(i).knownPlace);
  pending.length = victimsEnd;
  return weight;
}

function priceOfEjecting(layout: Layout, mover: Mover, host: Host): f64 {
  if (!mayGoTo(layout, mover, host.worker)) return Infinity;
  const length = layout.pending.length;
  const weight = listVictims(layout, mover, host);
  layout.pending.length = length;
  // Among few hosts, the sample is always the same, so chance has to come from elsewhere.
  return layout.isSmall ? weight * (f64.EPSILON + layout.random.fraction()) : weight;
}

function putByEjecting(layout: Layout, mover: Mover): bool {
  // The lightest victims are not always the easiest to place, so a newcomer often takes a host with little choice.
  const sample = mover.lease ? SAMPLE : 1 << (2 * layout.random.below(NEWCOMER_SAMPLE_POWER + 1));
  const host = cheapestOfSample(layout, mover, sample, priceOfEjecting);
  if (!host) return false;
  const pending = layout.pending;
  const start = pending.length;
  listVictims(layout, mover, host);
  for (let i = start; i < pending.length; i++) layout.lift(pending.at(i));
  layout.put(mover, host.worker);
  mover.weight *= GROWTH;
  return true;
}

function takeHeaviest(layout: Layout): Mover {
  const pending = layout.pending;
  const last = pending.length - 1;
  let heaviest = last;
  for (let i = max(last - WINDOW, 0); i < last; i++) {
    if (pending.at(i).weight > pending.at(heaviest).weight) heaviest = i;
  }
  const mover = pending.at(heaviest);
  pending.set(heaviest, pending.at(last));
  pending.length = last;
  return mover;
}

/** Finds a place for every pending mover, with at most so many ejections. If it fails, the caller undoes what it did. */
export function rehousePending(layout: Layout, ejections: i32): bool {
  let left = ejections;
  while (layout.pending.length > 0) {
    const mover = takeHeaviest(layout);
    layout.lift(mover);
    if (couldStay(layout, mover)) layout.sendHome(mover);
    else if (!putInFreeRoom(layout, mover) && (left-- === 0 || !putByEjecting(layout, mover))) return false;
    if (layout.moves > layout.maxMoves) return false;
  }
  return true;
}

/** Sends a mover home, and with it those that had been ejected from where it was and could now have stayed. */
export function recall(layout: Layout, mover: Mover): void {
  const place: Lease | null = mover.place;
  layout.sendHome(mover);
  if (!place) return;
  const host = layout.hostOf(place.worker);
  layout.noteGlanceAt(host);
  for (let i = host.nativesStart; i < host.nativesEnd; i++) {
    const native = layout.movers.at(i);
    if (native.isAway && couldStay(layout, native)) layout.sendHome(native);
  }
}
