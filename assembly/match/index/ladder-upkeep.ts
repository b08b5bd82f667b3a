// Giving a ladder to a label that tasks minimize, and a new one when its values have moved on.

import { workers } from "../../ledger/workers";
import { Key } from "../../model/label";
import { allocate, canSpare, free } from "../../support/heap";
import { sort } from "../../support/sort";
import { Column, columnCount } from "./columns";
import { LADDERS, Ladder, MAX_RUNGS, numberUnder } from "./ladders";
import { bytesToBuild } from "./tree";
import { addColumn, FEW_WORKERS, rebuild } from "./upkeep";

/** Every column slows every change, so past this many a new label takes another's. */
const MOST_LADDERS: u32 = 4;

/** How many workers searches have asked beyond the first few, since a ladder was last made. */
let wasted = 0;
/** Counts the ladders made, so that the columns take turns to be given away. */
let made: u32 = 0;

export function ladderIn(column: Column): Ladder {
  return changetype<Ladder>(column.metric);
}

export function ladderColumn(key: Key | null): Column | null {
  let column = changetype<Column | null>(LADDERS.column);
  while (column && ladderIn(column).key !== key) column = column.next;
  return column;
}

/** For the bits of two doubles, so that the binary needs no sort of its own for them. */
function isLower(a: i64, b: i64): bool {
  return reinterpret<f64>(a) < reinterpret<f64>(b);
}

/** Its rungs are the values of evenly spaced workers, so every value that many have is one. */
function fill(ladder: Ladder, key: Key | null): void {
  const count = min(workers.length, MAX_RUNGS - 1);
  ladder.key = key;
  ladder.length = 0;
  ladder.push(-Infinity);
  for (let i = 0; i < count; i++) ladder.push(numberUnder(workers.at(<i32>((<i64>i * workers.length) / count)), key));
  sort<i64>(changetype<usize>(ladder) + Ladder.bytes(1), count, isLower);
  ladder.length = 1;
  for (let i = 1; i <= count; i++) {
    if (ladder.rung(i) > ladder.rung(ladder.length - 1)) ladder.push(ladder.rung(i));
  }
}

/** Null while there is room for one more. */
function columnToGiveAway(): Column | null {
  let column = changetype<Column | null>(LADDERS.column);
  if (LADDERS.references < MOST_LADDERS) return null;
  for (let skipped = made++ % MOST_LADDERS; skipped > 0; skipped--) column = changetype<Column>(column).next;
  return column;
}

/** A ladder costs a visit to every worker, so one is made only when the lack of it has cost as much. */
export function noteAsked(key: Key | null, asked: i32): void {
  wasted += max(asked - FEW_WORKERS, 0);
  if (wasted <= workers.length) return;
  wasted = 0;
  const bytes = Ladder.bytes(MAX_RUNGS);
  if (!canSpare(bytesToBuild(workers.length, columnCount + 1) + 2 * bytes)) return;
  const own = ladderColumn(key);
  const column = own ? own : columnToGiveAway();
  const ladder = column ? ladderIn(column) : changetype<Ladder>(allocate(bytes));
  fill(ladder, key);
  if (column) rebuild();
  else if (!addColumn(LADDERS, changetype<i32>(ladder))) free(changetype<usize>(ladder), bytes);
}
