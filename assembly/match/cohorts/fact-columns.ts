// Dense columns of facts, with a cell for each worker's slot. They are kept only while `explain` is called often:
// the first call starts a watch on the pool, a later one makes the columns that it needs, and they all go once so
// many workers have changed between two calls that reading them afresh costs no more.

import { Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Name } from "../../model/names";
import { free, trySpare } from "../../support/heap";
import { Span } from "../../support/span";
import { Fact, factOf } from "./facts";

/** A smaller pool is as quickly asked worker by worker. */
export const FEWEST_FOR_COLUMNS = 256;
/** Slots outlast their workers, so a pool that has shrunk may be too sparse for columns to pay. */
const MOST_SLOTS_PER_WORKER = 8;
const MAX_FACT_COLUMNS = 64;
/** The slots are a multiple of this. */
export const SLOTS_PER_WORD = 64;

@unmanaged
export class FactColumn {
  fact: Fact;
  subject: Name | null;
  /** 0 where a slot is vacant. */
  cells: usize;

  addressOf(slot: i32): usize {
    return this.cells + cellBytes(slot);
  }

  at(slot: i32): i32 {
    return load<i32>(this.addressOf(slot));
  }

  /** Whether every cell is 0. */
  get isBlank(): bool {
    let bits = i32x4.splat(0);
    for (let slot = 0; slot < slotCount; slot += 4) bits = v128.or(bits, v128.load(this.addressOf(slot)));
    return !v128.any_true(bits);
  }

  /** @inline */
  read(slot: i32, worker: Worker | null): void {
    store<i32>(this.addressOf(slot), worker ? factOf(worker, this.fact, this.subject) : 0);
  }
}

export const factColumns = changetype<Span<FactColumn>>(
  memory.data(offsetof<Span<FactColumn>>() + MAX_FACT_COLUMNS * offsetof<FactColumn>(), 8),
);
/** How many slots each column has. 0 while there are no columns. */
export let slotCount = 0;
/** One block: the worker in each slot, then a bit for each slot whose cells are stale. */
let slotTable: usize = 0;
/** How many more changes end the watch. 0 while there is none. */
let changesLeft = 0;

function cellBytes(slots: i32): usize {
  return <usize>slots * sizeof<i32>();
}

function slotTableBytes(slots: i32): usize {
  return cellBytes(slots) + <usize>(slots >> 3);
}

export function workerInSlot(slot: i32): Worker | null {
  return load<Worker | null>(slotTable + cellBytes(slot));
}

function setWorkerInSlot(slot: i32, worker: Worker | null): void {
  store<Worker | null>(slotTable + cellBytes(slot), worker);
}

/** The address of the word that has a slot's bit. */
function staleWord(slot: i32): usize {
  return slotTable + cellBytes(slotCount) + (<usize>slot / SLOTS_PER_WORD) * sizeof<u64>();
}

export function isStaleSlot(slot: i32): bool {
  return ((load<u64>(staleWord(slot)) >> slot) & 1) !== 0;
}

function endWatch(): void {
  for (let i = 0; i < factColumns.length; i++) {
    const subject = factColumns.at(i).subject;
    if (subject) subject.release();
    free(factColumns.at(i).cells, cellBytes(slotCount));
  }
  free(slotTable, slotTableBytes(slotCount));
  factColumns.length = 0;
  slotTable = 0;
  slotCount = 0;
  changesLeft = 0;
}

function paysFor(slots: i32): bool {
  return workers.length >= FEWEST_FOR_COLUMNS && slots <= workers.length * MOST_SLOTS_PER_WORKER;
}

function markStale(slot: i32, worker: Worker | null): void {
  changesLeft--;
  if (changesLeft === 0 || !paysFor(slotCount) || (slotTable && slot >= slotCount)) {
    endWatch();
  } else if (slotTable) {
    setWorkerInSlot(slot, worker);
    store<u64>(staleWord(slot), load<u64>(staleWord(slot)) | ((<u64>1) << slot));
  }
}

/** For a worker that has been added, or has changed in any way. It needs no memory. @inline */
export function noteFactsChanged(worker: Worker): void {
  if (changesLeft > 0) markStale(worker.slot, worker);
}

export function noteSlotVacated(slot: i32): void {
  if (changesLeft > 0) markStale(slot, null);
}

/** With room for the pool to grow by a sixteenth. */
function tryMakeSlotTable(): bool {
  let highest = 0;
  for (let i = 0; i < workers.length; i++) highest = max(highest, workers.at(i).slot);
  const slots = (highest + (highest >> 4) + SLOTS_PER_WORD) & -SLOTS_PER_WORD;
  slotTable = paysFor(slots) ? trySpare(slotTableBytes(slots)) : 0;
  if (!slotTable) return false;
  slotCount = slots;
  memory.fill(slotTable, 0, slotTableBytes(slots));
  for (let i = 0; i < workers.length; i++) setWorkerInSlot(workers.at(i).slot, workers.at(i));
  return true;
}

function readSlot(slot: i32, firstColumn: i32): void {
  const worker = workerInSlot(slot);
  for (let i = firstColumn; i < factColumns.length; i++) factColumns.at(i).read(slot, worker);
}

function readStaleSlots(): void {
  for (let first = 0; first < slotCount; first += SLOTS_PER_WORD) {
    for (let stale = load<u64>(staleWord(first)); stale; stale &= stale - 1) readSlot(first + <i32>ctz(stale), 0);
    store<u64>(staleWord(first), 0);
  }
}

/** Starts or renews the watch. Returns whether columns may be used, and if so brings them up to date. */
export function openFactColumns(): bool {
  assert(workers.length >= FEWEST_FOR_COLUMNS);
  const wasWatching = changesLeft > 0;
  changesLeft = workers.length >> 1;
  if (!wasWatching || !(slotTable || tryMakeSlotTable())) return false;
  readStaleSlots();
  return true;
}

/** A column that is wanted. */
@unmanaged
export class Question {
  fact: Fact;
  subject: Name | null;
  /** Set by `tryCover`. */
  column: FactColumn;
}

function findOrAddColumn(fact: Fact, subject: Name | null): FactColumn | null {
  for (let i = 0; i < factColumns.length; i++) {
    if (factColumns.at(i).fact === fact && factColumns.at(i).subject === subject) return factColumns.at(i);
  }
  const cells = factColumns.length < MAX_FACT_COLUMNS ? trySpare(cellBytes(slotCount)) : 0;
  if (!cells) return null;
  const column = factColumns.append();
  column.fact = fact;
  column.subject = subject;
  column.cells = cells;
  if (subject) subject.retain();
  return column;
}

/**
 * Makes the open columns answer these questions, in one pass over the workers for all that are new. If there is no
 * room, it ends the watch, so that columns which are no longer asked for make way, and returns false.
 */
export function tryCover<Q extends Question>(questions: Span<Q>): bool {
  const firstNew = factColumns.length;
  for (let i = 0; i < questions.length; i++) {
    const question = questions.at(i);
    const column = findOrAddColumn(question.fact, question.subject);
    if (!column) {
      endWatch();
      return false;
    }
    question.column = column;
  }
  if (factColumns.length === firstNew) return true;
  for (let slot = 0; slot < slotCount; slot++) readSlot(slot, firstNew);
  return true;
}
