// Calls that move tasks, and plan to.

import { leaseNumbered } from "../ledger/leases";
import { rollBackTo } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { updateIndex } from "../match/index/upkeep";
import { moveLease } from "../match/move";
import { Key } from "../model/label";
import { Task } from "../model/task-shape";
import { Goal, Refusal } from "../protocol";
import { balance } from "../search/moves/balance";
import { consolidate, drain, makeRoomFor } from "../search/moves/goals";
import { Layout, Mover } from "../search/moves/layout";
import { settle } from "../search/moves/settle";
import { refuse } from "../support/host";
import { Span } from "../support/span";
import { beginCall } from "./call";
import { readRecord } from "./inbox";
import { makeRoomInOutbox, namedPlacementWords, write, writeNamedPlacement } from "./outbox";
import { readNamedDevices, readTasks } from "./read-task";

/** In: the devices to take. Out, if it returns true: a named placement. */
export function move(number: f64, worker: Worker | null): bool {
  beginCall();
  const lease = leaseNumbered(number);
  if (!lease) return false;
  const shape = lease.details.shape;
  if (!shape) {
    refuse(Refusal.NotMovable, 0);
    return false;
  }
  makeRoomInOutbox(namedPlacementWords(shape.demands.length, lease.id));
  const moved = moveLease(lease, shape, worker, readNamedDevices());
  if (moved) writeNamedPlacement(moved);
  return moved !== null;
}

function writeMove(mover: Mover): void {
  const lease = mover.heldLease;
  const place = mover.knownPlace;
  makeRoomInOutbox(2);
  write(lease.worker.slot);
  write(<f64>(lease.worker.tasks === 0));
  // The place stands in for the lease, and is about to be freed.
  place.number = lease.number;
  place.id = lease.id;
  writeNamedPlacement(place);
}

/**
 * In: so many workers to drain or tasks to fit, or the key of the cost or 0.
 * Out: { the slot of the worker left, whether that ends empty, a named placement }... Returns how many.
 */
export function planMoves(goal: Goal, count: i32, maxMoves: i32): i32 {
  beginCall();
  // Tasks are weighed by the scales, which lag in an engine that has only adopted or been restored.
  updateIndex();
  const layout = Layout.of(goal === Goal.Fit ? readTasks(count) : Span.empty<Task>(), goal, maxMoves);
  if (goal === Goal.Drain) {
    for (let i = 0; i < count; i++) layout.hostOf(readRecord<Worker>()).setClosed(true);
    drain(layout);
  } else if (goal === Goal.Fit) makeRoomFor(layout);
  else if (goal === Goal.Consolidate) consolidate(layout, readRecord<Key | null>());
  else balance(layout);
  const moves = settle(layout);
  for (let i = 0; i < moves.length; i++) writeMove(moves.at(i));
  rollBackTo(0);
  return moves.length;
}
