// The room that workers have gained, as a filter on the lines that were blocked.

import { couldTake, hasRoomAndIsAllowed } from "../match/fit";
import { suspendBelow, takeClaimedRoom } from "../pack/ground";
import { undoTo } from "../pack/trial";
import { claimOn } from "../pool/claim";
import { clearings, openings, roomier } from "../pool/watch";
import { Worker } from "../pool/worker";
import { resetScratch } from "../support/scratch";
import { Line, State } from "./line";
import { refresh } from "./line-tree";
import { Filter, MARKS, MARKS_BYTES, Marks } from "./marks";
import { mayEvict } from "./rules";

/** Asking this many workers costs about as much as one search of the index. */
export const FEW_ROOMIER = 16;
const MAX_ROOMS = 32;

/** It has a spare set of marks at its end. */
export const newRoom = changetype<Filter>(memory.data(<i32>offsetof<Filter>() + (MAX_ROOMS + 1) * <i32>MARKS_BYTES, 8));

/** Until the next opening, the filter hides nothing from this priority or a lower one. */
let validAt: u32 = 0;
let validUpTo = -Infinity;
/** For priorities above this, a new survey would give the same filter. */
let exactAbove = Infinity;
let triesInVain = 0;
/** Counts the lines that surveys have opened. It may wrap. */
export let alerts = 0;

export function noteRoomTaken(): void {
  exactAbove = Infinity;
}

export function noteTryInVain(): void {
  triesInVain++;
}

function mayUse(line: Line, worker: Worker): bool {
  const evicts = mayEvict(line.priority);
  for (let i = 0; i < line.requests.length; i++) {
    const request = line.requests.at(i);
    if (evicts ? couldTake(worker, request) : hasRoomAndIsAllowed(worker, request)) return true;
  }
  return false;
}

export function mayUseNewRoom(line: Line): bool {
  if (roomier.length > FEW_ROOMIER) return true;
  for (let i = 0; i < roomier.length; i++) {
    if (mayUse(line, roomier.at(i))) return true;
  }
  return false;
}

/** The ratios by which one set of marks falls short of another, multiplied, on a scale of logarithms. */
function shortfall(marks: Marks, room: Marks): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < MARKS; i++) sum += <f64>max(reinterpret<i64>(room.at(i)) - reinterpret<i64>(marks.at(i)), 0);
  return sum;
}

function widen(marks: Marks, room: Marks): void {
  for (let i = 0; i < MARKS; i++) marks.set(i, max(marks.at(i), room.at(i)));
}

/** Takes in the spare marks: as an entry of their own while there is space, and then by widening the nearest. */
function addRoom(room: Marks): void {
  if (newRoom.passes(room)) return;
  let nearest = newRoom.at(0);
  for (let i = 0; i < newRoom.length; i++) {
    const marks = newRoom.at(i);
    if (marks.isWithin(room)) {
      widen(marks, room);
      return;
    }
    if (newRoom.length === MAX_ROOMS && shortfall(marks, room) < shortfall(nearest, room)) nearest = marks;
  }
  if (newRoom.length < MAX_ROOMS) newRoom.length++;
  else widen(nearest, room);
}

/** The filter leaves out claimed room, so the line that it is held for is told. */
function alert(claimant: Line, worker: Worker): void {
  if (claimant.state !== State.Blocked || !mayUse(claimant, worker)) return;
  claimant.state = State.Awaited;
  claimant.triedAt = clearings;
  refresh(claimant);
  alerts++;
}

function surveyWorker(worker: Worker, priority: f64): void {
  const claim = claimOn(worker);
  if (claim) alert(changetype<Line>(claim.claimant), worker);
  if (mayEvict(priority)) suspendBelow(worker, priority);
  if (claim && claim.claimant.priority >= priority) takeClaimedRoom(worker, claim);
  else if (claim) exactAbove = max(exactAbove, claim.claimant.priority);
  const room = newRoom.at(newRoom.length);
  room.setToRoom(worker, false);
  if (worker.isOpen) addRoom(room);
  undoTo(0);
  resetScratch();
}

/** Makes `newRoom` serve a priority. A survey of many workers is put off until tries in vain have cost as much. */
export function surveyFor(priority: f64): void {
  const isValid = validAt === openings && priority <= validUpTo;
  const pays = (triesInVain + 1) * FEW_ROOMIER >= roomier.length;
  if (isValid && (priority > exactAbove || !pays)) return;
  validAt = openings;
  if (!pays) {
    validUpTo = Infinity;
    exactAbove = Infinity;
    newRoom.length = 1;
    newRoom.at(0).fill(Infinity);
    return;
  }
  // A survey that runs out of memory must not leave half a filter in use.
  validUpTo = -Infinity;
  exactAbove = mayEvict(priority) ? priority : -Infinity;
  triesInVain = 0;
  newRoom.length = 0;
  for (let i = 0; i < roomier.length; i++) surveyWorker(roomier.at(i), priority);
  validUpTo = priority;
}
