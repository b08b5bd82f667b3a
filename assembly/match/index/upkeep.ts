// Keeping the index in step with the pool.

import { changedWorkerCount, markChanged, takeChangedWorker } from "../../ledger/changed-workers";
import { settleScales, unsettledScales } from "../../ledger/scales";
import { reportTentativeChanges } from "../../ledger/transaction";
import { holderAt, Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Resource } from "../../model/resource";
import { Refusal } from "../../protocol";
import { canSpare } from "../../support/heap";
import { refuse } from "../../support/host";
import { noteFactsChanged } from "../census/fact-columns";
import { findBaseScore, policy } from "../policy";
import {
  assignColumn,
  CELL_BITS,
  Column,
  columnAt,
  columnCount,
  findColumn,
  giveUpColumns,
  MAX_COLUMNS,
  Metric,
  measure,
  rescaleColumns,
} from "./columns";
import { CLOSED, firstLane, Node } from "./node";
import { rowsOf, setRows } from "./rows";
import { advertise, joinRows, leaveRows, retract } from "./summaries";
import { bytesToBuild, isBeingWalked, leafWithRoom, mergeIfSparse, resetTree, tryAddSpareNodes } from "./tree";

/** So few workers that asking each of them is as quick as a search. */
export const FEW_WORKERS = 32;
/** Up to this many columns go to widely held resources before any task asks, while a rebuild is still cheap. */
const EAGER_COLUMNS = 8;
/** Unsettled scales keep their resources alive, so they may not pile up. */
const MAX_UNSETTLED = 64;
/** The index catches up once this many workers have changed, so that no later call has much to do. */
const MAX_CHANGED = 32;
const BAND_BITS = 4;
const FIRST_BAND_BITS = 10;

export function baseScoreOf(worker: Worker): i64 {
  assert(!worker.isChanged);
  return changetype<Node>(worker.parent).baseScore(worker.lane);
}

/** @inline */
function enter(worker: Worker, leaf: Node): void {
  leaf.attach(firstLane(~leaf.occupied), worker);
  advertise(worker, worker.isSearchable ? findBaseScore(worker) : CLOSED);
  if (worker.rows) joinRows(worker, worker.rows);
}

/** @inline */
function leave(worker: Worker): Node {
  const leaf = changetype<Node>(worker.parent);
  if (worker.rows) leaveRows(worker, worker.rows);
  leaf.detach(worker.lane);
  retract(leaf, worker.order);
  return leaf;
}

/**
 * Measures a worker, and returns where it sorts. With no columns to sort by, that is by base score. Otherwise
 * idle workers that fail a selector would sit in every node, and no node's lowest base score would rule it out.
 * @inline
 */
function sortKey(worker: Worker): u64 {
  const key = measure(worker);
  if (columnCount > 0) return policy.favoursOldest ? withinAgeBand(key, worker.order) : key;
  return key | (min<u64>(worker.isOpen ? findBaseScore(worker) : CLOSED, u32.MAX_VALUE) << 32);
}

/** Sorts first into bands of age, each four times as wide as the last, so that a search ends in an early one. */
function withinAgeBand(key: u64, order: u32): u64 {
  const band = <u64>(32 - clz(order >> FIRST_BAND_BITS)) >> 1;
  const position = key >> (columnCount * CELL_BITS > 32 - BAND_BITS ? 32 + BAND_BITS : 32);
  return (band << (64 - BAND_BITS)) | (position << 32) | order;
}

function insert(worker: Worker): void {
  worker.key = sortKey(worker);
  enter(worker, changetype<Node>(assert(leafWithRoom(worker.key))));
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
}

function reindex(worker: Worker): void {
  noteFactsChanged(worker);
  const key = sortKey(worker);
  const left = leave(worker);
  const stays = key >= left.key && key < left.keyLimit;
  const found = stays ? left : leafWithRoom(key);
  worker.key = key;
  enter(worker, found ? found : left);
  if (!stays) mergeIfSparse(left);
}

/** For a worker whose labels or capacities may have changed, and not only what is free on it. */
export function reindexUpdated(worker: Worker): void {
  setRows(worker, rowsOf(worker));
  reindex(worker);
  afterPoolChange(worker);
}

function afterPoolChange(worker: Worker): void {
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

function reindexChangedWorkers(): void {
  assert(!isBeingWalked(), "a gate has searched, or changed the index");
  reportTentativeChanges();
  for (let worker = takeChangedWorker(); worker; worker = takeChangedWorker()) reindex(worker);
}

/** @inline */
export function limitChanged(): void {
  if (changedWorkerCount > MAX_CHANGED) reindexChangedWorkers();
}

function rescaleHolders(resource: Resource): void {
  rescaleColumns(resource);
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

function addColumn(resource: Resource, metric: i32): Column | null {
  const index = vacantColumn();
  if (index === MAX_COLUMNS || !canSpare(bytesToBuild(workers.length, columnCount + 1))) return null;
  const column = assignColumn(index, resource, metric);
  rebuild();
  return column;
}

function vacantColumn(): i32 {
  for (let index = 0; index < columnCount; index++) {
    const resource = columnAt(index).resource;
    if (resource && !isCommon(resource)) giveUpColumns(resource);
    if (!columnAt(index).resource) return index;
  }
  return columnCount;
}
