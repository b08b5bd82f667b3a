import { policy } from "../match/policy";
import { lastLeaseNumber, setLastLeaseNumber } from "../pool/ledger";
import { workers, workersInOrder } from "../pool/workers";
import { walkLearning } from "../snapshot/learning";
import { forgetKnownNames } from "../snapshot/names";
import { endWriting, expect, hasMore, readUnsigned, startStream, writeUnsigned } from "../snapshot/stream";
import { readWorker, writeWorker } from "../snapshot/workers";
import { beginCall } from "./call";
import { makeRoomInOutbox, writeRecord } from "./outbox";

export function save(): void {
  startStream();
  forgetKnownNames();
  writeUnsigned(lastLeaseNumber());
  if (policy.learn) walkLearning(false);
  workersInOrder();
  for (let i = 0; i < workers.length; i++) writeWorker(workers.at(i));
  endWriting();
  forgetKnownNames();
}

/** Into a new core, which is of no use if this refuses. Out: each worker, whose slot is its position. */
export function restore(count: i32): void {
  beginCall();
  startStream();
  makeRoomInOutbox(count);
  // Half the safe integers are left for the leases to come.
  const lastLease = readUnsigned(<u64>f64.MAX_SAFE_INTEGER >> 1);
  if (policy.learn) walkLearning(true);
  for (let slot = 0; slot < count; slot++) writeRecord(readWorker(slot, lastLease));
  expect(!hasMore());
  setLastLeaseNumber(lastLease);
  forgetKnownNames();
}
