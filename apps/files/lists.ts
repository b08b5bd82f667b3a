// Lists of specs, as the API takes them, with the few fields that only files have.

import { checkName } from "../support/checks.js";
import { invalidField } from "../support/errors.js";
import { isObject } from "../support/objects.js";
import type { Collector, Entry } from "./collector.js";
import type { Documents } from "./documents.js";
import { at, expected, inEntry, inputError, inside } from "./errors.js";
import { durationUntil, Timeline } from "./times.js";
import type { Kind } from "./types.js";

type Draft = Record<string, unknown>;

const KINDS: readonly Kind[] = ["workers", "types", "tasks"];
const NUMBER_FIELDS = ["count", "priority", "maxTasks", "cost", "max"];
const NUMERAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A document is a list, one entry, or an object with its lists under "workers", "types", "tasks" or "items". */
function itemsOf(document: unknown, kind: Kind): unknown[] {
  if (Array.isArray(document)) return document;
  if (!isObject(document)) throw expected(`a list of ${kind}`, document);
  const list = document[kind] ?? document.items;
  if (Array.isArray(list)) return list;
  // YAML's "tasks:" with nothing under it.
  if (document[kind] === null) return [];
  if (document[kind] !== undefined) throw invalidField([kind], "a list", list);
  const other = KINDS.find((name) => Array.isArray(document[name]));
  if (other) throw inputError(`expected a list of ${kind}, but it has a list of ${other}`);
  return [document];
}

/** The entries of all the documents. It also tells the collector how to describe their places. */
export function listEntries({ values, lines }: Documents, collector: Collector): unknown[] {
  const items = values.flatMap((value) => itemsOf(value, collector.kind));
  const byLine = lines?.length === items.length;
  collector.describe = (index) => (byLine ? `line ${lines[index]}` : `${collector.kind}[${index}]`);
  return items;
}

function toNumbers(object: unknown, fields: readonly string[]): void {
  if (!isObject(object)) return;
  for (const field of fields) {
    const value = object[field];
    if (typeof value === "string" && NUMERAL.test(value)) (object as Draft)[field] = Number(value);
  }
}

function valuesOf(object: unknown): unknown[] {
  return isObject(object) ? Object.values(object) : [];
}

function listOf(value: unknown): unknown[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

function boundsToNumbers(selector: unknown): void {
  for (const condition of listOf(selector).flatMap(valuesOf)) toNumbers(condition, ["gt", "gte", "lt", "lte"]);
}

/** Converts text such as "3" to a number, in the fields that take only numbers. */
function restoreNumbers(spec: Draft): void {
  toNumbers(spec, NUMBER_FIELDS);
  for (const amount of valuesOf(spec.resources)) toNumbers(amount, ["devices"]);
  for (const rule of listOf(spec.spread)) toNumbers(rule, ["maxSkew", "maxPerDomain"]);
  for (const preference of listOf(spec.prefer)) {
    toNumbers(preference, ["weight"]);
    if (isObject(preference)) boundsToNumbers(preference.selector);
  }
  if (spec.selector !== undefined) boundsToNumbers(spec.selector);
}

/** Converts a whole number to text, for the fields that take only names. */
function asName(value: unknown): unknown {
  return Number.isSafeInteger(value) ? String(value) : value;
}

function normalise(item: Draft): void {
  for (const field in item) {
    if (item[field] === null) item[field] = undefined;
  }
  if (item.worker !== undefined) item.worker = asName(item.worker);
  if (item.tenant !== undefined) item.tenant = asName(item.tenant);
  restoreNumbers(item);
}

function timesOf(item: Draft, timeline: Timeline): Pick<Entry, "arrival" | "duration" | "estimate"> {
  const read = (field: string, parse: (text: string) => number): number | undefined => {
    const value = item[field];
    if (value === undefined) return undefined;
    if (typeof value !== "string" && typeof value !== "number") throw invalidField([field], "a number or text", value);
    return inside(field, () => parse(String(value)));
  };
  const arrival = read("arrival", (text) => timeline.moment(text));
  const duration = read("duration", (text) => timeline.span(text));
  return {
    arrival,
    duration: read("end", (text) => durationUntil(timeline.moment(text), arrival, duration)) ?? duration,
    estimate: read("estimate", (text) => timeline.span(text)),
  };
}

function checkCount(count: unknown): number {
  if (typeof count === "number" && Number.isInteger(count) && count >= 0) return count;
  throw invalidField(["count"], "a whole number, 0 or more", count);
}

function entryOf(item: Draft, { kind, options }: Collector, timeline: Timeline): Entry {
  normalise(item);
  const id = kind === "tasks" && item.id === undefined ? undefined : checkName(asName(item.id), ["id"]);
  const count = item.count === undefined ? undefined : checkCount(item.count);
  if (kind === "tasks") {
    const { id: _, count: __, arrival, duration, end, estimate, devices, ...spec } = item;
    return {
      id,
      count,
      spec,
      devices: devices as Entry["devices"],
      ...(options.times ? timesOf(item, timeline) : undefined),
    };
  }
  const { id: _, count: __, cost, max, overhead, ...worker } = item;
  return { id, count, spec: kind === "types" ? { ...worker, cost, max, overhead } : worker };
}

export function readList(items: readonly unknown[], collector: Collector): void {
  const timeline = new Timeline({
    forEachMoment: (visit) => {
      for (const item of items.filter(isObject)) [item.arrival, item.end].map(String).forEach(visit);
    },
  });
  let entry: Entry;
  for (const [index, item] of items.entries()) {
    if (!isObject(item)) throw at(collector.describe(index), expected("an object", item));
    try {
      entry = entryOf(item as Draft, collector, timeline);
    } catch (error) {
      throw inEntry(collector.describe(index), error);
    }
    collector.add(entry, index);
  }
}
