// Every cell of `explain`'s columns is true, or is known to be stale.

import { workers } from "../ledger/workers";
import { factColumns, isStaleSlot, slotCount, workerInSlot } from "../match/cohorts/fact-columns";
import { factOf } from "../match/cohorts/facts";

function checkSlot(slot: i32): void {
  const worker = workerInSlot(slot);
  if (isStaleSlot(slot) || (worker && worker.isChanged)) return;
  for (let i = 0; i < factColumns.length; i++) {
    const column = factColumns.at(i);
    assert(column.at(slot) === (worker ? factOf(worker, column.fact, column.subject) : 0));
  }
}

export function checkFacts(): void {
  let present = 0;
  if (slotCount === 0) return;
  for (let i = 0; i < workers.length; i++) assert(workerInSlot(workers.at(i).slot) === workers.at(i));
  for (let slot = 0; slot < slotCount; slot++) present += <i32>(workerInSlot(slot) !== null);
  assert(present === workers.length);
  for (let slot = 0; slot < slotCount; slot++) checkSlot(slot);
}
