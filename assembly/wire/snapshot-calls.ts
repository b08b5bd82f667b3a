import { lastLeaseNumber, setLastLeaseNumber } from "../ledger/leases";
import { workers, workersInOrder } from "../ledger/workers";
import { forgetKnownNames } from "../snapshot/names";
import { readPolicyState, writePolicyState } from "../snapshot/policy";
import { endWriting, expect, hasMore, readUnsigned, startStream, writeUnsigned } from "../snapshot/stream";
import { readWorker, writeWorker } from "../snapshot/workers";
import { beginCall } from "./call";
import { makeRoomInOutbox, writeRecord } from "./outbox";

export function save(): void {
  beginCall();
  startStream();
  forgetKnownNames();
  writeUnsigned(lastLeaseNumber);
  writePolicyState();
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
  readPolicyState();
  for (let slot = 0; slot < count; slot++) writeRecord(readWorker(slot, lastLease));
  expect(!hasMore());
  setLastLeaseNumber(lastLease);
  forgetKnownNames();
}
