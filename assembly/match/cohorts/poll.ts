// Puts a question to the pool without asking every worker. The columns sort the workers into cohorts that a task
// cannot tell apart, and one worker answers for each.

import { Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { Label } from "../../model/label";
import { Name } from "../../model/names";
import { Clause } from "../../model/selector";
import { TaskShape } from "../../model/task-shape";
import { canSpare } from "../../support/heap";
import { scratch, zeroedRecord, zeroedScratch } from "../../support/scratch";
import { Span } from "../../support/span";
import { lookalikeOn } from "../explain";
import { updateIndex } from "../index/upkeep";
import {
  FEWEST_FOR_COLUMNS,
  openFactColumns,
  Question,
  SLOTS_PER_WORD,
  slotCount,
  tryCover,
  workerInSlot,
} from "./fact-columns";
import { Fact } from "./facts";
import { isTypical, Trait, traitsFor } from "./traits";

const VECTOR: usize = sizeof<v128>();
/** How many slots have their traits worked out at a time. */
const BATCH = SLOTS_PER_WORD;
const BATCH_BYTES = <usize>BATCH * sizeof<i32>();
const PLACE_BITS = 9;
const PLACES = 1 << PLACE_BITS;
/** The workers of any further cohorts answer for themselves, which keeps the table half empty. */
const MAX_COHORTS = PLACES / 2;
/** More than a poll adds to the scratch space. */
const WORKING_BYTES = 1 << 14;

/** A question about one task. Whoever asks extends it with the answers. */
@unmanaged
export class Poll {
  shape: TaskShape;
  /** Takes one worker's answer as that of `count` workers. */
  ask: (poll: Poll, worker: Worker, count: i32) => void;
}

@unmanaged
class Cohort {
  /** Its admission and its traits. 0 marks a free place in the table. */
  signature: u64;
  /** Null if each member must answer for itself. */
  typical: Worker | null;
  count: i32;
}

/** Shifts one more bit into each of four workers' traits: whether its cell is above the bound. @inline */
function shiftIn(words: usize, cells: usize, bound: v128): void {
  v128.store(words, i32x4.sub(i32x4.shl(v128.load(words), 1), i32x4.gt_s(v128.load(cells), bound)));
}

/** @inline */
function addComparison(words: usize, cells: usize, least: i32): void {
  const bound = i32x4.splat(least - 1);
  for (let at: usize = 0; at < BATCH_BYTES; at += 4 * VECTOR) {
    shiftIn(words + at, cells + at, bound);
    shiftIn(words + at + VECTOR, cells + at + VECTOR, bound);
    shiftIn(words + at + 2 * VECTOR, cells + at + 2 * VECTOR, bound);
    shiftIn(words + at + 3 * VECTOR, cells + at + 3 * VECTOR, bound);
  }
}

function addClause(words: usize, cells: usize, clause: Clause): void {
  for (let at: usize = 0; at < BATCH_BYTES; at += sizeof<u32>()) {
    store<u32>(words + at, (load<u32>(words + at) << 1) | <u32>clause.accepts(load<Label | null>(cells + at)));
  }
}

@unmanaged
class Histogram {
  poll: Poll;
  traits: Span<Trait>;
  /** The traits of each slot in the batch. */
  words: usize;
  /** A hash table of cohorts. */
  table: usize;
  cohortCount: i32;

  private cohortAt(place: i32): Cohort {
    return changetype<Cohort>(this.table + <usize>place * offsetof<Cohort>());
  }

  private wordAt(position: i32): u32 {
    return load<u32>(this.words + <usize>position * sizeof<u32>());
  }

  /** The cohort with this signature, or the free place for it. @inline */
  private find(signature: u64): Cohort {
    let place = <i32>((signature * 0x9e37_79b9_7f4a_7c15) >> (64 - PLACE_BITS));
    while (this.cohortAt(place).signature !== signature && this.cohortAt(place).signature !== 0) {
      place = (place + 1) & (PLACES - 1);
    }
    return this.cohortAt(place);
  }

  private findTraits(first: i32): void {
    const words = this.words;
    memory.fill(words, 0, BATCH_BYTES);
    for (let i = 0; i < this.traits.length; i++) {
      const trait = this.traits.at(i);
      const cells = trait.column.addressOf(first);
      const clause = trait.clause;
      if (clause) addClause(words, cells, clause);
      else addComparison(words, cells, trait.least);
    }
  }

  /** For a worker whose cohort has nobody to answer for it: it starts the cohort, or it answers for itself. */
  private meet(worker: Worker, cohort: Cohort, signature: u64): void {
    const poll = this.poll;
    if (cohort.signature === 0 && this.cohortCount < MAX_COHORTS) {
      this.cohortCount++;
      cohort.signature = signature;
      cohort.typical = isTypical(worker, poll.shape) ? worker : null;
    }
    if (cohort.typical) cohort.count++;
    else poll.ask(poll, worker, 1);
  }

  private countBatch(first: i32, skippedSlot: i32): void {
    const admissions = this.traits.at(0).column;
    for (let slot = first; slot < first + BATCH; slot++) {
      const admission = <u32>admissions.at(slot);
      if (admission === 0 || slot === skippedSlot) continue;
      const signature = ((<u64>admission) << 32) | this.wordAt(slot - first);
      const cohort = this.find(signature);
      if (cohort.typical) cohort.count++;
      else this.meet(changetype<Worker>(workerInSlot(slot)), cohort, signature);
    }
  }

  take(): void {
    const poll = this.poll;
    const id = poll.shape.workerId;
    const named = changetype<Worker | null>(id ? id.worker : 0);
    if (named) poll.ask(poll, named, 1);
    for (let first = 0; first < slotCount; first += BATCH) {
      this.findTraits(first);
      this.countBatch(first, named ? named.slot : -1);
    }
    for (let place = 0; place < PLACES; place++) {
      const typical = this.cohortAt(place).typical;
      if (typical) poll.ask(poll, typical, this.cohortAt(place).count);
    }
  }
}

function tryHistogram(poll: Poll): bool {
  if (workers.length < FEWEST_FOR_COLUMNS) return false;
  // The index reports the workers whose tasks have changed.
  updateIndex();
  const traits = openFactColumns() && canSpare(WORKING_BYTES) ? traitsFor(poll.shape) : null;
  if (!traits || !tryCover(traits)) return false;
  const histogram = zeroedRecord<Histogram>();
  histogram.poll = poll;
  histogram.traits = traits;
  histogram.words = scratch(BATCH_BYTES);
  histogram.table = zeroedScratch(PLACES * offsetof<Cohort>());
  histogram.take();
  return true;
}

/** Gets an answer for every worker, once. */
export function pollWorkers(poll: Poll): void {
  if (tryHistogram(poll)) return;
  for (let i = 0; i < workers.length; i++) poll.ask(poll, workers.at(i), 1);
}

/** False only if the columns show that no worker has one. The pool may not have changed since the last poll. */
function mayHaveLookalike(name: Name): bool {
  if (slotCount === 0) return true;
  const questions = Span.inScratch<Question>(1);
  const question = questions.append();
  question.fact = Fact.Lookalike;
  question.subject = name;
  return !tryCover(questions) || !question.column.isBlank;
}

/** A resource or label key that some worker has, and that is this one in another letter case. It follows a poll. */
export function lookalike(name: Name): Name | null {
  if (!mayHaveLookalike(name)) return null;
  for (let i = 0; i < workers.length; i++) {
    const other = lookalikeOn(workers.at(i), name);
    if (other) return other;
  }
  return null;
}
