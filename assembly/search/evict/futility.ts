// Finding the lowest rank that makes room may take a look at every lease below it. So a shape remembers which ranks were
// of no use. That stays true of every worker that has not been freed since.

import { LOG_SIZE, logEnd, loggedWorker, logWorker } from "../../ledger/freed-workers";
import { poolVersion } from "../../ledger/pool-version";
import { rollBackTo, savepoint } from "../../ledger/transaction";
import { Worker } from "../../ledger/worker";
import { couldTake, hasRoomAndIsAllowed } from "../../match/fit";
import { TaskShape } from "../../model/task-shape";
import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { suspendBelow } from "../suspend";

/** With more exceptions than this, the note is of no use. */
export const FEW_HOSTS = 16;

const exceptions = permanent<List<Worker>>();

function hasRoomWithout(worker: Worker, shape: TaskShape, below: f64): bool {
  if (!couldTake(worker, shape)) return false;
  const start = savepoint();
  suspendBelow(worker, below);
  const hasRoom = hasRoomAndIsAllowed(worker, shape);
  rollBackTo(start);
  return hasRoom;
}

/** The workers of which the shape's note does not hold, or null if it has no note that is of use. */
export function findExceptions(shape: TaskShape): List<Worker> | null {
  if (shape.futileAtPool !== poolVersion || logEnd - shape.futileSince > LOG_SIZE) return null;
  exceptions.length = 0;
  for (let entry = shape.futileSince; entry < logEnd; entry++) {
    const worker = loggedWorker(entry);
    if (!exceptions.includes(worker) && hasRoomWithout(worker, shape, shape.futileBelow)) exceptions.push(worker);
    if (exceptions.length > FEW_HOSTS) return null;
  }
  shape.futileSince = logEnd;
  for (let i = 0; i < exceptions.length; i++) logWorker(exceptions.at(i));
  return exceptions;
}

export function noteFutility(shape: TaskShape, below: f64, since: u64): void {
  shape.futileBelow = below;
  shape.futileSince = since;
  shape.futileAtPool = poolVersion;
}
