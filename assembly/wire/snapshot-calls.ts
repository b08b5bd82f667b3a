import { lastLeaseNumber, setLastLeaseNumber } from "../ledger/leases";
import { workers, workersInOrder } from "../ledger/workers";
import { takeBackEvicted } from "../queue/requeue";
import { forgetKnownNames } from "../snapshot/names";
import { readPolicyState, writePolicyState } from "../snapshot/policy";
import { readQueue, writeQueue } from "../snapshot/queue";
import { forgetShapesWritten, releaseShapesRead } from "../snapshot/queue/shapes";
import { endWriting, expect, hasMore, readUnsigned, startStream, writeUnsigned } from "../snapshot/stream";
import { readWorker, writeWorker } from "../snapshot/workers";
import { keepBack } from "../support/heap";
import { beginCall } from "./call";
import { makeRoomInOutbox, writeRecord } from "./outbox";
import { DISPATCH_RESERVE } from "./queue-calls";
import { parseShape } from "./read-task";

export function save(withQueue: bool): void {
  beginCall();
  if (withQueue) takeBackEvicted();
  startStream();
  forgetKnownNames();
  forgetShapesWritten();
  writeUnsigned(lastLeaseNumber);
  writePolicyState();
  workersInOrder();
  for (let i = 0; i < workers.length; i++) writeWorker(workers.at(i));
  if (withQueue) writeQueue();
  endWriting();
  forgetShapesWritten();
  forgetKnownNames();
}

/**
 * Into a new core, which is of no use if this refuses. Out: each worker, whose slot is its position.
 * Returns whether some task may name a worker.
 */
export function restore(count: i32, withQueue: bool): bool {
  beginCall();
  startStream();
  makeRoomInOutbox(count);
  // Half the safe integers are left for the leases to come.
  const lastLease = readUnsigned(<u64>f64.MAX_SAFE_INTEGER >> 1);
  readPolicyState();
  for (let slot = 0; slot < count; slot++) writeRecord(readWorker(slot, lastLease, parseShape));
  const hasShapes = releaseShapesRead();
  setLastLeaseNumber(lastLease);
  if (withQueue) readQueue(parseShape);
  if (withQueue) keepBack(DISPATCH_RESERVE);
  expect(!hasMore());
  forgetKnownNames();
  return hasShapes || withQueue;
}
