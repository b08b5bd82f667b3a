import { release } from "../match/changes";
import { victims } from "../pack/evict";
import { openMember, reserveFor } from "../pack/group";
import { Lease, newestLease, TaskId } from "../pool/lease";
import { chargeTenant, openAccountsOf } from "../pool/ledger";
import { byteCount, createName, findName, nameSize } from "../pool/names";
import { Request } from "../pool/request";
import { Resource } from "../pool/resource";
import { Tenant } from "../pool/tenants";
import { makeRoomToWatch, startWatching } from "../pool/watch";
import { workers } from "../pool/workers";
import { NameKind, Strategy } from "../protocol";
import { withdraw } from "../queue/claims";
import { closeIfEmpty, DESK_BYTES, deskOf, desks, openDesk } from "../queue/desks";
import { afterStart, countPasses, plan, planNextStart } from "../queue/dispatch";
import { Line, State } from "../queue/line";
import { NODE_BYTES, refresh } from "../queue/line-tree";
import { addGauges, gauges, MARKS } from "../queue/marks";
import { unparkAll } from "../queue/next-line";
import { MAX_PATIENCE, rules } from "../queue/rules";
import { allocate, endReservation, free, reserve } from "../support/heap";
import { ensureScratch, scratchMark, withScratchIn } from "../support/scratch";
import { Span } from "../support/span";
import { beginCall } from "./call";
import { positionAfter, readInt, readNumber, readRecord, readText, rewindInbox, skipTo } from "./inbox";
import { makeRoomForGroup, makeRoomForPlacement, makeRoomInOutbox, outbox, write, writePlacement } from "./outbox";
import { readRequests, SCRATCH_PER_WORD } from "./read-task";

/** Calls `visit` with every lease. */
function eachLease(visit: (lease: Lease) => void): void {
  for (let i = 0; i < workers.length; i++) {
    let lease = newestLease(workers.at(i));
    while (lease) {
      visit(lease);
      lease = lease.older;
    }
  }
}

/** The first pass opens every account, so that the second, which is the real one, needs no memory. */
function readTenants(isReal: bool): void {
  rewindInbox();
  for (let tenants = readInt(); tenants > 0; tenants--) {
    const tenant = readRecord<Tenant>();
    const weight = readNumber();
    if (isReal) tenant.configure(weight);
    for (let quotas = readInt(); quotas > 0; quotas--) {
      const account = tenant.openAccount(readRecord<Resource>());
      const quota = readNumber();
      if (isReal) tenant.setQuota(account, quota);
      rules.hasQuotas = true;
    }
  }
}

/** In: COUNT { tenant, weight, COUNT { resource, quota }... }... */
export function attachQueue(patience: f64, preempts: bool): void {
  beginCall();
  makeRoomToWatch(workers.length);
  gauges.makeRoom(MARKS);
  readTenants(false);
  eachLease(openAccountsOf);
  readTenants(true);
  eachLease((lease: Lease): void => chargeTenant(lease, 1));
  rules.patience = patience > MAX_PATIENCE ? Infinity : patience;
  rules.preempts = preempts;
  startWatching();
}

function readGang(): Span<Request> {
  return readRequests(readInt());
}

function createLine(text: usize, slot: i32, turn: f64): Line {
  ensureScratch((byteCount(text) / sizeof<f64>()) * SCRATCH_PER_WORD);
  const mark = scratchMark();
  skipTo(text + sizeof<f64>());
  const first = readGang().at(0);
  const bytes = scratchMark() - mark;
  desks.makeRoom(1);
  // The heap rounds each block up.
  reserve(<u64>(nameSize<Line>(text) + bytes + 2 * NODE_BYTES + DESK_BYTES) * 2);

  const desk = openDesk(first.priority, first.tenant, rules.patience);
  const line = createName<Line>(NameKind.Line, null, text);
  line.block = allocate(bytes);
  line.blockBytes = bytes;
  skipTo(line.text);
  line.strategy = <Strategy>readInt();
  line.requests = withScratchIn<Span<Request>>(line.block, bytes, readGang);
  for (let i = 0; i < line.requests.length; i++) line.requests.at(i).countReferences(1);
  line.slot = slot;
  line.turn = turn;
  line.priority = desk.priority;
  line.tenant = desk.tenant;
  line.desk = changetype<usize>(desk);
  addGauges(line.requests.at(0));
  desk.lines.add(line);
  endReservation();
  return line;
}

/**
 * In: text whose words are a strategy, then COUNT { task without an id }... Out: the slot of their line.
 * If they have none, it is made with this slot and first turn.
 */
export function joinLine(slot: i32, turn: f64): Line {
  beginCall();
  makeRoomInOutbox(1);
  const text = readText();
  const found = changetype<Line | null>(findName(NameKind.Line, null, text));
  const line = found ? found : createLine(text, slot, turn);
  deskOf(line).lastTurn = max(deskOf(line).lastTurn, turn);
  write(line.slot);
  return line;
}

/** In, from word `at`: an id that is free. It is in use from now on, by a ticket and then by that one's lease. */
export function openId(at: i32, ticket: i32): TaskId {
  rewindInbox();
  skipTo(positionAfter(at));
  const id = createName<TaskId>(NameKind.TaskId, null, readText());
  id.ticket = ticket;
  return id;
}

/** For a ticket that will not start. */
export function closeId(id: TaskId): void {
  id.release();
}

/** Call when a line has a new first task. */
export function setTurn(line: Line, turn: f64): void {
  withdraw(line, null);
  line.turn = turn;
  refresh(line);
}

export function closeLine(line: Line): void {
  if (line.state === State.Parked) unparkAll();
  withdraw(line, null);
  deskOf(line).lines.remove(line);
  closeIfEmpty(deskOf(line));
  for (let i = 0; i < line.requests.length; i++) line.requests.at(i).countReferences(-1);
  free(line.block, line.blockBytes);
  line.release();
}

/** Out: the slot of the line whose first task is to start next, or -1; then COUNT { placement to evict }... */
export function nextStart(): void {
  beginCall();
  const line = planNextStart();
  makeRoomInOutbox(2);
  write(line ? line.slot : -1);
  write(victims.length);
  for (let i = 0; line && i < victims.length; i++) {
    makeRoomForPlacement(victims.at(i));
    writePlacement(victims.at(i));
  }
}

/** Follows `nextStart`, with no other call between. In: each task's open id, or 0. Out: their placements. */
export function startLine(line: Line, nextTurn: f64): void {
  rewindInbox();
  outbox.length = 0;
  makeRoomForGroup(line.requests);
  reserveFor(plan);

  countPasses(line, nextTurn);
  for (let i = 0; i < victims.length; i++) release(victims.at(i));
  for (let i = 0; i < plan.length; i++) {
    const lease = openMember(plan, i);
    const id = readRecord<TaskId | null>();
    lease.id = id;
    if (id) id.lease = lease;
    writePlacement(lease);
  }
  endReservation();
  afterStart(line);
}
