import { openLeaseOnCredit } from "../ledger/adoption";
import { Allocation, addPortion, Portion } from "../ledger/allocation";
import { Devices, lowestDevice, partAt, setPart, shareOn } from "../ledger/devices";
import { Lease } from "../ledger/lease";
import { LeaseDetails } from "../ledger/lease-details";
import { findLease, setLastLeaseNumber } from "../ledger/leases";
import { baseBytesFor } from "../ledger/occupancy";
import { Supply } from "../ledger/supply";
import { findId, takeId } from "../ledger/task-ids";
import { DEFAULT_TENANT, Tenant } from "../ledger/tenants";
import { commit } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { INFINITE, MAX_AMOUNT, minus, TOO_DEEP, TOO_MUCH } from "../model/amounts";
import { Demand } from "../model/demand";
import { byteCount, Name } from "../model/names";
import { Resource } from "../model/resource";
import { SpreadRule, TaskShape } from "../model/task-shape";
import { MAX_DEVICES, MAX_GROUP, MAX_NAME_LENGTH, MAX_RESOURCES, MAX_SPREAD_RULES, NameKind } from "../protocol";
import { zeroedScratch } from "../support/scratch";
import { Span } from "../support/span";
import { expectDistinct, readName, startDistinct, writeName } from "./names";
import { readShape, ShapeParser, writeShape } from "./queue/shapes";
import { expect, readCount, readFloat, readText, readUnsigned, writeFloat, writeText, writeUnsigned } from "./stream";

/** Flags for the parts that follow a lease's holdings. Format 1 has only the first. */
const HAS_DETAILS = 1;
const HAS_SHAPE = 2;

function isDefault(details: LeaseDetails): bool {
  return details.priority === 0 && details.tenant === DEFAULT_TENANT && details.groupCount + details.gangSize === 0;
}

function writeDetails(lease: Lease): void {
  const details = lease.details;
  writeFloat(details.priority);
  writeName(details.tenant);
  writeUnsigned(details.groupCount);
  for (let i = 0; i < <i32>details.groupCount; i++) writeName(details.membership(i).group);
  writeUnsigned(details.gangSize);
  if (details.gangSize > 0) writeUnsigned(lease.number - details.gangStart);
}

export function writeLease(lease: Lease): void {
  const id = lease.id;
  writeUnsigned(lease.number);
  writeText(id ? id.text : 0, id ? id.textBytes : 0);
  writeUnsigned(lease.holdingCount);
  for (let holding = lease.first; holding !== lease.end; holding = holding.next) {
    writeName(holding.resource);
    writeUnsigned(holding.parts ? 0 : holding.amount);
    writeUnsigned(holding.devices);
    for (let rest = holding.parts ? holding.devices : 0; rest; rest &= rest - 1) {
      writeUnsigned(partAt(holding.parts, lowestDevice(rest)));
    }
  }
  const shape = lease.details.shape;
  writeUnsigned((isDefault(lease.details) ? 0 : HAS_DETAILS) | (shape ? HAS_SHAPE : 0));
  if (shape) writeShape(shape);
  if (!isDefault(lease.details)) writeDetails(lease);
}

function isPossible(supply: Supply | null, portion: Portion): bool {
  const amount = portion.amount;
  const set = portion.devices;
  const devices = supply ? supply.devices : changetype<Devices | null>(0);
  if (supply && supply.capacity === INFINITE) return set === 0;
  if (minus(supply ? supply.free : 0, amount) === TOO_DEEP) return false;
  if (!devices) return set === 0;
  if (set === 0 || (set & ~devices.all) !== 0 || amount < <i64>popcnt(set)) return false;
  for (let rest = set; rest; rest &= rest - 1) {
    if (minus(devices.free(lowestDevice(rest)), shareOn(amount, set, portion.parts, lowestDevice(rest))) === TOO_DEEP)
      return false;
  }
  return true;
}

function readParts(portion: Portion): void {
  portion.parts = zeroedScratch(MAX_DEVICES * sizeof<i64>());
  for (let rest = portion.devices; rest; rest &= rest - 1) {
    const part = <i64>readUnsigned(MAX_AMOUNT - portion.amount);
    expect(part > 0);
    setPart(portion.parts, lowestDevice(rest), part);
    portion.amount += part;
  }
}

function readAllocation(worker: Worker): Allocation {
  const count = readCount(MAX_RESOURCES);
  const allocation = Span.inScratch<Portion>(count);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const resource = readName<Resource>(NameKind.Resource);
    const amount = <i64>readUnsigned(TOO_MUCH);
    const devices = readUnsigned(u64.MAX_VALUE);
    expectDistinct(resource);
    const portion = addPortion(allocation, resource, amount, devices);
    if (amount === 0) readParts(portion);
    expect(portion.amount > 0 && isPossible(worker.supplyOf(resource), portion));
  }
  expect(baseBytesFor(allocation) <= u16.MAX_VALUE);
  return allocation;
}

/** Fills in as much of a task as a lease remembers. Returns the size of its gang. */
function readDetails(shape: TaskShape): i32 {
  shape.priority = readFloat();
  shape.tenant = readName<Tenant>(NameKind.Tenant);
  const count = readCount(MAX_SPREAD_RULES);
  shape.spreads = Span.inScratch<SpreadRule>(count);
  for (let i = 0; i < count; i++) shape.spreads.append().group = readName<Name>(NameKind.SpreadGroup);
  expect(abs(shape.priority) < Infinity);
  return readCount(MAX_GROUP);
}

/** A copy, to which details can be added. */
function readMovable(parse: ShapeParser): TaskShape {
  const shape = readShape(parse);
  expect(shape.isMovable);
  return shape.copyWith(shape.demands);
}

/** Its number must be above `previous`, and at most `last`. Returns it. */
export function readLease(worker: Worker, previous: u64, last: u64, parse: ShapeParser): u64 {
  const number = readUnsigned(last);
  const id = readText(0, MAX_NAME_LENGTH);
  const allocation = readAllocation(worker);
  const parts = readCount(HAS_DETAILS | HAS_SHAPE);
  const shape = parts & HAS_SHAPE ? readMovable(parse) : TaskShape.of(Span.empty<Demand>());
  const gangSize = parts & HAS_DETAILS ? readDetails(shape) : 0;
  const gangStart = gangSize > 0 ? number - readUnsigned(gangSize - 1) : number;
  expect(number > previous && !findLease(number) && !findId(id));
  expect(gangStart - 1 < number && gangStart + gangSize <= last + 1);

  setLastLeaseNumber(number - 1);
  const lease = openLeaseOnCredit(worker, allocation, shape, takeId(byteCount(id) ? id : 0), gangSize > 0);
  if (gangSize > 0) lease.details.joinGang(gangStart, gangSize, shape.priority);
  commit();
  return number;
}
