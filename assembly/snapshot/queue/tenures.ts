// What the queue knows of the tasks that are held, and of those that were evicted and have yet to wait again.

import { addEnding, Ending, endingOf, setEnd } from "../../ledger/endings";
import { Lease } from "../../ledger/lease";
import { findLease, lastLeaseNumber } from "../../ledger/leases";
import {
  addReturning,
  createStake,
  EVICTED,
  keepsStakes,
  returningStakes,
  Stake,
  setRank,
  stakeOf,
} from "../../ledger/stakes";
import { Tenant } from "../../ledger/tenants";
import { noteRankChanged } from "../../ledger/tenure";
import { commit } from "../../ledger/transaction";
import { countName } from "../../model/resident-shapes";
import { MAX_GROUP, NameKind, Strategy } from "../../protocol";
import { readName, writeName } from "../names";
import { expect, readCount, readFloat, readUnsigned, writeFloat, writeUnsigned } from "../stream";
import { readShape, readTopology, ShapeParser, writeShape, writeTopology } from "./shapes";
import { readFinite, readFlag, readNewId, readOptional, readTicket, writeFlag, writeId, writeTicket } from "./values";

function writeSubmitted(stake: Stake): void {
  const shape = stake.shape;
  writeFlag(shape !== null);
  if (!shape) return;
  writeShape(shape);
  writeTicket(stake.ticket);
  writeUnsigned(stake.strategy);
  writeFlag(stake.preempts);
  writeFlag(stake.waitsAgain);
  writeTopology(stake.topology);
}

function readSubmitted(stake: Stake, parse: ShapeParser): void {
  if (!readFlag()) return;
  const shape = readShape(parse);
  shape.retain();
  stake.shape = shape;
  readTicket(stake.ticket);
  stake.strategy = <u8>readCount(Strategy.StrictSpread);
  stake.preempts = readFlag();
  stake.waitsAgain = readFlag();
  stake.topology = readTopology(parse);
  countName(stake.topology, 1);
}

export function writeTenure(lease: Lease): void {
  const details = lease.details;
  const ending = endingOf(lease);
  writeFloat(details.duration);
  if (ending) writeFloat(ending.endsAt);
  writeUnsigned(lease.worker.starts - details.workerOrdinal);
  writeUnsigned(details.tenant.starts - details.tenantOrdinal);
  for (let i = 0; i < <i32>details.groupCount; i++) {
    writeUnsigned(details.membership(i).group.starts - details.membership(i).ordinal);
  }
  if (!keepsStakes) return;
  writeFlag(stakeOf(lease).isEvicted);
  writeSubmitted(stakeOf(lease));
}

function readEnding(lease: Lease): void {
  const endsAt = readFloat();
  expect(endsAt >= 0);
  addEnding(lease);
  setEnd(changetype<Ending>(endingOf(lease)), endsAt);
}

function readStartsSince(): u32 {
  return <u32>readUnsigned(u32.MAX_VALUE);
}

export function readTenure(lease: Lease, parse: ShapeParser): void {
  const details = lease.details;
  details.duration = readOptional();
  if (details.duration < Infinity) readEnding(lease);
  details.workerOrdinal = lease.worker.starts - readStartsSince();
  details.tenantOrdinal = details.tenant.starts - readStartsSince();
  for (let i = 0; i < <i32>details.groupCount; i++) {
    details.membership(i).ordinal = details.membership(i).group.starts - readStartsSince();
  }
  if (!keepsStakes) return;
  if (readFlag()) {
    setRank(stakeOf(lease), EVICTED);
    noteRankChanged(lease);
  }
  readSubmitted(stakeOf(lease), parse);
  expect(lease.id !== null || !stakeOf(lease).waitsAgain);
}

/** Each has its lease's number, and a 0 follows the last. They all belong to gangs of which some are still held. */
export function writeReturning(): void {
  let stake = returningStakes.first;
  while (stake) {
    writeUnsigned(stake.number);
    writeUnsigned(stake.gangSize);
    writeUnsigned(stake.number - stake.gangStart);
    writeId(stake.id);
    writeName(stake.tenant);
    writeFloat(stake.priority);
    writeFloat(stake.duration);
    writeSubmitted(stake);
    stake = stake.next<Stake>();
  }
  writeUnsigned(0);
}

export function readReturning(parse: ShapeParser): void {
  for (let number = readUnsigned(lastLeaseNumber); number > 0; number = readUnsigned(number - 1)) {
    const stake = createStake(number, EVICTED);
    stake.gangSize = readCount(MAX_GROUP);
    expect(keepsStakes && stake.gangSize > 0 && !findLease(number));
    stake.gangStart = number - readUnsigned(min<u64>(stake.gangSize - 1, number - 1));
    stake.id = readNewId();
    stake.tenant = readName<Tenant>(NameKind.Tenant);
    stake.priority = readFinite();
    stake.duration = readOptional();
    readSubmitted(stake, parse);
    expect(stake.waitsAgain);
    addReturning(stake);
    commit();
  }
}
