// The one search behind drain, fit and consolidate. It meets as many aims as it can, by value, and then in the fewest moves.
// It takes them greedily, and then step after step gives up a few at random for others.

import { zeroedRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { sort } from "../../support/sort";
import { Host, Layout } from "./layout";
import { isReachable } from "./order";
import { recall, rehousePending, resetWeight } from "./rehouse";

const WORK_PER_MOVER = 11_000;
/** The work allowed is as for no fewer movers than the first, and no more than the second. */
const LEAST_MOVERS = 64;
const MOST_MOVERS = 32_768;
/** Under a limit on moves, only so many movers for each move count toward it. */
const MOVERS_PER_MOVE = 8;
/** A newcomer that finds no room must displace others, so it counts as so many. */
const MOVERS_PER_NEWCOMER = 32;
const MOST_GIVEN_UP = 2;
/** A step allows up to 2 to this power ejections for each aim. */
const EJECTION_BITS = 6;
const DRAWS = 64;

/** A run of movers that is worth something only if all of them find new places. */
@unmanaged
export class Aim {
  value: f64;
  /** The highest is tried first, and most often. */
  promise: f64;
  start: i32;
  end: i32;
  /** A host that is closed while the aim is met, so that its guests must go too. */
  host: Host | null;
  isMet: bool;

  /** Returns the change in value. */
  toggle(): f64 {
    const host = this.host;
    this.isMet = !this.isMet;
    if (host) host.setClosed(this.isMet);
    return this.isMet ? this.value : -this.value;
  }
}

export function addAim(aims: Slice<Aim>, start: i32, end: i32, value: f64): Aim {
  const aim = zeroedRecord<Aim>();
  aim.start = start;
  aim.end = end;
  aim.value = value;
  aim.promise = value / <f64>max(end - start, 1);
  aims.push(aim);
  return aim;
}

function listMovers(layout: Layout, aim: Aim): void {
  const host = aim.host;
  layout.pending.length = 0;
  for (let i = aim.start; i < aim.end && !host; i++) layout.pending.push(layout.movers.at(i));
  let resident = host ? host.firstResident : null;
  while (resident) {
    layout.pending.push(resident);
    resident = resident.next;
  }
}

/** Changes nothing if it fails. */
function tryToMeet(layout: Layout, aim: Aim, ejections: i32): bool {
  const mark = layout.mark;
  aim.toggle();
  listMovers(layout, aim);
  const isMet = rehousePending(layout, ejections) && isReachable(layout);
  for (let at = mark; at < layout.mark; at += 2) resetWeight(layout.moverAt(at));
  if (isMet) return true;
  layout.undoTo(mark);
  aim.toggle();
  return false;
}

/** An aim that is met or one that is not, if it comes on one. */
function draw(layout: Layout, aims: Slice<Aim>, isMet: bool): Aim | null {
  const random = layout.random;
  for (let left = DRAWS; left > 0; left--) {
    const aim = aims.at(random.below(isMet ? aims.length : random.below(aims.length) + 1));
    layout.work++;
    if (aim.isMet === isMet) return aim;
  }
  return null;
}

/** Gives up some aims, tries for one more than that, and keeps the result unless it is worse. */
function step(layout: Layout, aims: Slice<Aim>, toggled: Slice<Aim>): void {
  const movesBefore = layout.moves;
  const givenUp = layout.random.below(MOST_GIVEN_UP + 1);
  let gain: f64 = 0;
  toggled.length = 0;
  for (let left = givenUp; left > 0; left--) {
    const aim = draw(layout, aims, true);
    if (!aim) break;
    gain += aim.toggle();
    toggled.push(aim);
    for (let i = aim.start; i < aim.end; i++) recall(layout, layout.movers.at(i));
  }
  for (let left = givenUp; left >= 0; left--) {
    const aim = draw(layout, aims, false);
    if (!aim || !tryToMeet(layout, aim, 1 << layout.random.below(EJECTION_BITS + 1))) break;
    gain += aim.value;
    toggled.push(aim);
  }
  if ((gain === 0 ? layout.moves > movesBefore : gain < 0) || !isReachable(layout)) {
    layout.undoTo(0);
    for (let i = 0; i < toggled.length; i++) toggled.at(i).toggle();
  }
  layout.keep();
}

function isMorePromising(a: Aim, b: Aim): bool {
  return a.promise === b.promise ? a.start < b.start : a.promise > b.promise;
}

export function pursue(layout: Layout, aims: Slice<Aim>): void {
  const toggled = Slice.inScratch<Aim>(2 * MOST_GIVEN_UP + 1);
  let movers = LEAST_MOVERS + layout.newcomerCount * MOVERS_PER_NEWCOMER;
  let areAllMet = true;
  for (let i = 0; i < layout.movers.length; i++) resetWeight(layout.movers.at(i));
  sort<Aim>(aims.data, aims.length, isMorePromising);
  for (let i = 0; i < aims.length; i++) {
    const aim = aims.at(i);
    movers += aim.end - aim.start;
    if (!aim.isMet && !tryToMeet(layout, aim, 0)) areAllMet = false;
    layout.keep();
  }
  movers = min(min(movers, MOST_MOVERS), LEAST_MOVERS + layout.maxMoves * MOVERS_PER_MOVE);
  const end = layout.work + <i64>movers * WORK_PER_MOVER;
  while (!areAllMet && layout.work < end) step(layout, aims, toggled);
}
