// The part of a saved queue that follows its engine's. It has all that the queue's decisions depend on, and none of its caches.

import { now, setNow } from "../../ledger/endings";
import { lastLeaseNumber, leasesInOrder } from "../../ledger/leases";
import { lastChangedTenant, Tenant } from "../../ledger/tenants";
import { defaultTerms, setDefaultTerms } from "../../ledger/terms";
import { NameKind } from "../../protocol";
import { attach, prepareToAttach } from "../../queue/attach";
import { clock } from "../../queue/clock";
import { rules } from "../../queue/rules";
import { noteTurn, REMEMBERED_TURNS, setTurnCount, tenantOfTurn, turnCount } from "../../queue/turns";
import { pace } from "../../queue/vigil";
import { rewindScratch, scratchMark } from "../../support/scratch";
import { readName, readOptionalName, writeName } from "../names";
import { expect, readFloat, readUnsigned, writeFloat, writeUnsigned } from "../stream";
import { readLines, writeLines } from "./lines";
import { forgetShapesWritten, releaseShapesRead, ShapeParser } from "./shapes";
import { readReturning, readTenure, writeReturning, writeTenure } from "./tenures";
import { readFinite, readFlag, readMeasure, readOptional, readTerms, writeFlag, writeTerms } from "./values";

function writeOptions(): void {
  writeFloat(rules.patience);
  writeFlag(rules.preempts);
  writeFlag(rules.handsOver);
  writeFlag(rules.favoursShort);
  writeTerms(defaultTerms);
}

function readOptions(): void {
  rules.patience = readOptional();
  rules.preempts = readFlag();
  rules.handsOver = readFlag();
  rules.favoursShort = readFlag();
  rules.requeues = true;
  setDefaultTerms(readTerms());
}

function writeClock(): void {
  writeFloat(now);
  writeFloat(clock.offset);
  writeFloat(clock.arrivals);
  writeFloat(clock.meanDuration);
  writeFloat(clock.durationCount);
  writeFloat(clock.scale);
  writeFloat(clock.ageing);
  writeFloat(clock.highestKey);
  writeUnsigned(clock.movedAfter);
}

function readClock(): void {
  setNow(readMeasure());
  clock.offset = readFloat();
  clock.arrivals = readMeasure();
  clock.meanDuration = readMeasure();
  clock.durationCount = readMeasure();
  clock.scale = readMeasure();
  clock.ageing = readMeasure();
  clock.highestKey = readMeasure();
  clock.movedAfter = readUnsigned(lastLeaseNumber);
  expect(clock.arrivals < f64.MAX_SAFE_INTEGER / 2);
}

function firstRememberedTurn(count: u64): u64 {
  return count - min<u64>(count, REMEMBERED_TURNS) + 1;
}

function writeTurns(): void {
  writeUnsigned(turnCount);
  for (let turn = firstRememberedTurn(turnCount); turn <= turnCount; turn++) writeName(tenantOfTurn(turn));
}

function readTurns(): void {
  const count = readUnsigned(<u64>f64.MAX_SAFE_INTEGER >> 1);
  setTurnCount(firstRememberedTurn(count) - 1);
  while (turnCount < count) noteTurn(readName<Tenant>(NameKind.Tenant));
}

/** Those that wait or have terms, from the one that changed longest ago. No name follows the last. */
function writeTenants(): void {
  let tenant = lastChangedTenant;
  while (tenant && tenant.changedBefore) tenant = tenant.changedBefore;
  for (; tenant; tenant = changetype<Tenant>(tenant).changedAfter) {
    const listed = changetype<Tenant>(tenant);
    if (listed.waitingCount === 0 && !listed.ownTerms) continue;
    writeName(listed);
    writeFloat(listed.servedAt);
    writeFlag(listed.ownTerms !== null);
    if (listed.ownTerms) writeTerms(listed.terms);
  }
  writeName(null);
}

function readTenants(): void {
  for (
    let tenant = readOptionalName<Tenant>(NameKind.Tenant);
    tenant;
    tenant = readOptionalName<Tenant>(NameKind.Tenant)
  ) {
    tenant.servedAt = readMeasure();
    tenant.noteChanged();
    if (readFlag()) tenant.setTerms(readTerms());
  }
}

export function writeQueue(): void {
  forgetShapesWritten();
  writeOptions();
  writeClock();
  const leases = leasesInOrder();
  for (let i = 0; i < leases.length; i++) writeTenure(leases.at(i));
  writeReturning();
  writeLines();
  writeTurns();
  writeTenants();
  writeFloat(pace.ticks);
  writeFloat(pace.quietUntil);
  writeFloat(pace.falseServices);
  forgetShapesWritten();
}

/** For an engine that has just been restored. */
export function readQueue(parse: ShapeParser): void {
  readOptions();
  readClock();
  const leases = prepareToAttach(0);
  attach(leases);
  const mark = scratchMark();
  for (let i = 0; i < leases.length; i++) {
    readTenure(leases.at(i), parse);
    rewindScratch(mark);
  }
  readReturning(parse);
  readLines(parse);
  readTurns();
  readTenants();
  pace.ticks = readMeasure();
  pace.quietUntil = readFinite();
  pace.falseServices = readMeasure();
  expect(max(pace.ticks, pace.quietUntil) < f64.MAX_SAFE_INTEGER / 2);
  releaseShapesRead();
}
