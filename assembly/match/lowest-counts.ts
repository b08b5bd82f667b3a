// The lowest counts among the domains that a task may use, which is what skew is measured from.
//
// Most often a look at a few domains finds them. Where such looks have cost as much as a pass over the pool, a
// histogram is made, and from then on follows each change.

import { domainOf, groupOf, SpreadGroup } from "../ledger/spread-groups";
import { holderAt, Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Key } from "../model/label";
import { freeShapeCopy, tryCopyShape } from "../model/resident-shapes";
import { isSameSelector } from "../model/selector";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { scratchRecord } from "../support/scratch";
import { Tally } from "../support/tally";
import { passesSelectorAndTaints } from "./fit";

/** The one taken longest ago gives way to a new one. */
const MAX_HISTOGRAMS = 64;
/** A look at so few workers costs no more than keeping a histogram. */
const SHORT_LOOK = 64;
/** Larger than any list, so that its multiples reach every position once. */
const LARGE_PRIME: u64 = 2_654_435_761;

/** The two lowest counts of some domains. Where there is no such domain, a count is i32.MAX_VALUE. */
@unmanaged
export class LowestCounts {
  first: i32;
  second: i32;

  static ofNone(): LowestCounts {
    const lowest = scratchRecord<LowestCounts>();
    lowest.first = i32.MAX_VALUE;
    lowest.second = i32.MAX_VALUE;
    return lowest;
  }

  include(count: i32): void {
    this.second = min(this.second, max(this.first, count));
    this.first = min(this.first, count);
  }
}

/** Whether the worker's domain counts when skew is measured. */
function isEligible(worker: Worker, shape: TaskShape): bool {
  return !worker.draining && passesSelectorAndTaints(worker, shape);
}

/** How a group is spread over the domains of one key, for tasks with one selector and one list of tolerations. */
@unmanaged
export class Histogram {
  /** A copy of one such task. It keeps the group and the key alive. Null if the record is vacant. */
  shape: TaskShape | null;
  group: SpreadGroup;
  key: Key | null;

  /** With a key, how many eligible workers each domain has. */
  private get eligible(): Tally {
    return changetype<Tally>(changetype<usize>(this) + offsetof<Histogram>());
  }

  /** How many eligible domains have each count, by that count plus 1. */
  private get levels(): Tally {
    return changetype<Tally>(changetype<usize>(this.eligible) + offsetof<Tally>());
  }

  isFor(rule: SpreadRule, shape: TaskShape): bool {
    const own = this.shape;
    if (!own || this.group !== groupOf(rule) || this.key !== rule.key) return false;
    return isSameSelector(own.selector, shape.selector) && own.tolerations.isLike(shape.tolerations);
  }

  /** It stays vacant if memory is short. */
  take(rule: SpreadRule, shape: TaskShape): void {
    this.shape = tryCopyShape(shape);
    this.group = groupOf(rule);
    this.key = rule.key;
    this.group.isWatched = true;
    for (let i = 0; i < workers.length; i++) this.countWorker(workers.at(i), 1);
  }

  vacate(): void {
    const shape = this.shape;
    this.shape = null;
    this.eligible.clear();
    this.levels.clear();
    if (shape) freeShapeCopy(shape);
  }

  findLowest(lowest: LowestCounts): void {
    const levels = this.levels;
    for (let position: u32 = 0; position < levels.capacity; position++) {
      const level = levels.itemAt(position);
      if (level) lowest.include(<i32>level - 1);
      if (level && levels.countOf(level) > 1) lowest.include(<i32>level - 1);
    }
  }

  countWorker(worker: Worker, change: i32): void {
    const shape = this.shape;
    const domain: usize = shape && isEligible(worker, shape) ? domainOf(worker, this.key) : 0;
    if (!domain) return;
    const before = this.eligible.countOf(domain);
    if (this.key && !this.eligible.tryAdd(domain, change)) this.vacate();
    else if (before === 0 || before + change === 0) this.countLevel(this.group.countIn(this.key, domain), change);
  }

  countTask(worker: Worker, change: i32): void {
    const domain = domainOf(worker, this.key);
    const counts = this.key ? this.eligible.countOf(domain) > 0 : isEligible(worker, changetype<TaskShape>(this.shape));
    if (!counts) return;
    const count = this.group.countIn(this.key, domain);
    this.countLevel(count, 1);
    this.countLevel(count - change, -1);
  }

