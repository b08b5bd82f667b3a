// Calls that change nothing.

import { fits } from "../match/fit";
import { settle, standingOf } from "../match/index/upkeep";
import { policy, scoreOf } from "../match/policy";
import { search } from "../match/search";
import { candidateAt, rankCandidates } from "../match/shortlist";
import { workers, workersInOrder } from "../pool/workers";
import { beginCall } from "./call";
import { makeRoomInOutbox, write } from "./outbox";
import { readRequest } from "./read-task";

/** In: a task. Out: { worker slot, score }... Returns how many. */
export function candidates(limit: i32): i32 {
  beginCall();
  // A search for one worker keeps no list.
  search(readRequest(), max(min(limit, workers.length), 2));
  const count = min(rankCandidates(), limit);
  makeRoomInOutbox(2 * count);
  for (let i = 0; i < count; i++) {
    write(candidateAt(i).worker.slot);
    write(policy.report(candidateAt(i).score));
  }
  return count;
}

/** In: a task. Out: its score on each worker, in the order added. */
export function scoreRow(): void {
  beginCall();
  settle();
  const request = readRequest();
  const inOrder = workersInOrder();
  makeRoomInOutbox(inOrder.length);
  for (let i = 0; i < inOrder.length; i++) {
    const worker = inOrder.at(i);
    write(fits(worker, request) ? policy.report(scoreOf(worker, request, standingOf(worker))) : Infinity);
  }
}
