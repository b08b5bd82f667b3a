// The small parts that a saved queue has in several places.

import { TaskId } from "../../ledger/lease";
import { Ticket } from "../../ledger/stakes";
import { findId, takeId } from "../../ledger/task-ids";
import { Terms } from "../../ledger/terms";
import { Resource } from "../../model/resource";
import { MAX_NAME_LENGTH, NameKind } from "../../protocol";
import { clock } from "../../queue/clock";
import { expectDistinct, readName, startDistinct, writeName } from "../names";
import { expect, readCount, readFloat, readText, writeFloat, writeText, writeUnsigned } from "../stream";

/** More than this could not be held in the memory that there is. */
const MAX_QUOTAS = 1 << 24;

export function writeFlag(flag: bool): void {
  writeUnsigned(<u64>flag);
}

export function readFlag(): bool {
  return readCount(1) === 1;
}

export function readFinite(): f64 {
  const value = readFloat();
  expect(abs(value) < Infinity);
  return value;
}

/** A finite number, 0 or more. */
export function readMeasure(): f64 {
  const value = readFinite();
  expect(value >= 0);
  return abs(value);
}

/** 0 or more, or NaN for none. */
export function readOptional(): f64 {
  const value = readFloat();
  expect(!(value < 0));
  return value;
}

export function writeTicket(ticket: Ticket): void {
  writeFloat(ticket.arrival);
  writeFloat(ticket.key);
  writeFloat(ticket.submittedAt);
}

export function readTicket(ticket: Ticket): void {
  ticket.arrival = readMeasure();
  ticket.key = readMeasure();
  ticket.submittedAt = readMeasure();
  expect(ticket.arrival <= clock.arrivals);
}

export function writeId(id: TaskId): void {
  writeText(id.text, id.textBytes);
}

/** The transaction keeps it. */
export function readNewId(): TaskId {
  const text = readText(1, MAX_NAME_LENGTH);
  expect(!findId(text));
  return changetype<TaskId>(takeId(text));
}

export function writeTerms(terms: Terms): void {
  writeFloat(terms.weight);
  writeUnsigned(terms.quotas.length);
  for (let i = 0; i < terms.quotas.length; i++) {
    writeName(terms.quotas.at(i).resource);
    writeFloat(terms.quotas.at(i).number);
  }
}

export function readTerms(): Terms {
  const weight = readMeasure();
  const count = readCount(MAX_QUOTAS);
  const terms = Terms.create(weight, count);
  expect(weight > 0);
  startDistinct();
  for (let i = 0; i < count; i++) {
    const resource = readName<Resource>(NameKind.Resource);
    const quota = readFloat();
    expectDistinct(resource);
    expect(quota >= 0);
    terms.addQuota(resource, quota);
  }
  return terms;
}
