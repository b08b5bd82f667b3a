// The best workers that the present search has found, and the bar that another must clear to join them.

import { Worker } from "../pool/worker";
import { scratch } from "../support/scratch";
import { heapify, siftDown, sort } from "../support/sort";
import { Span } from "../support/span";
import { codeOf } from "./index/codes";
import { CLOSED, HIGHEST_OPEN_CODE, precedes } from "./index/node";

@unmanaged
class Candidate {
  /** The sum of the preferences that it meets. */
  weight: f64;
  score: i64;
  worker: Worker;
  order: u32;
}

let barWeight: f64 = 0;
export let barScore: i64 = CLOSED;
let barOrder: u32 = 0;
/** For the SIMD filter. */
export let barCode = 0;
/** The whole list, when it is of one. */
let winner: Worker | null = null;

let limit = 1;
let candidates = changetype<Span<Candidate>>(0);
/** The candidates' addresses. Once there are `limit` of them, this is a heap with the worst on top. */
let ranking: usize = 0;

/** @inline */
function setBar(weight: f64, score: i64, order: u32): void {
  barWeight = weight;
  barScore = score;
  barOrder = order;
  barCode = min(codeOf(score), HIGHEST_OPEN_CODE);
}

/** @inline */
export function startShortlist(length: i32): void {
  setBar(0, CLOSED, 0);
  winner = null;
  limit = length;
  if (length === 1) return;
  candidates = Span.inScratch<Candidate>(length);
  ranking = scratch(<usize>length * sizeof<usize>());
}

/** For tasks with no preferences. @inline */
export function clearsBar(score: i64, order: u32): bool {
  return precedes(score, order, barScore, barOrder);
}

/** @inline */
export function clearsWeighedBar(weight: f64, score: i64, order: u32): bool {
  return weight === barWeight ? clearsBar(score, order) : weight > barWeight;
}

function isBetter(a: Candidate, b: Candidate): bool {
  return a.weight === b.weight ? precedes(a.score, a.order, b.score, b.order) : a.weight > b.weight;
}

/** Adds a worker that clears the bar. @inline */
export function shortlist(worker: Worker, weight: f64, score: i64): void {
  if (limit > 1) {
    addCandidate(worker, weight, score);
    return;
  }
  winner = worker;
  setBar(weight, score, worker.order);
}

function addCandidate(worker: Worker, weight: f64, score: i64): void {
  const wasFull = candidates.length === limit;
  const candidate = wasFull ? candidateAt(0) : candidates.append();
  candidate.worker = worker;
  candidate.weight = weight;
  candidate.score = score;
  candidate.order = worker.order;
  if (!wasFull) store<Candidate>(ranking + <usize>(candidates.length - 1) * sizeof<usize>(), candidate);
  if (candidates.length < limit) return;
  if (wasFull) siftDown<Candidate>(ranking, limit, 0, isBetter);
  else heapify<Candidate>(ranking, limit, isBetter);
  setBar(candidateAt(0).weight, candidateAt(0).score, candidateAt(0).order);
}

/** The result of a search for one worker. */
export function chosenWorker(): Worker | null {
  return winner;
}

/** Ends a search for several workers. Returns how many there are, and leaves them best first. */
export function rankCandidates(): i32 {
  sort<Candidate>(ranking, candidates.length, isBetter);
  return candidates.length;
}

export function candidateAt(position: i32): Candidate {
  return load<Candidate>(ranking + <usize>position * sizeof<usize>());
}
