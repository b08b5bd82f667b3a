import { INFINITE, minus, TOO_DEEP, TOO_MUCH } from "../pool/amounts";
import { DeviceSet, Devices, lowestDevice, shareOn } from "../pool/devices";
import { addPortion, Grant, Portion } from "../pool/grant";
import { Lease } from "../pool/lease";
import { findId, findLease, openLeaseOnCredit, setLastLeaseNumber } from "../pool/ledger";
import { byteCount } from "../pool/names";
import { Request, SpreadRule } from "../pool/request";
import { Resource } from "../pool/resource";
import { SpreadGroup } from "../pool/spread-groups";
import { Stock } from "../pool/stock";
import { DEFAULT_TENANT, Tenant } from "../pool/tenants";
import { Terms } from "../pool/terms";
import { Worker } from "../pool/worker";
import { MAX_GROUP, MAX_NAME_LENGTH, MAX_RESOURCES, MAX_SPREAD_RULES, NameKind } from "../protocol";
import { scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { expectDistinct, readName, startDistinct, writeName } from "./names";
import { expect, readCount, readFloat, readText, readUnsigned, writeFloat, writeText, writeUnsigned } from "./stream";

function writeTerms(lease: Lease, terms: Terms): void {
  writeFloat(terms.priority);
  writeName(terms.tenant);
  writeUnsigned(terms.groupCount);
  for (let i = 0; i < terms.groupCount; i++) writeName(terms.membership(i).group);
  writeUnsigned(terms.gangSize);
  if (terms.gangSize > 0) writeUnsigned(lease.number - terms.gangStart);
}

export function writeLease(lease: Lease): void {
  const id = lease.id;
  const terms = lease.terms;
  let holdings = 0;
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) holdings++;
  writeUnsigned(lease.number);
  writeText(id ? id.text : 0, id ? id.textBytes : 0);
  writeUnsigned(holdings);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    writeName(holding.resource);
    writeUnsigned(holding.amount);
    writeUnsigned(holding.devices);
  }
  writeUnsigned(<u64>(terms !== null));
  if (terms) writeTerms(lease, terms);
}

function isPossible(stock: Stock | null, amount: i64, set: DeviceSet): bool {
  const devices = stock ? stock.devices : changetype<Devices | null>(0);
  if (stock && stock.capacity === INFINITE) return set === 0;
  if (minus(stock ? stock.free : 0, amount) === TOO_DEEP) return false;
  if (!devices) return set === 0;
  if (set === 0 || (set & ~devices.all) !== 0 || amount < <i64>popcnt(set)) return false;
  for (let rest = set; rest; rest &= rest - 1) {
    if (minus(devices.free(lowestDevice(rest)), shareOn(amount, set, lowestDevice(rest))) === TOO_DEEP) return false;
  }
  return true;
}

function readGrant(worker: Worker): Grant {
  const count = readCount(MAX_RESOURCES);
  const grant = Span.inScratch<Portion>(count);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const resource = readName<Resource>(NameKind.Resource);
    const amount = <i64>readUnsigned(TOO_MUCH);
    const devices = readUnsigned(u64.MAX_VALUE);
    expectDistinct(resource);
    expect(amount > 0 && isPossible(worker.stockOf(resource), amount, devices));
    addPortion(grant, resource, amount, devices);
  }
  return grant;
}

/** Fills in as much of a task as a lease remembers. Returns the size of its gang. */
function readTerms(request: Request): i32 {
  request.priority = readFloat();
  request.tenant = readName<Tenant>(NameKind.Tenant);
  const count = readCount(MAX_SPREAD_RULES);
  request.spreads = Span.inScratch<SpreadRule>(count);
  for (let i = 0; i < count; i++) request.spreads.append().group = readName<SpreadGroup>(NameKind.SpreadGroup);
  expect(abs(request.priority) < Infinity);
  return readCount(MAX_GROUP);
}

/** Its number must be above `previous`, and at most `last`. Returns it. */
export function readLease(worker: Worker, previous: u64, last: u64): u64 {
  const request = scratchRecord<Request>();
  const number = readUnsigned(last);
  const id = readText(0, MAX_NAME_LENGTH);
  const grant = readGrant(worker);
  request.id = byteCount(id) ? id : 0;
  request.priority = 0;
  request.tenant = DEFAULT_TENANT;
  request.spreads = Span.empty<SpreadRule>();
  const gangSize = readCount(1) ? readTerms(request) : 0;
  const gangStart = gangSize > 0 ? number - readUnsigned(gangSize - 1) : number;
  expect(number > previous && !findLease(number) && !(request.id && findId(id)));
  expect(gangStart - 1 < number && gangStart + gangSize <= last + 1);

  setLastLeaseNumber(number - 1);
  const terms = openLeaseOnCredit(worker, grant, request, gangSize > 0).terms;
  if (terms && gangSize > 0) {
    terms.gangStart = gangStart;
    terms.gangSize = gangSize;
  }
  return number;
}