  private countLevel(count: i32, change: i32): void {
    if (this.shape && !this.levels.tryAdd(<usize>count + 1, change)) this.vacate();
  }
}

/** Its two tallies follow each record. */
const HISTOGRAM_BYTES = offsetof<Histogram>() + 2 * offsetof<Tally>();
const records = memory.data(MAX_HISTOGRAMS * <i32>HISTOGRAM_BYTES, 8);
/** Records past these have never been used. */
export let histogramCount = 0;
let oldest = 0;
/** How many workers long looks have gone through, since the last histogram was taken. */
let wasted = 0;

export function histogramAt(index: i32): Histogram {
  return changetype<Histogram>(records + <usize>index * HISTOGRAM_BYTES);
}

function vacantHistogram(): Histogram {
  for (let i = 0; i < histogramCount; i++) {
    if (!histogramAt(i).shape) return histogramAt(i);
  }
  if (histogramCount < MAX_HISTOGRAMS) return histogramAt(histogramCount++);
  const histogram = histogramAt(oldest);
  oldest = (oldest + 1) % MAX_HISTOGRAMS;
  histogram.vacate();
  return histogram;
}

export function countWorkerInHistograms(worker: Worker, change: i32): void {
  for (let i = 0; i < histogramCount; i++) histogramAt(i).countWorker(worker, change);
}

export function countTaskInHistograms(group: SpreadGroup, worker: Worker, change: i32): void {
  for (let i = 0; i < histogramCount; i++) {
    const histogram = histogramAt(i);
    if (!histogram.shape || histogram.group !== group) continue;
    if (group.isEmpty) histogram.vacate();
    else histogram.countTask(worker, change);
  }
}

/** Goes through a list in leaps, since workers that are alike, or hold alike, tend to be listed together. */
function scattered(step: i32, length: i32): i32 {
  return step === 0 ? length - 1 : <i32>((<u64>step * LARGE_PRIME - 1) % <u64>length);
}

function lookAtWorkers(lowest: LowestCounts, group: SpreadGroup, shape: TaskShape): i32 {
  let looks = 0;
  for (; looks < workers.length && lowest.second > 0; looks++) {
    const worker = workers.at(scattered(looks, workers.length));
    const count = group.countIn(null, changetype<usize>(worker));
    if (count < lowest.second && isEligible(worker, shape)) lowest.include(count);
  }
  return looks;
}

function lookAtLabels(lowest: LowestCounts, group: SpreadGroup, key: Key, shape: TaskShape): i32 {
  let looks = 0;
  let label = key.firstHeld;
  while (label && lowest.second > 0) {
    const count = group.countIn(key, changetype<usize>(label));
    const holders = count < lowest.second ? label.holders.length : 0;
    let step = 0;
    while (step < holders && !isEligible(holderAt(label, scattered(step, holders)), shape)) step++;
    if (step < holders) lowest.include(count);
    looks += step + 1;
    label = label.nextHeld;
  }
  return looks;
}

/** Finds the lowest counts without a histogram. Returns how many workers and domains it looked at. */
export function lookAtDomains(lowest: LowestCounts, group: SpreadGroup, key: Key | null, shape: TaskShape): i32 {
  return key ? lookAtLabels(lowest, group, key, shape) : lookAtWorkers(lowest, group, shape);
}

function noteLongLook(looks: i32, rule: SpreadRule, shape: TaskShape): void {
  wasted += looks;
  if (wasted <= workers.length) return;
  wasted = 0;
  vacantHistogram().take(rule, shape);
}

/** The lowest counts of a rule's group, among the domains where the task has an eligible worker. */
export function findLowestCounts(lowest: LowestCounts, rule: SpreadRule, shape: TaskShape): void {
  const group = groupOf(rule);
  for (let i = 0; group.isWatched && i < histogramCount; i++) {
    if (!histogramAt(i).isFor(rule, shape)) continue;
    histogramAt(i).findLowest(lowest);
    return;
  }
  const looks = lookAtDomains(lowest, group, rule.key, shape);
  if (looks > SHORT_LOOK && !group.isEmpty) noteLongLook(looks, rule, shape);
}
