import { toAmount } from "../pool/amounts";
import { Clause, Selector, Term } from "../pool/clause";
import { Demand } from "../pool/demand";
import { addPortion, Grant, Portion } from "../pool/grant";
import { Label } from "../pool/label";
import { Name } from "../pool/names";
import { Request } from "../pool/request";
import { Resource } from "../pool/resource";
import { anyWorkerIsTainted } from "../pool/retag";
import { Worker } from "../pool/worker";
import { ClauseKind, TaskField } from "../protocol";
import { scratch, scratchRecord } from "../support/scratch";
import { sortDistinct } from "../support/sort";
import { Span } from "../support/span";
import { position, positionAfter, readInt, readNumber, readRecord, readText } from "./inbox";

/** Deciding a task takes no more scratch space than this for each word of its message. */
export const SCRATCH_PER_WORD: usize = 64;

/** Tolerates nothing. */
const INTOLERANT = changetype<Clause>(memory.data(offsetof<Clause>(), 8));
INTOLERANT.kind = ClauseKind.Tolerates;

export function readRequest(): Request {
  const words = readInt();
  const end = positionAfter(words - 1);
  const request = scratchRecord<Request>();
  request.demands = readDemands();
  request.selector = null;
  request.tolerations = INTOLERANT;
  request.isPinned = false;
  request.id = 0;
  while (position() < end) readField(request);
  if (!anyWorkerIsTainted()) request.tolerations = null;
  return request;
}

function readField(request: Request): void {
  switch (readInt()) {
    case TaskField.Id:
      request.id = readText();
      break;
    case TaskField.Worker:
      request.isPinned = true;
      request.worker = readRecord<Worker | null>();
      break;
    case TaskField.Selector:
      request.selector = readSelector();
      break;
    case TaskField.Tolerations:
      request.tolerations = readTolerations();
      break;
  }
}

/** @inline */
export function readDemands(): Span<Demand> {
  const count = readInt();
  const demands = Span.inScratch<Demand>(count);
  for (let i = 0; i < count; i++) {
    const demand = demands.append();
    demand.resource = readRecord<Resource>();
    demand.devices = <i64>readNumber();
    demand.amount = toAmount(readNumber(), demand.resource.unit);
  }
  return demands;
}

/** The devices that an adopted task is said to be on: COUNT { resource, devices 0-31, devices 32-63 }... */
export function readNamedDevices(): Grant {
  const count = readInt();
  const named = Span.inScratch<Portion>(count);
  for (let i = 0; i < count; i++) {
    const resource = readRecord<Resource>();
    const low = <u64>readNumber();
    addPortion(named, resource, 0, low | ((<u64>readNumber()) << 32));
  }
  return named;
}

function readSelector(): Selector {
  const count = readInt();
  const selector = Span.inScratch<Term>(count);
  for (let t = 0; t < count; t++) {
    const clauseCount = readInt();
    const clauses = Span.inScratch<Clause>(clauseCount);
    for (let c = 0; c < clauseCount; c++) readClause(clauses.append());
    selector.append().clauses = clauses;
  }
  return selector;
}

function startClause(clause: Clause, kind: ClauseKind, key: Name | null): void {
  clause.kind = kind;
  clause.key = key;
  clause.bound = 0;
  clause.labels = 0;
  clause.labelCount = 0;
  clause.prefixCount = 0;
}

function readClause(clause: Clause): void {
  const kind = readInt();
  startClause(clause, kind, readRecord<Name>());
  if (kind === ClauseKind.OneOf || kind === ClauseKind.NoneOf) readLabels(clause, readInt(), 0);
  else if (kind >= ClauseKind.Above) clause.bound = readNumber();
}

function readTolerations(): Clause {
  const clause = scratchRecord<Clause>();
  startClause(clause, ClauseKind.Tolerates, null);
  const labelCount = readInt();
  readLabels(clause, labelCount, readInt());
  return clause;
}

function readLabels(clause: Clause, labelCount: i32, prefixCount: i32): void {
  clause.labels = scratch(<usize>(labelCount + prefixCount) * sizeof<usize>());
  for (let i = 0; i < labelCount; i++) clause.setLabel(i, readRecord<Label>());
  clause.labelCount = labelCount > 1 ? sortDistinct(clause.labels, labelCount) : labelCount;
  for (let i = 0; i < prefixCount; i++) clause.setLabel(clause.labelCount + i, readRecord<Label>());
  clause.prefixCount = prefixCount;
}
