// A desk has the lines of one tenant at one priority. Within it, the order is that of submission.

import { Tenant } from "../pool/tenants";
import { openings } from "../pool/watch";
import { allocateZeroed, canSpare, free, permanent } from "../support/heap";
import { List } from "../support/list";
import { heapify, siftDown } from "../support/sort";
import { Line } from "./line";
import { LineTree } from "./line-tree";

@unmanaged
export class Desk {
  priority: f64;
  /** Tasks with an earlier turn than this have been passed often enough to claim room. */
  impatientBelow: f64;
  /** That of the latest task to join it. */
  lastTurn: f64;
  tenant: Tenant;
  /** The count of openings when none of its blocked lines could use the new room. */
  spentAt: u32;
  /** How many of its lines are resting on a claim. */
  claimants: i32;
  /** Tasks have lost patience since it last claimed room. The first may do so even if shares have put it behind since. */
  isOwedRoom: bool;
  private padding: u32;

  get lines(): LineTree {
    return changetype<LineTree>(changetype<usize>(this) + offsetof<Desk>());
  }

  /** For the starts that passed the most of it, the turn below which they did. A heap with the lowest on top, once full. */
  get passes(): List<f64> {
    return changetype<List<f64>>(changetype<usize>(this.lines) + offsetof<LineTree>());
  }

  /** Above 0 if its tasks go before the other's, and 0 if their turns decide. */
  leadOver(other: Desk): f64 {
    if (this === other || this.priority !== other.priority) return this.priority - other.priority;
    return other.tenant.dominantShare - this.tenant.dominantShare;
  }

  /** Notes that a start has passed every task here with an earlier turn, if there is the memory. */
  notePassed(turn: f64, patience: f64): void {
    if (turn <= this.impatientBelow) return;
    const passes = this.passes;
    const isLater = (a: f64, b: f64): bool => a > b;
    if (passes.length < patience) {
      if (canSpare(<u64>(passes.length + 1) * 4 * sizeof<f64>())) passes.push(turn);
      if (passes.length < patience) return;
      heapify<f64>(passes.data, passes.length, isLater);
    } else {
      passes.set(0, turn);
      siftDown<f64>(passes.data, passes.length, 0, isLater);
    }
    this.isOwedRoom = this.isOwedRoom || passes.at(0) > this.impatientBelow;
    this.impatientBelow = passes.at(0);
  }
}

export const DESK_BYTES = offsetof<Desk>() + offsetof<LineTree>() + offsetof<List<f64>>();

/** By falling priority. */
export const desks = permanent<List<Desk>>();

export function deskOf(line: Line): Desk {
  return changetype<Desk>(line.desk);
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

/** Finds or makes a desk. The caller has secured the memory. */
export function openDesk(priority: f64, tenant: Tenant, patience: f64): Desk {
  const position = positionOf(priority, tenant);
  if (position === desks.length || desks.at(position).priority !== priority || desks.at(position).tenant !== tenant) {
    const desk = changetype<Desk>(allocateZeroed(DESK_BYTES));
    desk.priority = priority;
    desk.tenant = tenant;
    desk.spentAt = openings - 1;
    desk.impatientBelow = patience === 0 ? Infinity : 0;
    tenant.retain();
    desks.insert(position, desk);
  }
  return desks.at(position);
}

export function closeIfEmpty(desk: Desk): void {
  if (!desk.lines.isEmpty) return;
  desks.removeAt(positionOf(desk.priority, desk.tenant));
  desk.passes.dispose();
  desk.tenant.release();
  free(changetype<usize>(desk), DESK_BYTES);
}
