// How often a line's first has been passed, and the room that is held for it.

import { Allocation, addPortion, Portion } from "../../ledger/allocation";
import { lastLeaseNumber } from "../../ledger/leases";
import { addClaim, Claim, Hold, Reservation } from "../../ledger/reservations";
import { Worker } from "../../ledger/worker";
import { workers } from "../../ledger/workers";
import { couldTake } from "../../match/fit";
import { INFINITE } from "../../model/amounts";
import { TaskShape, WorkerId } from "../../model/task-shape";
import { MAX_LEASES } from "../../protocol";
import { beginHolding } from "../../queue/holding";
import { Line } from "../../queue/line";
import { rules } from "../../queue/rules";
import { refreshLine } from "../../queue/tenant-queue";
import { Alarm, openVigil, tickAlarms, timeAlarms, vigilOf } from "../../queue/vigil";
import { Slice } from "../../support/slice";
import { Span } from "../../support/span";
import { Treap } from "../../support/treap";
import { expect, readCount, readFloat, readUnsigned, writeFloat, writeUnsigned } from "../stream";
import { readFlag, readMeasure, readOptional, writeFlag } from "./values";

function writeAlarm(alarm: Alarm): void {
  writeFloat(alarm.line ? alarm.at : NaN);
}

function readAlarm(alarm: Alarm, alarms: Treap<Alarm>, line: Line): void {
  const at = readOptional();
  if (at >= 0) alarm.set(alarms, line, at);
}

export function writeVigil(line: Line): void {
  writeFlag(line.vigil !== 0);
  if (!line.vigil) return;
  writeFloat(vigilOf(line).passes);
  writeFloat(vigilOf(line).firstPassedAt);
  writeFloat(vigilOf(line).falseServicesBefore);
  writeFlag(line.standsAside);
  writeAlarm(vigilOf(line).tickAlarm);
  writeAlarm(vigilOf(line).timeAlarm);
}

export function readVigil(line: Line): void {
  if (!readFlag()) return;
  const vigil = openVigil(line);
  vigil.passes = readMeasure();
  vigil.firstPassedAt = readMeasure();
  vigil.falseServicesBefore = readMeasure();
  line.standsAside = readFlag();
  readAlarm(vigil.tickAlarm, tickAlarms, line);
  readAlarm(vigil.timeAlarm, timeAlarms, line);
  expect(!line.standsAside || vigil.tickAlarm.line !== null);
  refreshLine(line);
}

/** In the order in which they were made. */
function claimsOf(reservation: Reservation): Slice<Claim> {
  let count = 0;
  for (let claim = reservation.firstClaim; claim; claim = changetype<Claim>(claim).next) count++;
  const claims = Slice.inScratch<Claim>(count);
  claims.length = count;
  let claim = reservation.firstClaim;
  while (claim) {
    claims.set(--count, claim);
    claim = claim.next;
  }
  return claims;
}

function writeClaim(claim: Claim): void {
  writeUnsigned(claim.member);
  writeUnsigned(claim.worker.index);
  for (let i = 0; i < claim.allocation.length; i++) {
    writeUnsigned(claim.allocation.at(i).amount);
    writeUnsigned(claim.allocation.at(i).devices);
  }
}

export function writeReservation(line: Line): void {
  const reservation = line.reservation;
  writeFlag(reservation !== null);
  if (!reservation) return;
  const claims = claimsOf(reservation);
  writeUnsigned(reservation.hold);
  writeUnsigned(reservation.since);
  writeUnsigned(reservation.awaited);
  writeFloat(reservation.neededAt);
  if (reservation.hold === Hold.Everywhere) writeUnsigned(reservation.deviceSize);
  writeUnsigned(claims.length);
  for (let i = 0; i < claims.length; i++) writeClaim(claims.at(i));
}

/** Workers get their ids only after the body has been read. `bindWorkerId` then checks this. */
function presumeNamed(worker: Worker, id: WorkerId | null): void {
  if (!id || id.worker || worker.idName) return;
  id.worker = changetype<usize>(worker);
  worker.idName = changetype<usize>(id);
}

function readAllocation(worker: Worker, shape: TaskShape): Allocation {
  const allocation = Span.inScratch<Portion>(shape.demands.length);
  presumeNamed(worker, shape.workerId);
  expect(!worker.draining && couldTake(worker, shape));
  for (let i = 0; i < shape.demands.length; i++) {
    const resource = shape.demands.at(i).resource;
    const devices = worker.knownSupply(resource).devices;
    const amount = <i64>readUnsigned(INFINITE);
    const set = readUnsigned(devices ? devices.all : 0);
    expect((set !== 0) === (devices !== null));
    addPortion(allocation, resource, amount, set);
  }
  return allocation;
}

/** After the line's vigil. */
export function readReservation(line: Line): void {
  if (!readFlag()) return;
  const hold = <Hold>readCount(Hold.Handover);
  const reservation = beginHolding(line, hold, readUnsigned(lastLeaseNumber));
  reservation.awaited = readUnsigned(lastLeaseNumber);
  reservation.neededAt = readFloat();
  const isBlanket = hold === Hold.Everywhere;
  if (isBlanket) reservation.deviceSize = <i64>readUnsigned(INFINITE);
  const count = readCount(MAX_LEASES);
  expect(reservation.neededAt < Infinity && !line.standsAside && (!isBlanket || rules.isStrict));
  expect(line.vigil !== 0 && (hold !== Hold.Handover || (rules.preempts && rules.handsOver && count > 0)));
  expect(isBlanket || count === 0 || count === line.shapes.length);
  for (let i = 0; i < count; i++) {
    const member = readCount(line.shapes.length - 1);
    const position = readCount(workers.length);
    expect((isBlanket || member === i) && position < workers.length);
    addClaim(reservation, member, workers.at(position), readAllocation(workers.at(position), line.shapes.at(member)));
  }
}
