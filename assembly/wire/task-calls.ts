import * as changes from "../match/changes";
import { setGround } from "../pack/ground";
import { openMember, planGroup, reserveFor } from "../pack/group";
import { Members } from "../pack/members";
import { optimize } from "../pack/optimize";
import { Lease } from "../pool/lease";
import { checkIdIsFree, checkRoomForLeases, findId, findLease } from "../pool/ledger";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { Strategy } from "../protocol";
import { endReservation, reserve } from "../support/heap";
import { ensureScratch, resetScratch } from "../support/scratch";
import { beginCall } from "./call";
import { inbox, position, positionAfter, readInt, readText, rewindInbox, skipTo } from "./inbox";
import { makeRoomForGroup, makeRoomForPlacement, makeRoomInOutbox, placementWords, writePlacement } from "./outbox";
import { readDemands, readNamedDevices, readRequest, readRequests, SCRATCH_PER_WORD } from "./read-task";

/** @inline */
function beginPlacing(): Request {
  beginCall();
  const request = readRequest();
  checkIdIsFree(request.id);
  makeRoomInOutbox(placementWords(request.demands.length));
  return request;
}

/** In: a task. Out: a placement. */
export function place(): void {
  writePlacement(changes.place(beginPlacing()));
}

/** Secures all that a batch can need, so that it cannot stop halfway. Its ids are known to be free. */
function prepareBatch(count: i32): void {
  let longest = 0;
  let answerWords = 0;
  for (let i = 0; i < count; i++) {
    const words = readInt();
    const end = positionAfter(words - 1);
    longest = max(longest, words);
    answerWords += placementWords(readInt());
    skipTo(end);
  }
  checkRoomForLeases(count);
  makeRoomInOutbox(answerWords);
  ensureScratch(<usize>(longest + 4) * SCRATCH_PER_WORD);
  // What a task leaves in memory is never five times the size of its message.
  reserve(<u64>(position() - inbox.data) * 5);
  rewindInbox();
}

/** In: tasks. Out: a placement for each. */
export function placeAll(count: i32): void {
  beginCall();
  prepareBatch(count);
  for (let i = 0; i < count; i++) {
    resetScratch();
    writePlacement(changes.place(readRequest()));
  }
  endReservation();
}

/** The same, placing as much as it can in any order. */
export function placeAllOptimized(count: i32): void {
  beginCall();
  const requests = readRequests(count);
  makeRoomForGroup(requests);
  const members = optimize(requests);
  reserveFor(members);
  for (let i = 0; i < count; i++) {
    const member = members.records.at(i);
    const worker = member.worker;
    const lease: Lease | null = worker ? changes.open(worker, member.grant, member.request) : null;
    writePlacement(lease);
  }
  endReservation();
}

/** In: tasks whose ids are known to be free. Out, if it returns true: a placement for each. */
export function placeGroup(count: i32, strategy: Strategy): bool {
  beginCall();
  const requests = readRequests(count);
  const members = Members.of(requests);
  setGround(null, -Infinity, null);
  if (!planGroup(members, strategy)) return false;
  makeRoomForGroup(requests);
  reserveFor(members);
  for (let i = 0; i < count; i++) writePlacement(openMember(members, i));
  endReservation();
  return true;
}

/** In: a task, then the devices that it is on. Out: a placement. */
export function adopt(worker: Worker): void {
  const request = beginPlacing();
  writePlacement(changes.adopt(request, worker, readNamedDevices()));
}

/** In: demands. Out: a placement. */
export function resize(number: f64): void {
  beginCall();
  const demands = readDemands();
  const lease = findLease(<i64>number);
  makeRoomInOutbox(placementWords(demands.length));
  writePlacement(lease ? changes.resize(lease, demands) : null);
}

export function release(number: f64): bool {
  const lease = findLease(<i64>number);
  if (lease) changes.release(lease);
  return lease !== null;
}

/** Out: a placement. */
export function describeLease(number: f64): void {
  beginCall();
  const lease = findLease(<i64>number);
  makeRoomForPlacement(lease);
  writePlacement(lease);
}

/** In, from word `at`: a task's id. Returns its lease, or minus its ticket's number if it waits, or 0. */
export function holderOfId(at: i32): f64 {
  rewindInbox();
  skipTo(positionAfter(at));
  const id = findId(readText());
  if (!id) return 0;
  const lease = id.lease;
  return lease ? <f64>(<i64>lease.number) : -id.ticket;
}
