import { TaskId } from "../../ledger/lease";
import { Ticket } from "../../ledger/stakes";
import { Tenant } from "../../ledger/tenants";
import { commit } from "../../ledger/transaction";
import { MAX_GROUP, MAX_WAITING, NameKind, Strategy } from "../../protocol";
import { enqueue, waitingCount } from "../../queue/backlog";
import { eachLine } from "../../queue/each";
import { Line, Request, Submission } from "../../queue/line";
import { findLine } from "../../queue/open-line";
import { setSince, tenantQueueOf } from "../../queue/tenant-queue";
import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { resetScratch, rewindScratch, scratchMark, scratchRecord } from "../../support/scratch";
import { Slice } from "../../support/slice";
import { sort } from "../../support/sort";
import { readName, writeName } from "../names";
import { expect, readCount, writeFloat, writeUnsigned } from "../stream";
import { readReservation, readVigil, writeReservation, writeVigil } from "./holds";
import { readShape, readTopology, ShapeParser, writeShape, writeTopology } from "./shapes";
import {
  readFinite,
  readFlag,
  readMeasure,
  readNewId,
  readOptional,
  readTicket,
  writeFlag,
  writeId,
  writeTicket,
} from "./values";

const linesToWrite = permanent<List<Line>>();

function writeRequest(line: Line): void {
  const request = line.request;
  writeUnsigned(line.shapes.length);
  writeFloat(request.priority);
  writeName(line.tenant);
  writeUnsigned(request.strategy);
  writeFlag(line.preempts);
  writeFloat(request.serial);
  writeTopology(request.topology);
  for (let i = 0; i < line.shapes.length; i++) {
    writeShape(line.shapes.at(i));
    writeFloat(request.durationOf(i));
  }
}

function readRequest(parse: ShapeParser): Request {
  const size = readCount(MAX_GROUP);
  const priority = readFinite();
  const tenant = changetype<usize>(readName<Tenant>(NameKind.Tenant));
  const strategy = <Strategy>readCount(Strategy.StrictSpread);
  const request = Request.of(size, priority, tenant, strategy, readFlag());
  request.serial = readMeasure();
  request.topology = readTopology(parse);
  for (let i = 0; i < size; i++) request.setTask(i, readShape(parse), readOptional());
  expect(size > 0 && !findLine(request));
  return request;
}

/** Each is followed by whether there are more. */
function writeSubmissions(line: Line): void {
  let submission = line.submissions.first;
  while (submission) {
    writeTicket(submission.ticket);
    for (let i = 0; i < submission.ids.length; i++) writeId(changetype<TaskId>(submission.ids.at(i)));
    submission = submission.next<Submission>();
    writeFlag(submission !== null);
  }
}

function readSubmission(request: Request): Line {
  const mark = scratchMark();
  const ticket = scratchRecord<Ticket>();
  const ids = Slice.inScratch<TaskId | null>(request.shapes.length);
  readTicket(ticket);
  for (let i = 0; i < request.shapes.length; i++) ids.push(readNewId());
  const line = enqueue(request, ticket, ids).line;
  expect(waitingCount <= MAX_WAITING);
  commit();
  rewindScratch(mark);
  return line;
}

/** By their keys, so that equal queues give equal bytes. */
export function writeLines(): void {
  linesToWrite.length = 0;
  eachLine((line: Line): void => linesToWrite.push(line));
  sort<Line>(linesToWrite.data, linesToWrite.length, (a: Line, b: Line): bool => a.key < b.key);
  writeUnsigned(linesToWrite.length);
  for (let i = 0; i < linesToWrite.length; i++) {
    const line = linesToWrite.at(i);
    resetScratch();
    writeRequest(line);
    writeSubmissions(line);
    writeFloat(tenantQueueOf(line).since);
    writeVigil(line);
    writeReservation(line);
  }
  linesToWrite.dispose();
}

export function readLines(parse: ShapeParser): void {
  let previousKey: f64 = -1;
  for (let left = readCount(MAX_WAITING); left > 0; left--) {
    resetScratch();
    const request = readRequest(parse);
    const line = readSubmission(request);
    while (readFlag()) readSubmission(request);
    expect(line.key > previousKey);
    previousKey = line.key;
    setSince(tenantQueueOf(line), readMeasure());
    readVigil(line);
    readReservation(line);
  }
}
