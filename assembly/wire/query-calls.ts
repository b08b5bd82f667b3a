// Calls that change nothing.

import { reasonFor, subject } from "../match/explain";
import { couldTake } from "../match/fit";
import { policy } from "../match/policy";
import { fillRow, rowWords, startSheet } from "../match/score-sheet";
import { search } from "../match/search";
import { candidateAt, rankCandidates } from "../match/shortlist";
import { hasDomains, prepareSpread } from "../match/spread";
import { Request } from "../pool/request";
import { workers } from "../pool/workers";
import { Reason } from "../protocol";
import { Span } from "../support/span";
import { beginCall } from "./call";
import { makeRoomInOutbox, outbox, write, writeRecord } from "./outbox";
import { readRequest, readRequests } from "./read-task";

/** In: a task. Out: { worker slot, score }... Returns how many. */
export function candidates(limit: i32): i32 {
  beginCall();
  // A search for one worker keeps no list.
  search(readRequest(), max(min(limit, workers.length), 2), null);
  const count = min(rankCandidates(), limit);
  makeRoomInOutbox(2 * count);
  for (let i = 0; i < count; i++) {
    write(candidateAt(i).worker.slot);
    write(policy.report(candidateAt(i).score));
  }
  return count;
}

let tasksToScore = changetype<Span<Request>>(0);

/** In: tasks, for `scoreRow`. No other call may come between. */
export function startScoring(count: i32): void {
  beginCall();
  tasksToScore = readRequests(count);
  startSheet();
  makeRoomInOutbox(rowWords());
}

/** Out: one task's score on each worker, in the order added. */
export function scoreRow(task: i32): void {
  fillRow(outbox.data, tasksToScore.at(task));
}

/** A reason is looked for among this many of the latest. The bindings add up any that repeat. */
const RECENT_REASONS = 16;
const REASON_WORDS = 3;

function countReason(reason: Reason): void {
  const name = <f64>changetype<usize>(subject);
  const oldest = max(outbox.length - RECENT_REASONS * REASON_WORDS, 0);
  for (let at = oldest; at < outbox.length; at += REASON_WORDS) {
    if (outbox.at(at) !== reason || outbox.at(at + 1) !== name) continue;
    outbox.set(at + 2, outbox.at(at + 2) + 1);
    return;
  }
  makeRoomInOutbox(REASON_WORDS);
  write(reason);
  writeRecord(subject);
  write(1);
}

/** In: a task. Out: { reason, name or 0, workers }... for all the workers. Returns whether it is feasible. */
export function explain(): bool {
  beginCall();
  const request = readRequest();
  let isFeasible = false;
  prepareSpread(request);
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    countReason(reasonFor(worker, request));
    isFeasible = isFeasible || (couldTake(worker, request) && hasDomains(worker, request));
  }
  return isFeasible;
}
