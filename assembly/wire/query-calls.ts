// Calls that ask where tasks would go, and change nothing.

import { workers } from "../ledger/workers";
import { Cause, findCause } from "../match/explain";
import { couldTake } from "../match/fit";
import { policy } from "../match/policy";
import { rowWords, ScoreMatrix } from "../match/score-matrix";
import { bestWorkers } from "../match/search";
import { hasDomains } from "../match/spread";
import { scratchRecord } from "../support/scratch";
import { beginCall } from "./call";
import { makeRoomInOutbox, outbox, write } from "./outbox";
import { readShape, readTasks } from "./read-task";

/** In: a task. Out: { worker slot, score }... Returns how many. */
export function candidates(limit: i32): i32 {
  beginCall();
  const found = bestWorkers(readShape(), min(limit, workers.length), null);
  makeRoomInOutbox(2 * found.length);
  for (let i = 0; i < found.length; i++) {
    write(found.at(i).worker.slot);
    write(policy.report(found.at(i).score));
  }
  return found.length;
}

/** In: tasks. The matrix lasts until the next call but `scoreRow`. */
export function startScoring(count: i32): ScoreMatrix {
  beginCall();
  makeRoomInOutbox(rowWords());
  return ScoreMatrix.of(readTasks(count));
}

/** Out: one task's score on each worker, in the order added. */
export function scoreRow(matrix: ScoreMatrix, task: i32): void {
  matrix.fillRow(outbox.data, task);
}

/** A cause is looked for among this many of the latest. The bindings add up any that repeat. */
const RECENT_CAUSES = 16;
const CAUSE_WORDS = 3;

function countCause(cause: Cause): void {
  const name = <f64>changetype<usize>(cause.subject);
  const oldest = max(outbox.length - RECENT_CAUSES * CAUSE_WORDS, 0);
  for (let at = oldest; at < outbox.length; at += CAUSE_WORDS) {
    if (outbox.at(at) !== cause.reason || outbox.at(at + 1) !== name) continue;
    outbox.set(at + 2, outbox.at(at + 2) + 1);
    return;
  }
  makeRoomInOutbox(CAUSE_WORDS);
  write(cause.reason);
  write(name);
  write(1);
}

/** In: a task. Out: { reason, name or 0, workers }... for all the workers. Returns whether it is feasible. */
export function explain(): bool {
  beginCall();
  const shape = readShape();
  const cause = scratchRecord<Cause>();
  let isFeasible = false;
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    countCause(findCause(worker, shape, cause));
    isFeasible = isFeasible || (couldTake(worker, shape) && hasDomains(worker, shape));
  }
  return isFeasible;
}
