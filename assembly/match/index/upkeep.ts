// Keeping the index in step with the pool.

import { changedWorkerCount, firstChangedWorker, markChanged, takeChangedWorker } from "../../ledger/changed-workers";
import { settleScales, unsettledScales } from "../../ledger/scales";
import { reportTentativeChanges } from "../../ledger/transaction";
import { holderAt, Worker } from "../../ledger/worker";
import { isPoolLarge, workers } from "../../ledger/workers";
import { Resource } from "../../model/resource";
import { Refusal } from "../../protocol";
import { canSpare } from "../../support/heap";
import { refuse } from "../../support/host";
import { prefetch } from "../../support/prefetch";
import { noteFactsChanged } from "../cohorts/fact-columns";
import { noteRoomChanged } from "../domain-room";
import {
  assignColumn,
  Column,
  columnAt,
  columnCount,
  findColumn,
  giveUpColumns,
  groupCount,
  MAX_COLUMNS,
  Metric,
  TASK_SLOTS,
} from "./columns";
import { LADDERS } from "./ladders";
import { Measurement } from "./measure";
import { firstLane, LANES, laneBit, Node } from "./node";
import { rowsOf, setRows } from "./rows";
import { interleaveColumns, rescaleKey, sortKey } from "./sort-key";
import { addCodes, addRank, joinRows, leaveRows, removeCodes, removeRank } from "./summaries";
import {
  bytesToBuild,
  hotLeaf,
  isBeingWalked,
  leafFor,
  mergeIfSparse,
  resetTree,
  tryAddSpareNodes,
  withRoom,
} from "./tree";
import { noteIndexReshaped } from "./version";

/** So few workers that asking each of them is as quick as a search. */
export const FEW_WORKERS = 32;
/** Up to this many columns go to widely held resources before any task asks, while a rebuild is still cheap. */
const EAGER_COLUMNS = 8;
/** Unsettled scales keep their resources alive, so they may not pile up. */
const MAX_UNSETTLED = 64;
/** The index catches up once this many workers have changed, so that no later call has much to do. */
const MAX_CHANGED = 32;

let hotTurns: u32 = 0;

export function baseScoreOf(worker: Worker): i64 {
  assert(!worker.isChanged);
  return changetype<Node>(worker.parent).baseScore(worker.lane);
}

/** Puts a worker in a leaf that has room. @inline */
function enter(worker: Worker, measured: Measurement, leaf: Node, key: u64): void {
  const lane = firstLane(~leaf.occupied);
  leaf.attach(lane, worker, key);
  addCodes(leaf, lane, 0, measured.readings.group(0));
  addRank(leaf, lane, measured.baseScore, worker.order);
  if (groupCount > 1) addLaterCodes(leaf, lane, measured);
  if (worker.rows) joinRows(worker, worker.rows);
}

function addLaterCodes(leaf: Node, lane: i32, measured: Measurement): void {
  for (let group = 1; group < groupCount; group++) addCodes(leaf, lane, group, measured.readings.group(group));
}

/** Returns the leaf that it was in. */
function leave(worker: Worker): Node {
  return leaveInline(worker);
}

/** @inline */
function leaveInline(worker: Worker): Node {
  const leaf = changetype<Node>(worker.parent);
  const lane = worker.lane;
  leaf.occupied &= ~laneBit(lane);
  removeCodes(leaf, lane, 0);
  if (groupCount > 1) removeLaterCodes(leaf, lane);
  if (leaf.leastOrder === worker.order) removeRank(leaf, worker.order);
  if (worker.rows) leaveRows(worker, worker.rows);
  return leaf;
}

function removeLaterCodes(leaf: Node, lane: i32): void {
  for (let group = 1; group < groupCount; group++) removeCodes(leaf, lane, group);
}

function insert(worker: Worker): void {
  noteRoomChanged(worker);
  const measured = Measurement.of(worker);
  const key = sortKey(measured.readings, measured.baseScore, worker.order);
  const leaf = ~hotLeaf.occupied ? reopen(hotLeaf) : changetype<Node>(assert(withRoom(leafFor(key), key)));
  enter(worker, measured, leaf, key);
}

/** Refuses the call unless the index has the memory for one more worker. */
export function makeRoomInIndex(): void {
  if (!tryAddSpareNodes()) refuse(Refusal.OutOfMemory, 0);
}

export function indexWorker(worker: Worker): void {
  worker.rows = rowsOf(worker);
  insert(worker);
  afterPoolChange(worker);
}

export function unindexWorker(worker: Worker): void {
  reindexChangedWorkers();
  mergeIfSparse(leave(worker));
  noteIndexReshaped();
}

/** For a leaf that a worker is about to enter, and that `leafFor` has not led to. */
function reopen(leaf: Node): Node {
  let node: Node | null = leaf;
  while (node) {
    node.hasCeilings = false;
    node = node.above;
  }
  return leaf;
}

/** Takes a worker out of the tree, and puts in the one that has this lane of the hot leaf. Returns the leaf that it left. @inline */
function swapWithHot(worker: Worker, lane: i32): Node {
  const cooled = hotLeaf.child<Worker>(lane);
  const measured = Measurement.inLane(hotLeaf, lane);
  const key = sortKey(measured.readings, measured.baseScore, cooled.order);
  const target = leafFor(key);
  // It loads while the worker leaves.
  prefetch(changetype<usize>(target));
  const left = leaveInline(worker);
  if (cooled.rows) leaveRows(cooled, cooled.rows);
  const found = withRoom(target, key);
  // Without the memory for a split, it takes the lane that has just been left.
  enter(cooled, measured, found ? found : reopen(left), key);
  return left;
}

