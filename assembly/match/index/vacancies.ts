// Spread rules as clauses, so that the index can pass over full domains.
//
// Where a key has few values, a clause lists those that have a vacancy, and uses the labels' rows. Otherwise the workers
// with a vacancy get a row of their own, once full domains have cost as much as making it.

import { domainOf, groupOf, listedGroup, SpreadGroup, watchSpread } from "../../ledger/spread-groups";
import { holderAt, Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Key, Label } from "../../model/label";
import { Clause } from "../../model/selector";
import { SpreadRule, TaskShape } from "../../model/task-shape";
import { ClauseKind } from "../../protocol";
import { Slice } from "../../support/slice";
import { Span } from "../../support/span";
import { passesClause } from "../fit";
import { countTaskInHistograms, countWorkerInHistograms } from "../lowest-counts";
import { limitOf } from "../spread";
import { ensureRow, findRows, saved, savedCount, setRows } from "./rows";
import { FEW_WORKERS } from "./upkeep";

const FEW_DOMAINS = 32;
/** Rows of domains are given up once their upkeep has cost so many passes over the pool. Waste brings them back. */
const PASSES_OF_UPKEEP = 4;

/** How many workers have joined or left a row along with their domain, since such rows were last given up. */
let upkeep: i64 = 0;

watchSpread((group: SpreadGroup, worker: Worker, change: i32): void => {
  countTaskInHistograms(group, worker, change);
  countTaskInRows(group, worker, change);
}, countWorkerInHistograms);

function countTaskInRows(group: SpreadGroup, worker: Worker, change: i32): void {
  for (let i = 0; i < savedCount; i++) {
    const clause = saved(i);
    if (clause.kind !== ClauseKind.HasVacancy || listedGroup(clause) !== group) continue;
    const domain = domainOf(worker, clause.key);
    const hasCrossed = domain !== 0 && <f64>(group.countIn(clause.key, domain) + <i32>(change < 0)) === clause.bound;
    if (!hasCrossed) continue;
    if (clause.key) setDomainInRow(changetype<Label>(domain), clause.rows, change < 0);
    else setInRow(worker, clause.rows, change < 0);
  }
}

function setInRow(worker: Worker, row: u64, isIn: bool): void {
  setRows(worker, isIn ? worker.rows | row : worker.rows & ~row);
}

function setDomainInRow(domain: Label, row: u64, isIn: bool): void {
  for (let i = 0; i < domain.holders.length; i++) setInRow(holderAt(domain, i), row, isIn);
  upkeep += domain.holders.length;
}

function giveUpRowsOfDomains(): void {
  upkeep = 0;
  for (let i = 0; i < savedCount; i++) {
    const clause = saved(i);
    if (clause.kind !== ClauseKind.HasVacancy || !clause.key || clause.bound === 0) continue;
    // No worker passes it now, and no count can cross it.
    clause.bound = 0;
    for (let w = 0; w < workers.length; w++) setInRow(workers.at(w), clause.rows, false);
  }
}

function listVacantDomains(clause: Clause, key: Key, group: SpreadGroup, limit: i32): void {
  const vacant = Slice.inScratch<Label>(key.heldCount);
  let label = key.firstHeld;
  while (label) {
    if (group.countIn(key, changetype<usize>(label)) < limit) vacant.push(label);
    label = label.nextHeld;
  }
  clause.init(ClauseKind.OneOf, key);
  clause.labels = vacant.data;
  clause.labelCount = vacant.length;
}

function describeVacancy(clause: Clause, rule: SpreadRule, limit: i32): void {
  clause.init(ClauseKind.HasVacancy, rule.key);
  clause.bound = limit;
  clause.labels = changetype<usize>(rule) + offsetof<SpreadRule>("group");
  clause.labelCount = 1;
}

/** Clauses that every worker passes which the task's spread rules allow. They are for the index alone. */
function vacancyClauses(shape: TaskShape): Span<Clause> {
  if (workers.length <= FEW_WORKERS) return Span.empty<Clause>();
  if (upkeep > <i64>workers.length * PASSES_OF_UPKEEP) giveUpRowsOfDomains();
  const clauses = Span.inScratch<Clause>(shape.spreads.length);
  for (let i = 0; i < shape.spreads.length; i++) {
    const rule = shape.spreads.at(i);
    const key = rule.key;
    const group = groupOf(rule);
    if (key && key.heldCount <= FEW_DOMAINS) listVacantDomains(clauses.append(), key, group, limitOf(rule, shape));
    else if (!group.isEmpty) describeVacancy(clauses.append(), rule, limitOf(rule, shape));
    else if (key) clauses.append().init(ClauseKind.Exists, key);
  }
  return clauses;
}

/** Those clauses with their rows found, or none if the index can apply none. */
export function indexedVacancies(shape: TaskShape): Span<Clause> {
  const clauses = vacancyClauses(shape);
  let anyIsIndexed = false;
  for (let i = 0; i < clauses.length; i++) {
    findRows(clauses.at(i));
    anyIsIndexed = anyIsIndexed || clauses.at(i).isIndexed;
  }
  return anyIsIndexed ? clauses : Span.empty<Clause>();
}

/** For a search that has refused so many workers: makes a row for each spread rule that turns one of them down. */
export function addVacancyRows(shape: TaskShape, refused: Worker, refusals: i32): void {
  const clauses = vacancyClauses(shape);
  for (let i = 0; i < clauses.length; i++) {
    const clause = clauses.at(i);
    if (clause.kind === ClauseKind.OneOf || passesClause(refused, clause)) continue;
    // Each time that a domain fills, the row costs a visit to all its workers.
    const domain = refused.labelOf(clause.key);
    if (domain && domain.holders.length > refusals) continue;
    if (clause.kind === ClauseKind.HasVacancy) listedGroup(clause).isWatched = true;
    ensureRow(clause);
  }
}
