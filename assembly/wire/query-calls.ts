// Calls that ask where tasks would go, and change nothing.

import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Poll, pollWorkers } from "../match/cohorts/poll";
import { Cause, findCause } from "../match/explain";
import { couldTake } from "../match/fit";
import { policy } from "../match/policy";
import { ScoreMatrix } from "../match/score-matrix";
import { bestWorkers } from "../match/search";
import { hasDomains } from "../match/spread";
import { alignedSize, scratchRecord } from "../support/scratch";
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

/** In: tasks. The matrix lasts until the next call but `scoreRows`, which may ask for so many rows at a time. */
export function startScoring(count: i32, scoreBytes: usize, mostRows: i32): ScoreMatrix {
  beginCall();
  const matrix = ScoreMatrix.of(readTasks(count), scoreBytes);
  makeRoomInOutbox(<i32>(alignedSize(matrix.bytesFor(mostRows)) / sizeof<f64>()));
  return matrix;
}

/** Out: some tasks' scores on each worker, in the order added, packed as f32s or as f64s. */
export function scoreRows(matrix: ScoreMatrix, firstTask: i32, rows: i32): void {
  matrix.fillRows(outbox.data, firstTask, rows);
}

/** A cause is looked for among this many of the latest. The bindings add up any that repeat. */
const RECENT_CAUSES = 16;
const CAUSE_WORDS = 3;

/** @inline */
function countCause(cause: Cause, count: i32): void {
  const name = <f64>changetype<usize>(cause.subject);
  const oldest = max(outbox.length - RECENT_CAUSES * CAUSE_WORDS, 0);
  for (let at = oldest; at < outbox.length; at += CAUSE_WORDS) {
    if (outbox.at(at) !== cause.reason || outbox.at(at + 1) !== name) continue;
    outbox.set(at + 2, outbox.at(at + 2) + count);
    return;
  }
  makeRoomInOutbox(CAUSE_WORDS);
  write(cause.reason);
  write(name);
  write(count);
}

@unmanaged
class Explanation extends Poll {
  cause: Cause;
  isFeasible: bool;
}

function askWhy(poll: Poll, worker: Worker, count: i32): void {
  const explanation = changetype<Explanation>(poll);
  const shape = poll.shape;
  countCause(findCause(worker, shape, explanation.cause), count);
  if (!explanation.isFeasible) explanation.isFeasible = couldTake(worker, shape) && hasDomains(worker, shape);
}

/** In: a task. Out: { reason, name or 0, workers }... for all the workers. Returns whether it is feasible. */
export function explain(): bool {
  beginCall();
  const explanation = scratchRecord<Explanation>();
  explanation.shape = readShape();
  explanation.ask = askWhy;
  explanation.cause = scratchRecord<Cause>();
  explanation.isFeasible = false;
  pollWorkers(explanation);
  return explanation.isFeasible;
}
