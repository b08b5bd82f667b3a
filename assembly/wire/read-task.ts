import { toAmount } from "../pool/amounts";
import { Clause, Selector, Term } from "../pool/clause";
import { Demand } from "../pool/demand";
import { addPortion, Grant, Portion } from "../pool/grant";
import { Key, Label } from "../pool/label";
import { Name } from "../pool/names";
import { Pin, Preference, Request, SpreadRule } from "../pool/request";
import { Resource } from "../pool/resource";
import { SpreadGroup } from "../pool/spread-groups";
import { DEFAULT_TENANT, Tenant } from "../pool/tenants";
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
  return readInto(scratchRecord<Request>());
}

function readInto(request: Request): Request {
  const words = readInt();
  const end = positionAfter(words - 1);
  request.words = position();
  request.wordBytes = end - position();
  request.demands = readDemands();
  request.priority = 0;
  request.selector = null;
  request.tolerations = INTOLERANT;
  request.pin = null;
  request.preferences = Span.empty<Preference>();
  request.spreads = Span.empty<SpreadRule>();
  request.tenant = DEFAULT_TENANT;
  request.id = 0;
  while (position() < end) readField(request);
  return request;
}

/** So many tasks, as one array. */
export function readRequests(count: i32): Span<Request> {
  const requests = Span.inScratch<Request>(count);
  for (let i = 0; i < count; i++) readInto(requests.append());
  return requests;
}

function readField(request: Request): void {
  const start = position();
  switch (readInt()) {
    case TaskField.Id:
      request.wordBytes = start - request.words;
      request.id = readText();
      break;
    case TaskField.Worker:
      request.pin = readRecord<Pin>();
      break;
    case TaskField.Prefer:
      request.preferences = readPreferences();
      break;
    case TaskField.Spread:
      request.spreads = readSpreads();
      break;
    case TaskField.Priority:
      request.priority = readNumber();
      break;
    case TaskField.Tenant:
      request.tenant = readRecord<Tenant>();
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

function readPreferences(): Span<Preference> {
  const count = readInt();
  const preferences = Span.inScratch<Preference>(count);
  for (let i = 0; i < count; i++) {
    const preference = preferences.append();
    preference.weight = readNumber();
    preference.selector = readSelector();
  }
  return preferences;
}

function readSpreads(): Span<SpreadRule> {
  const count = readInt();
  const rules = Span.inScratch<SpreadRule>(count);
  for (let i = 0; i < count; i++) {
    const rule = rules.append();
    rule.group = readRecord<SpreadGroup>();
    rule.key = readRecord<Key | null>();
    // These conversions saturate.
    rule.maxSkew = <i32>readNumber();
    rule.maxPerDomain = <i32>readNumber();
  }
  return rules;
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
