// The selector and the tolerations that a worker must pass to take two tasks together. Each result is in the scratch
// space, and may let too much through, never too little.

import { Label } from "../model/label";
import { Clause, INTOLERANT, isSameSelector, Selector, Term } from "../model/selector";
import { ClauseKind } from "../protocol";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Span } from "../support/span";

/** A conjunction that would be larger than this keeps to its first selector. */
const MAX_TERMS = 16;
const MAX_CLAUSES = 32;

export function bothSelectors(a: Selector | null, b: Selector | null): Selector | null {
  if (!a || !b) return a ? a : b;
  if (a.length * b.length > MAX_TERMS || isSameSelector(a, b)) return a;
  const both = Span.inScratch<Term>(a.length * b.length);
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++) both.append().clauses = bothTerms(a.at(i).clauses, b.at(j).clauses);
  }
  return both;
}

function bothTerms(a: Span<Clause>, b: Span<Clause>): Span<Clause> {
  const both = Span.inScratch<Clause>(a.length + b.length);
  for (let i = 0; i < a.length; i++) addClause(both, a.at(i));
  for (let i = 0; i < b.length && both.length < MAX_CLAUSES; i++) addClause(both, b.at(i));
  for (let i = 0; i < both.length; i++) {
    if (both.at(i).kind === ClauseKind.OneOf) narrowList(both.at(i), both);
  }
  return both;
}

function addClause(clauses: Span<Clause>, clause: Clause): void {
  for (let i = 0; i < clauses.length; i++) {
    if (clauses.at(i).isLike(clause)) return;
  }
  memory.copy(changetype<usize>(clauses.append()), changetype<usize>(clause), offsetof<Clause>());
}

/** Drops the values that another clause turns down. The index cannot tell that two values of a key never meet. */
function narrowList(clause: Clause, clauses: Span<Clause>): void {
  const kept = Slice.inScratch<Label>(clause.labelCount);
  for (let i = 0; i < clause.labelCount; i++) {
    if (allAccept(clauses, clause.labelAt(i))) kept.push(clause.labelAt(i));
  }
  clause.labels = kept.data;
  clause.labelCount = kept.length;
}

function allAccept(clauses: Span<Clause>, label: Label): bool {
  for (let i = 0; i < clauses.length; i++) {
    if (clauses.at(i).key === label.scope && !clauses.at(i).accepts(label)) return false;
  }
  return true;
}

export function bothTolerations(a: Clause, b: Clause): Clause {
  if (a === INTOLERANT || a.isLike(b)) return a;
  const list = Slice.inScratch<Label>(a.labelCount + a.prefixCount + b.labelCount + b.prefixCount);
  const both = scratchRecord<Clause>();
  both.init(ClauseKind.Tolerates, null);
  both.labels = list.data;
  addTolerated(list, a, b);
  sort<usize>(list.data, list.length, (x: usize, y: usize): bool => x < y);
  both.labelCount = list.length;
  addPrefixes(list, both.labelCount, a, b);
  addPrefixes(list, both.labelCount, b, a);
  both.prefixCount = list.length - both.labelCount;
  return both;
}

/** The taints that either lists and both tolerate. */
function addTolerated(list: Slice<Label>, a: Clause, b: Clause): void {
  for (let i = 0; i < a.labelCount; i++) {
    if (b.tolerates(a.labelAt(i))) list.push(a.labelAt(i));
  }
  for (let i = 0; i < b.labelCount; i++) {
    if (a.hasPrefixOf(b.labelAt(i)) && !a.lists(b.labelAt(i))) list.push(b.labelAt(i));
  }
}

function addOnce(list: Slice<Label>, start: i32, label: Label): void {
  for (let i = start; i < list.length; i++) {
    if (list.at(i) === label) return;
  }
  list.push(label);
}

/** The prefixes of one that are within a prefix of the other. */
function addPrefixes(list: Slice<Label>, start: i32, one: Clause, other: Clause): void {
  for (let i = 0; i < one.prefixCount; i++) {
    const prefix = one.labelAt(one.labelCount + i);
    if (other.hasPrefixOf(prefix)) addOnce(list, start, prefix);
  }
}
