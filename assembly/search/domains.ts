// The domains of one key, in the order in which a group tries them.

import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { measureFor, ONE_EACH, rankOfRoom } from "../match/domain-room";
import { findRows } from "../match/index/rows";
import { updateIndex } from "../match/index/upkeep";
import { Key, Label } from "../model/label";
import { Clause, Selector, Term } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { ClauseKind, Strategy } from "../protocol";
import { List } from "../support/list";
import { scratch, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { heapify, siftDown, sort, sortDistinct } from "../support/sort";
import { Span } from "../support/span";
import { Attempt } from "./attempt";
import { Members, sizeOf } from "./members";

/** A domain is asked worker by worker if it has about this few, or this small a part of the pool. The index searches a larger one. */
const FEW = 64;
/** The bits of a rank that count places. */
const PLACES: u64 = 0xffff_ffff_0000_0000;

@unmanaged
class Domain {
  rank: u64;
  label: Label;
}

/** A heap, since the first is nearly always the only one that is tried. */
export type Domains = Slice<Domain>;

export enum Order {
  /** The least room first, of those that may have enough. */
  Tightest = 0,
  /** All of them, the most room first, since they have the least to clear. */
  Roomiest = 1,
}

function isTriedLater(a: Domain, b: Domain): bool {
  return a.rank > b.rank;
}

function labelsOf(key: Key, among: List<Worker>): Slice<Label> {
  const labels = Slice.inScratch<Label>(among.length);
  for (let i = 0; i < among.length; i++) {
    const label = among.at(i).labelOf(key);
    if (label) labels.push(label);
  }
  labels.length = sortDistinct(labels.data, labels.length);
  return labels;
}

/** The first of the largest, by which a domain's room is measured. */
function largestOf(members: Members): TaskShape {
  let largest = members.records.at(0).shape;
  for (let i = 1; i < members.length; i++) {
    const shape = members.records.at(i).shape;
    if (sizeOf(shape) > sizeOf(largest)) largest = shape;
  }
  return largest;
}

function countLike(members: Members, shape: TaskShape): i32 {
  let count = 0;
  for (let i = 0; i < members.length; i++) count += <i32>members.at(i).shape.isLike(shape);
  return count;
}

function batchFor(strategy: Strategy, count: i32): i32 {
  if (strategy === Strategy.StrictPack) return count;
  return strategy === Strategy.StrictSpread ? ONE_EACH : 1;
}

function addDomain(domains: Domains, label: Label, rank: u64): void {
  const domain = scratchRecord<Domain>();
  domain.label = label;
  domain.rank = rank;
  domains.push(domain);
}

/** The domains of the listed workers, or of all. */
export function domainsFor(attempt: Attempt, key: Key, among: List<Worker> | null, order: Order): Domains {
  updateIndex();
  const shape = largestOf(attempt.members);
  const needed = countLike(attempt.members, shape);
  const measure = measureFor(shape, batchFor(attempt.strategy, needed));
  const listed: Slice<Label> | null = among ? labelsOf(key, among) : null;
  const count = listed ? listed.length : key.heldCount;
  const domains = Slice.inScratch<Domain>(count);
  let next = key.firstHeld;
  // Labels lie all over memory, so each is visited only once.
  for (let i = 0; i < count; i++) {
    const label = listed ? listed.at(i) : changetype<Label>(next);
    next = label.nextHeld;
    const rank = order === Order.Roomiest && count === 1 ? 0 : rankOfRoom(label, shape, measure);
    if (order === Order.Roomiest) addDomain(domains, label, rank ^ PLACES);
    else if (<i32>(rank >> 32) >= needed) addDomain(domains, label, rank);
  }
  heapify<Domain>(domains.data, domains.length, isTriedLater);
  return domains;
}

export function takeDomain(domains: Domains): Label | null {
  if (domains.length === 0) return null;
  const first = domains.at(0);
  domains.set(0, domains.at(domains.length - 1));
  siftDown<Domain>(domains.data, --domains.length, 0, isTriedLater);
  return first.label;
}

export function workersOf(domain: Label): List<Worker> {
  return changetype<List<Worker>>(domain.holders);
}

/** A copy in the scratch space, in the order added. */
function inOrder(listed: List<Worker>): List<Worker> {
  const copy = scratchRecord<List<Worker>>();
  const bytes = <usize>listed.length * sizeof<Worker>();
  copy.length = listed.length;
  copy.data = scratch(bytes);
  memory.copy(copy.data, listed.data, bytes);
  sort<Worker>(copy.data, copy.length, (a: Worker, b: Worker): bool => a.order < b.order);
  return copy;
}

function selectorFor(domain: Label): Selector {
  const selector = Span.inScratch<Term>(1);
  const clauses = Span.inScratch<Clause>(1);
  const clause = clauses.append();
  selector.append().clauses = clauses;
  clause.init(ClauseKind.OneOf, domain.scope);
  clause.labels = scratch(sizeof<Label>());
  clause.labelCount = 1;
  clause.setLabel(0, domain);
  findRows(clause);
  return selector;
}

/** Keeps an attempt to one domain, or with null lets it go. Returns whether it is kept to one. */
export function confine(attempt: Attempt, domain: Label | null): bool {
  const isFew = domain !== null && domain.holders.length <= FEW + workers.length / FEW;
  attempt.domain = domain;
  attempt.outerDomain = null;
  attempt.among = isFew ? inOrder(workersOf(changetype<Label>(domain))) : null;
  attempt.selector = domain && !isFew ? selectorFor(domain) : null;
  return domain !== null;
}
