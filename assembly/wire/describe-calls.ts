import { toNumber } from "../pool/amounts";
import { findLease, leaseCount } from "../pool/ledger";
import { Stock } from "../pool/stock";
import { workers } from "../pool/workers";
import { beginCall } from "./call";
import { makeRoomInOutbox, outbox, write, writeRecord } from "./outbox";

/** Out, if it is held: priority, tenant, COUNT { resource, amount }... */
export function describeTask(number: f64): bool {
  beginCall();
  const lease = findLease(<i64>number);
  if (!lease) return false;
  makeRoomInOutbox(3 + lease.bytes);
  write(lease.priority);
  writeRecord(lease.tenant);
  write(0);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    writeRecord(holding.resource);
    write(toNumber(holding.amount, holding.resource.unit));
    outbox.set(2, outbox.at(2) + 1);
  }
  return true;
}

function addStock(stock: Stock): void {
  let at = 3;
  while (at < outbox.length && outbox.at(at) !== <f64>changetype<usize>(stock.resource)) at += 3;
  if (at === outbox.length) {
    makeRoomInOutbox(3);
    writeRecord(stock.resource);
    write(0);
    write(0);
    outbox.set(2, outbox.at(2) + 1);
  }
  outbox.set(at + 1, outbox.at(at + 1) + toNumber(stock.capacity, stock.resource.unit));
  outbox.set(at + 2, outbox.at(at + 2) + toNumber(stock.free, stock.resource.unit));
}

/** Out: workers, tasks, COUNT { resource, capacity, free }... */
export function describeTotals(): void {
  beginCall();
  makeRoomInOutbox(3);
  write(workers.length);
  write(leaseCount());
  write(0);
  for (let w = 0; w < workers.length; w++) {
    for (let i = 0; i < workers.at(w).stockCount; i++) addStock(workers.at(w).stockAt(i));
  }
}
