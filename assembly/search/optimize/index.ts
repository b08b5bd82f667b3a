// Placing a whole batch as well as a bounded search can. Two plans are tried in the transaction, and the better is kept:
// the tasks in order, and the hardest first, improved by annealing.

import { deviceBit } from "../../ledger/devices";
import { rollBackTo, savepoint } from "../../ledger/transaction";
import { workersInOrder } from "../../ledger/workers";
import { checkpointLearning, learnFrom } from "../../match/learning";
import { bestWorker } from "../../match/search";
import { fits } from "../../match/spread";
import { TaskShape } from "../../model/task-shape";
import { Slice } from "../../support/slice";
import { Member, Members, sizeOf } from "../members";
import { anneal } from "./anneal";
import { Assignment, isMovable, layOut } from "./assignment";
import { Batch } from "./batch";
import { Item } from "./records";

/** As `place` would. Returns whether it fits. */
function placeByPolicy(member: Member): bool {
  const worker = bestWorker(member.shape, null);
  member.worker = null;
  if (!worker) return false;
  member.assign(worker);
  member.holdPlace();
  return true;
}

/** Returns whether they all fit. The policy learns from each, once, and keeps that whichever plan wins. */
function placeInOrder(members: Members): bool {
  const start = savepoint();
  let allFit = true;
  for (let i = 0; i < members.length; i++) {
    if (!placeByPolicy(members.at(i))) allFit = false;
    learnFrom(members.at(i).shape);
  }
  rollBackTo(start);
  return allFit;
}

/** Puts first the tasks that the search cannot move, and the largest first within each part. Returns how many those are. */
function arrange(members: Members, batch: Batch): i32 {
  let fixed = 0;
  for (let i = 0; i < members.length; i++) {
    const member = members.at(i);
    const shape = member.shape;
    const moves = member.options > 0 && isMovable(shape, batch);
    // A rank in place of a count: within each part, tasks that name a worker go first, then those with a selector.
    member.options = <i32>moves * 4 + <i32>(shape.workerId === null) * 2 + <i32>(shape.selector === null);
    member.size = batch.worthOf(shape) + sizeOf(shape) / 1024;
    fixed += <i32>!moves;
  }
  members.sort();
  return fixed;
}

function placeAsAnnealed(item: Item): void {
  const member = item.member;
  const worker = item.slot.host.worker;
  member.worker = null;
  if (!worker || !fits(worker, member.shape)) return;
  member.assign(worker);
  for (let i = 0; i < member.allocation.length; i++) {
    const portion = member.allocation.at(i);
    const devices = worker.knownSupply(portion.resource).devices;
    if (devices && devices.free(item.slot.device) >= portion.amount) portion.devices = deviceBit(item.slot.device);
  }
  member.holdPlace();
}

/** Whatever still overflows is left out, the least worth first, and then offered to the whole pool again. */
function placeAsAssigned(assignment: Assignment): void {
  for (let i = 0; i < assignment.items.length; i++) placeAsAnnealed(assignment.items.at(i));
  for (let i = 0; i < assignment.items.length; i++) {
    if (!assignment.items.at(i).member.worker) placeByPolicy(assignment.items.at(i).member);
  }
}

/** Leaves the members before `fixed` holding their places. Returns whether every member fits. */
function placeHardestFirst(members: Members, fixed: i32): bool {
  let allFit = true;
  let afterFixed = savepoint();
  for (let i = 0; i < members.length; i++) {
    if (!placeByPolicy(members.at(i))) allFit = false;
    if (i < fixed) afterFixed = savepoint();
  }
  rollBackTo(afterFixed);
  return allFit;
}

/** Each member is left with its worker and allocation, or with none. The ledger is as it was. */
export function optimize(shapes: Slice<TaskShape>): Members {
  checkpointLearning();
  const start = savepoint();
  const inOrder = Members.of(shapes);
  if (placeInOrder(inOrder)) return inOrder;

  // Sums over the workers must not depend on the order that removals have left them in.
  workersInOrder();
  const sorted = Members.of(shapes);
  for (let i = 0; i < sorted.length; i++) {
    sorted.at(i).options = <i32>(inOrder.at(i).worker !== null || bestWorker(sorted.at(i).shape, null) !== null);
  }
  const batch = Batch.of(sorted);
  const fixed = arrange(sorted, batch);
  if (!placeHardestFirst(sorted, fixed) && fixed < sorted.length) {
    const assignment = layOut(batch, sorted, fixed);
    anneal(assignment);
    placeAsAssigned(assignment);
  }
  rollBackTo(start);
  return batch.worthPlaced(sorted) > batch.worthPlaced(inOrder) ? sorted : inOrder;
}
