// Placing a whole batch as well as a bounded search can. Two plans are tried on the ledger, and the better is kept:
// the tasks in order, and the hardest first, improved by annealing.

import { fits } from "../../match/consider";
import { reindex } from "../../match/index/upkeep";
import { learnFrom } from "../../match/policy";
import { chooseWorker } from "../../match/search";
import { deviceBit } from "../../pool/devices";
import { Request } from "../../pool/request";
import { Worker } from "../../pool/worker";
import { workersInOrder } from "../../pool/workers";
import { rewindScratch, scratchMark } from "../../support/scratch";
import { Span } from "../../support/span";
import { Member, Members, sizeOf } from "../members";
import { reindexOnUndo, trialMark, undoTo } from "../trial";
import { anneal } from "./anneal";
import { Batch } from "./batch";
import { Item } from "./board";
import { Board, isMovable, layOut } from "./layout";

function takeAndIndex(member: Member): void {
  reindexOnUndo(changetype<Worker>(member.worker));
  member.take();
  reindex(changetype<Worker>(member.worker));
}

function workerFor(member: Member): Worker | null {
  const mark = scratchMark();
  const worker = chooseWorker(member.request, null);
  rewindScratch(mark);
  return worker;
}

/** As `place` would. Returns whether it fits. */
function placeByPolicy(member: Member): bool {
  const worker = workerFor(member);
  member.worker = null;
  if (!worker) return false;
  member.assign(worker);
  takeAndIndex(member);
  return true;
}

/** Returns whether they all fit. */
function placeInOrder(members: Members): bool {
  let allFit = true;
  for (let i = 0; i < members.length; i++) {
    if (!placeByPolicy(members.at(i))) allFit = false;
    learnFrom(members.at(i).request);
  }
  undoTo(0);
  return allFit;
}

/** Puts first the tasks that the search cannot move, and the largest first within each part. Returns how many those are. */
function arrange(members: Members, batch: Batch): i32 {
  let fixed = 0;
  for (let i = 0; i < members.length; i++) {
    const member = members.at(i);
    const request = member.request;
    const moves = member.options > 0 && isMovable(request, batch);
    // A rank in place of a count: within each part, pinned tasks go first, then those with a selector.
    member.options = <i32>moves * 4 + <i32>(request.pin === null) * 2 + <i32>(request.selector === null);
    member.size = batch.worthOf(request) + sizeOf(request) / 1024;
    fixed += <i32>!moves;
  }
  members.sort();
  return fixed;
}

function placeAsAnnealed(item: Item): void {
  const member = item.member;
  const worker = item.slot.host.worker;
  member.worker = null;
  if (!worker || !fits(worker, member.request)) return;
  member.assign(worker);
  for (let i = 0; i < member.grant.length; i++) {
    const portion = member.grant.at(i);
    const devices = worker.heldStock(portion.resource).devices;
    if (devices && devices.free(item.slot.device) >= portion.amount) portion.devices = deviceBit(item.slot.device);
  }
  takeAndIndex(member);
}

/** Whatever still overflows is left out, the least worth first, and then offered to the whole pool again. */
function placeFromBoard(board: Board): void {
  for (let i = 0; i < board.items.length; i++) placeAsAnnealed(board.items.at(i));
  for (let i = 0; i < board.items.length; i++) {
    if (!board.items.at(i).member.worker) placeByPolicy(board.items.at(i).member);
  }
}

/** Leaves the members before `fixed` taken. Returns whether every member fits. */
function placeHardestFirst(members: Members, fixed: i32): bool {
  let allFit = true;
  let mark = 0;
  for (let i = 0; i < members.length; i++) {
    if (!placeByPolicy(members.at(i))) allFit = false;
    if (i < fixed) mark = trialMark();
  }
  undoTo(mark);
  return allFit;
}

/** Each member is left with its worker and grant, or with none. The ledger is as it was. */
export function optimize(requests: Span<Request>): Members {
  const inOrder = Members.of(requests);
  if (placeInOrder(inOrder)) return inOrder;

  // Sums over the workers must not depend on the order that removals have left them in.
  workersInOrder();
  const sorted = Members.of(requests);
  for (let i = 0; i < sorted.length; i++) {
    sorted.at(i).options = <i32>(inOrder.at(i).worker !== null || workerFor(sorted.at(i)) !== null);
  }
  const batch = Batch.of(sorted);
  const fixed = arrange(sorted, batch);
  if (!placeHardestFirst(sorted, fixed) && fixed < sorted.length) {
    const board = layOut(batch, sorted, fixed);
    anneal(board);
    placeFromBoard(board);
  }
  undoTo(0);
  return batch.worthPlaced(sorted) > batch.worthPlaced(inOrder) ? sorted : inOrder;
}
