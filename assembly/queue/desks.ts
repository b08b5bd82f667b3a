// A desk has the lines of one tenant at one priority. Within it, the order is that of submission.

import { Tenant } from "../pool/tenants";
import { openings } from "../pool/watch";
import { allocateZeroed, free, permanent } from "../support/heap";
import { List } from "../support/list";
import { heapify, siftDown } from "../support/sort";
import { Line } from "./line";
import { LineTree } from "./line-tree";

@unmanaged
export class Desk {
  priority: f64;
  /** Tasks with an earlier turn than this have been passed often enough to claim room. */
  impatientBelow: f64;
  /** Earlier lines have been found blocked since the last opening. */
  private resumeTurn: f64;
  private resumeOpenings: u32;
  tenant: Tenant;
  /** How many of its lines are resting. */
  resting: i32;

  get lines(): LineTree {
    return changetype<LineTree>(changetype<usize>(this) + offsetof<Desk>());
  }

  /** For the starts that passed the most of it, the turn below which they did. A heap with the lowest on top, once full. */
  get passes(): List<f64> {
    return changetype<List<f64>>(changetype<usize>(this.lines) + offsetof<LineTree>());
  }

  get firstOpenTurn(): f64 {
    return this.resumeOpenings === openings ? this.resumeTurn : 0;
  }

  resumeFrom(turn: f64): void {
    this.resumeTurn = turn;
    this.resumeOpenings = openings;
  }

  /** Notes that a start has passed every task here with an earlier turn. The list must have room. */
  notePassed(turn: f64, patience: f64): void {
    if (turn <= this.impatientBelow) return;
    const passes = this.passes;
    const isLater = (a: f64, b: f64): bool => a > b;
    if (passes.length < patience) {
      passes.push(turn);
      if (passes.length < patience) return;
      heapify<f64>(passes.data, passes.length, isLater);
    } else {
      passes.set(0, turn);
      siftDown<f64>(passes.data, passes.length, 0, isLater);
    }
    this.impatientBelow = passes.at(0);
  }
}

const DESK_BYTES = offsetof<Desk>() + offsetof<LineTree>() + offsetof<List<f64>>();

/** By falling priority. */
export const desks = permanent<List<Desk>>();

export function deskOf(line: Line): Desk {
  return changetype<Desk>(line.desk);
}

/** Call when a line's turn, state or rest has changed. */
export function refresh(line: Line): void {
  deskOf(line).lines.update(line);
}

/** Where the desk is, or would go. */
function positionOf(priority: f64, tenant: Tenant): i32 {
  let start = 0;
  let end = desks.length;
  while (start < end) {
    const middle = (start + end) >> 1;
    const desk = desks.at(middle);
    const isBefore =
      desk.priority === priority
        ? changetype<usize>(desk.tenant) < changetype<usize>(tenant)
        : desk.priority > priority;
    if (isBefore) start = middle + 1;
    else end = middle;
  }
  return start;
}

/** Finds or makes a desk, with room for one more line. */
export function openDesk(priority: f64, tenant: Tenant, patience: f64): Desk {
  const position = positionOf(priority, tenant);
  if (position === desks.length || desks.at(position).priority !== priority || desks.at(position).tenant !== tenant) {
    desks.makeRoom(1);
    const desk = changetype<Desk>(allocateZeroed(DESK_BYTES));
    desk.priority = priority;
    desk.tenant = tenant;
    desk.impatientBelow = patience === 0 ? Infinity : 0;
    tenant.retain();
    desks.insert(position, desk);
  }
  desks.at(position).lines.makeRoom();
  return desks.at(position);
}

export function closeIfEmpty(desk: Desk): void {
  if (desk.lines.size > 0) return;
  desks.removeAt(positionOf(desk.priority, desk.tenant));
  desk.lines.dispose();
  desk.passes.dispose();
  desk.tenant.release();
  free(changetype<usize>(desk), DESK_BYTES);
}

/** The position after the last desk with the priority of the one at `start`. */
export function endOfPriority(start: i32): i32 {
  let end = start + 1;
  while (end < desks.length && desks.at(end).priority === desks.at(start).priority) end++;
  return end;
}