/** Moves a worker from the tree to the hot leaf, whose lanes are taken in turn once it is full. @inline */
function makeHot(worker: Worker): void {
  const vacant = ~hotLeaf.occupied;
  const lane = vacant ? firstLane(vacant) : <i32>(hotTurns++ % LANES);
  const left = vacant ? leave(worker) : swapWithHot(worker, lane);
  hotLeaf.attach(lane, worker, 0);
  if (worker.rows) joinRows(worker, worker.rows);
  mergeIfSparse(left);
}

/** The hot leaf has nobody above it to tell. @inline */
function updateHot(worker: Worker, measured: Measurement): void {
  const leaf = hotLeaf;
  const lane = worker.lane;
  leaf.setCodes(0, lane, measured.readings.group(0));
  leaf.setRank(lane, measured.baseScore, worker.order);
  leaf.hasCeilings = false;
  if (groupCount > 1) addLaterCodes(leaf, lane, measured);
}

/** @inline */
function reindex(worker: Worker): void {
  noteFactsChanged(worker);
  noteRoomChanged(worker);
  if (changetype<Node>(worker.parent) !== hotLeaf) makeHot(worker);
  updateHot(worker, Measurement.of(worker));
}

/** For a worker whose labels or capacities may have changed, and not only what is free on it. */
export function reindexUpdated(worker: Worker): void {
  setRows(worker, rowsOf(worker));
  markChanged(worker);
  reindexChangedWorkers();
  afterPoolChange(worker);
}

function afterPoolChange(worker: Worker): void {
  noteIndexReshaped();
  for (let i = 0; i < worker.supplyCount && columnCount < EAGER_COLUMNS; i++) {
    const resource = worker.supplyAt(i).resource;
    const holders = resource.holders.length;
    if (holders > FEW_WORKERS && holders * 8 >= workers.length) columnFor(resource, Metric.Reach);
  }
  limitUnsettled();
}

export function limitUnsettled(): void {
  if (unsettledScales() > MAX_UNSETTLED) updateIndex();
}

/** Loads the changed workers' leaves side by side, so that they wait for memory together. */
function prefetchLeaves(): void {
  let worker: Worker | null = isPoolLarge() ? firstChangedWorker : null;
  for (let left = MAX_CHANGED + 1; left > 0 && worker; left--) {
    changetype<Node>(worker.parent).prefetch();
    worker = worker.nextChanged;
  }
}

/** Takes in the workers that have changed. A caller that is about to read the index calls `updateScales` first. */
export function reindexChangedWorkers(): void {
  assert(!isBeingWalked(), "a gate has searched, or changed the index");
  reportTentativeChanges();
  if (changedWorkerCount > 2) prefetchLeaves();
  for (let worker = takeChangedWorker(); worker; worker = takeChangedWorker()) reindex(worker);
}

/** @inline */
export function limitChanged(): void {
  if (changedWorkerCount > MAX_CHANGED) reindexChangedWorkers();
}

function rescaleHolders(resource: Resource): void {
  rescaleKey(resource);
  for (let i = 0; i < resource.holders.length; i++) markChanged(holderAt(resource, i));
}

/** Brings every resource's scale up to date. @inline */
export function updateScales(): void {
  if (unsettledScales() > 0) settleScales(rescaleHolders);
}

/** Makes the index, and the scores in it, true to the ledger. @inline */
export function updateIndex(): void {
  updateScales();
  reindexChangedWorkers();
}

/** For a policy that has learned something which changes its base scores. */
export function rescoreWorkers(): void {
  for (let i = 0; i < workers.length; i++) markChanged(workers.at(i));
}

export function checkRoomToRebuild(): void {
  if (!canSpare(bytesToBuild(workers.length, columnCount))) refuse(Refusal.OutOfMemory, 0);
}

export function rebuild(): void {
  assert(!isBeingWalked());
  resetTree();
  noteIndexReshaped();
  for (let i = 0; i < workers.length; i++) insert(workers.at(i));
}

/** A rare resource gets no column: its few holders are asked directly. @inline */
export function isCommon(resource: Resource): bool {
  const holders = resource.holders.length;
  return holders > FEW_WORKERS || (holders > 1 && holders * 4 >= workers.length);
}

/** The column for a metric of a resource, made now if it deserves one and there is room. @inline */
export function columnFor(resource: Resource, metric: i32): Column | null {
  const column = findColumn(resource, metric);
  return column || !isCommon(resource) ? column : addColumn(resource, metric);
}

export function addColumn(resource: Resource, metric: i32): Column | null {
  const index = vacantColumn();
  if (index === MAX_COLUMNS || !canSpare(bytesToBuild(workers.length, columnCount + 1))) return null;
  const column = assignColumn(index, resource, metric);
  interleaveColumns();
  rescaleKey(resource);
  rebuild();
  return column;
}

function vacantColumn(): i32 {
  for (let index = 0; index < columnCount; index++) {
    const resource = columnAt(index).resource;
    if (resource && resource !== TASK_SLOTS && resource !== LADDERS && !isCommon(resource)) giveUpColumns(resource);
    if (!columnAt(index).resource) return index;
  }
  return columnCount;
}
