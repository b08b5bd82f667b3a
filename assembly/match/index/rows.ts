// Rows let the index filter on labels and taints. A row is a set of workers, kept as one bit a lane in every node.
// They are made only for what tasks ask, so labels that nobody selects on cost nothing.

import { holderAt, Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Label } from "../../model/label";
import { Clause } from "../../model/selector";
import { ClauseKind } from "../../protocol";
import { free, trySpare } from "../../support/heap";
import { passesClause } from "../fit";
import { MAX_ROWS } from "./node";
import { joinRows, leaveRows } from "./summaries";
import { addRow } from "./tree";
import { noteIndexReshaped } from "./version";

/** A clause that is not a list of values has a row to itself. The one made longest ago gives way to a new one. */
const CLAUSE_ROWS = 16;
/** Labels share rows once these run out. That only lets more workers through to the exact check. */
const LABEL_ROWS = MAX_ROWS - CLAUSE_ROWS;

const savedClauses = memory.data(CLAUSE_ROWS * offsetof<Clause>(), 8);
export let savedCount = 0;
let oldestSaved = 0;

let labelRows: u64 = 0;
/** How many workers each row had when its labels were given to it. */
const rowLoads = memory.data(MAX_ROWS * sizeof<f64>(), 8);

export function saved(index: i32): Clause {
  return changetype<Clause>(savedClauses + <usize>index * offsetof<Clause>());
}

/** The rows that a worker belongs in. */
export function rowsOf(worker: Worker): u64 {
  let rows: u64 = 0;
  for (let i = 0; i < <i32>worker.labelCount; i++) rows |= worker.labelAt(i).label.row;
  for (let i = 0; i < savedCount; i++) {
    if (passesClause(worker, saved(i))) rows |= saved(i).rows;
  }
  return rows;
}

export function setRows(worker: Worker, rows: u64): void {
  leaveRows(worker, worker.rows & ~rows);
  joinRows(worker, rows & ~worker.rows);
  worker.rows = rows;
}

function rowLoad(row: i32): usize {
  return rowLoads + <usize>row * sizeof<f64>();
}

function lightestLabelRow(): i32 {
  if (<i32>popcnt(labelRows) < LABEL_ROWS) return addRow();
  let lightest = <i32>ctz(labelRows);
  for (let rest = labelRows; rest; rest &= rest - 1) {
    if (load<f64>(rowLoad(<i32>ctz(rest))) < load<f64>(rowLoad(lightest))) lightest = <i32>ctz(rest);
  }
  return lightest;
}

function giveRow(label: Label): void {
  const row = lightestLabelRow();
  store<f64>(rowLoad(row), load<f64>(rowLoad(row)) + label.holders.length);
  label.row = (<u64>1) << row;
  labelRows |= label.row;
  for (let i = 0; i < label.holders.length; i++) {
    const worker = holderAt(label, i);
    setRows(worker, worker.rows | label.row);
  }
}

/** Tells the clause which rows hold the workers that pass it, if any do. */
export function findRows(clause: Clause): void {
  clause.rows = 0;
  clause.isIndexed = clause.kind === ClauseKind.OneOf;
  for (let i = 0; clause.isIndexed && i < clause.labelCount; i++) {
    const label = clause.labelAt(i);
    if (!label.row && label.holders.length > 0) giveRow(label);
    clause.rows |= label.row;
  }
  for (let i = 0; !clause.isIndexed && i < savedCount; i++) {
    clause.isIndexed = clause.isLike(saved(i));
    if (clause.isIndexed) clause.rows = saved(i).rows;
  }
}

/** Gives a row to a clause that has none. It asks every worker, so it is for clauses that have cost as much already. */
export function ensureRow(clause: Clause): void {
  if (clause.kind === ClauseKind.OneOf) return;
  findRows(clause);
  if (clause.isIndexed) return;
  const labels = clause.listBytes ? trySpare(clause.listBytes) : 0;
  if (clause.listBytes && !labels) return;
  memory.copy(labels, clause.labels, clause.listBytes);
  noteIndexReshaped();
  const copy = vacantClause();
  const row = copy.rows;
  memory.copy(changetype<usize>(copy), changetype<usize>(clause), offsetof<Clause>());
  copy.labels = labels;
  copy.rows = row;
  copy.countReferences(1);
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    setRows(worker, passesClause(worker, copy) ? worker.rows | row : worker.rows & ~row);
  }
}

/** The record for a new clause, which keeps the row of any that it replaces. */
function vacantClause(): Clause {
  if (savedCount < CLAUSE_ROWS) {
    saved(savedCount).rows = (<u64>1) << addRow();
    return saved(savedCount++);
  }
  const oldest = saved(oldestSaved);
  oldestSaved = (oldestSaved + 1) % CLAUSE_ROWS;
  oldest.countReferences(-1);
  free(oldest.labels, oldest.listBytes);
  return oldest;
}
