import { Worker } from "../ledger/worker";
import { Slice } from "../support/slice";
import { heapify, siftDown, sort } from "../support/sort";
import { Span } from "../support/span";
import { codeOf } from "./index/codes";
import { CLOSED, HIGHEST_OPEN_CODE, precedes } from "./index/node";

@unmanaged
export class Candidate {
  /** The sum of the preferences that it meets. */
  weight: f64;
  /** Of the label that the task minimizes, or Infinity. */
  value: f64;
  score: i64;
  worker: Worker;
  order: u32;
}

function isBetter(a: Candidate, b: Candidate): bool {
  if (a.weight !== b.weight) return a.weight > b.weight;
  return a.value === b.value ? precedes(a.score, a.order, b.score, b.order) : a.value < b.value;
}

/** The best workers that a search has found, and the bar that another must clear to join them. */
@unmanaged
export class Shortlist {
  barWeight: f64;
  barValue: f64;
  barScore: i64;
  barOrder: u32;
  /** The bar's score as a code, for the prefilter. */
  barCode: i32;
  /** The whole list, when it is of one. */
  winner: Worker | null;

  private limit: i32;
  private records: Span<Candidate>;
  /** Once there are `limit` of them, this is a heap with the worst on top. */
  private candidates: Slice<Candidate>;

  /** @inline */
  start(limit: i32): void {
    this.setBar(0, Infinity, CLOSED, 0);
    this.winner = null;
    this.limit = limit;
    if (limit === 1) return;
    this.records = Span.inScratch<Candidate>(limit);
    this.candidates = Slice.inScratch<Candidate>(limit);
  }

  /** For tasks that are not choosy. @inline */
  clearsBar(score: i64, order: u32): bool {
    return precedes(score, order, this.barScore, this.barOrder);
  }

  /** @inline */
  clearsWeighedBar(weight: f64, value: f64, score: i64, order: u32): bool {
    if (weight !== this.barWeight) return weight > this.barWeight;
    return value === this.barValue ? this.clearsBar(score, order) : value < this.barValue;
  }

  /** The highest code that the score of a worker of this weight and value, which are no worse than the bar's, can have, if it is to clear the bar. @inline */
  barCodeAt(weight: f64, value: f64): i32 {
    return weight === this.barWeight && value === this.barValue ? this.barCode : i16.MAX_VALUE;
  }

  /** Adds a worker that clears the bar. @inline */
  add(worker: Worker, weight: f64, value: f64, score: i64): void {
    if (this.limit > 1) {
      this.addCandidate(worker, weight, value, score);
      return;
    }
    this.winner = worker;
    this.setBar(weight, value, score, worker.order);
  }

  /** Ends a search for several workers, and returns them best first. */
  ranked(): Slice<Candidate> {
    assert(this.limit > 1);
    sort<Candidate>(this.candidates.data, this.candidates.length, isBetter);
    return this.candidates;
  }

  /** @inline */
  private setBar(weight: f64, value: f64, score: i64, order: u32): void {
    this.barWeight = weight;
    this.barValue = value;
    this.barScore = score;
    this.barOrder = order;
    this.barCode = min(codeOf(score), HIGHEST_OPEN_CODE);
  }

  private addCandidate(worker: Worker, weight: f64, value: f64, score: i64): void {
    const candidates = this.candidates;
    const wasFull = candidates.length === this.limit;
    const candidate = wasFull ? candidates.at(0) : this.records.append();
    candidate.worker = worker;
    candidate.weight = weight;
    candidate.value = value;
    candidate.score = score;
    candidate.order = worker.order;
    if (!wasFull) candidates.push(candidate);
    if (candidates.length < this.limit) return;
    if (wasFull) siftDown<Candidate>(candidates.data, this.limit, 0, isBetter);
    else heapify<Candidate>(candidates.data, this.limit, isBetter);
    const worst = candidates.at(0);
    this.setBar(worst.weight, worst.value, worst.score, worst.order);
  }
}
