// Whether the layout can be reached one move at a time, and in what order.

import { Lease } from "../../ledger/lease";
import { occupy, vacate } from "../../ledger/occupancy";
import { Worker } from "../../ledger/worker";
import { isOverdrawn } from "../../match/move";
import { brokenRule } from "../../match/spread";
import { Slice } from "../../support/slice";
import { sort } from "../../support/sort";
import { Layout, Mover } from "./layout";

/** A move that would wait on more others than this is taken to close a cycle. */
const MOST_AWAITED = 24;

/** Whether a place that is occupied had room. */
export function isSound(place: Lease): bool {
  const worker = place.worker;
  for (let holding = place.first; holding !== place.end; holding = holding.next) {
    if (isOverdrawn(worker.knownSupply(holding.resource), holding.devices)) return false;
  }
  return worker.tasks <= worker.taskLimit;
}

/** Follows the moves that leave a worker. Returns what is left of the allowance, or less than 0 if they lead to `end`. */
function follow(layout: Layout, worker: Worker, end: Worker, allowance: i32): i32 {
  const host = layout.hostOf(worker);
  layout.noteGlanceAt(host);
  let left = worker === end ? -1 : allowance;
  for (let i = host.nativesStart; i < host.nativesEnd && left >= 0; i++) {
    const place = layout.movers.at(i).place;
    if (place && place.worker !== worker) left = follow(layout, place.worker, end, left - 1);
  }
  return left;
}

/** A task may have to wait for others to leave its new worker. While no such waits form a cycle, there is an order. */
export function mayGoTo(layout: Layout, mover: Mover, worker: Worker): bool {
  const lease = mover.lease;
  if (!lease) return true;
  if (layout.isSmall || lease.worker.isExcluded) return worker !== lease.worker;
  return follow(layout, worker, lease.worker, MOST_AWAITED) >= 0;
}

function swapPlaces(from: Lease | null, to: Lease | null): void {
  if (from) vacate(from);
  if (to) occupy(to);
}

/** Makes the move in the ledger if `move` would. */
function tryMove(mover: Mover): bool {
  const place = mover.knownPlace;
  vacate(mover.heldLease);
  const keepsRules = !brokenRule(place.worker, mover.shape);
  occupy(place);
  if (keepsRules && isSound(place)) return true;
  swapPlaces(place, mover.lease);
  return false;
}

/** Makes each move that it can, round after round, and brings those to the front. Returns how many. */
function makeMoves(moves: Slice<Mover>): i32 {
  let made = 0;
  let before: i32;
  do {
    before = made;
    for (let i = made; i < moves.length; i++) {
      const mover = moves.at(i);
      if (!tryMove(mover)) continue;
      moves.set(i, moves.at(made));
      moves.set(made++, mover);
    }
  } while (made > before);
  return made;
}

/** Lists the moves in `pending`, and returns how many of them can be made in that order. The layout stays as it is. */
export function orderMoves(layout: Layout): i32 {
  const movers = layout.movers;
  const moves = layout.pending;
  moves.length = 0;
  for (let i = 0; i < movers.length; i++) {
    const mover = movers.at(i);
    if (!mover.isAtHome) swapPlaces(mover.place, mover.lease);
    if (mover.isAway) moves.push(mover);
  }
  sort<Mover>(moves.data, moves.length, (a: Mover, b: Mover): bool => a.knownPlace.number < b.knownPlace.number);
  const made = makeMoves(moves);
  for (let i = made; i < moves.length; i++) swapPlaces(moves.at(i).lease, moves.at(i).place);
  for (let i = 0; i < layout.newcomerCount; i++) swapPlaces(null, movers.at(i).place);
  return made;
}

/** A large layout is taken on trust until the end. */
export function isReachable(layout: Layout): bool {
  return !layout.isSmall || orderMoves(layout) === layout.moves;
}
