// A plain table: a column "id", a column for each resource, and a few with names of their own.

import type { Condition } from "taskfit";
import { getOwn, setOwn } from "../../support/objects.js";
import { show } from "../../support/text.js";
import { expected, inputError } from "../errors.js";
import { durationUntil, secondsIn, Timeline } from "../times.js";
import type { Kind } from "../types.js";
import { Cells } from "./cells.js";
import { type Field, type Heading, readHeader } from "./header.js";
import type { Layout, Shape } from "./layout.js";
import type { Numbers } from "./numbers.js";
import type { Sheet } from "./sheet.js";
import {
  bothConditions,
  itemsOf,
  parseCondition,
  parseLabels,
  parseSelector,
  parseTolerations,
  wholeCellValue,
} from "./tags.js";

type Draft = Record<string, unknown>;
/** Adds what a cell says to the spec. The cell is not empty. */
type Reader = (text: string, draft: Draft) => void;

const NUMBER_FIELDS: readonly Field[] = ["count", "maxTasks", "cost", "max", "priority", "arrival", "duration", "end"];

function put(draft: Draft, field: string, name: string, value: unknown): void {
  draft[field] ??= {};
  setOwn(draft[field] as Draft, name, value);
}

function earlier(draft: Draft, field: string, name: string): unknown {
  return getOwn(draft[field] as Draft | undefined, name);
}

function addLabels(draft: Draft, labels: readonly (readonly [string, string])[]): void {
  for (const [key, value] of labels) {
    if ((earlier(draft, "labels", key) ?? value) !== value) throw inputError(`two values for the label ${show(key)}`);
    put(draft, "labels", key, value);
  }
}

function addConditions(draft: Draft, conditions: readonly (readonly [string, Condition])[]): Draft {
  for (const [key, condition] of conditions) {
    const first = earlier(draft, "selector", key) as Condition | undefined;
    put(draft, "selector", key, first === undefined ? condition : bothConditions(key, first, condition));
  }
  return draft;
}

function fieldReader(field: Field, cells: Cells, kind: Kind): Reader | undefined {
  if (field === "labels") return (text, draft) => addLabels(draft, parseLabels(text));
  if (field === "selector") return (text, draft) => addConditions(draft, parseSelector(text));
  const parsers: Partial<Record<Field, (text: string) => unknown>> = {
    count: cells.whole,
    taints: itemsOf,
    maxTasks: cells.limit,
    draining: cells.boolean,
    prefer: (text) => [addConditions({ selector: {} }, parseSelector(text))],
    tolerations: parseTolerations,
    worker: String,
    priority: cells.signed,
    tenant: String,
    ...(kind === "types" ? { cost: cells.price, max: cells.limit } : undefined),
  };
  const parse = parsers[field];
  if (!parse) return undefined;
  return (text, draft) => {
    draft[field] = parse(text);
  };
}

function readerOf(heading: Heading, column: number, cells: Cells, kind: Kind): Reader | undefined {
  switch (heading.role) {
    case "resource":
      return (text, draft) => {
        const amount = cells.amount(text, heading.unit, kind !== "tasks");
        if (amount === 0) return;
        // Not through `put`, whose lookup by name is slow for millions of cells.
        draft.resources ??= {};
        setOwn(draft.resources as Draft, heading.name, amount);
      };
    case "overhead":
      if (kind !== "types") return undefined;
      return (text, draft) => put(draft, "overhead", heading.name, cells.quantity(text, heading.unit));
    case "label":
      return (text, draft) => addLabels(draft, [[heading.name, wholeCellValue(text)]]);
    case "condition":
      return (text, draft) => addConditions(draft, [[heading.name, parseCondition(wholeCellValue(text))]]);
    case "field":
      return fieldReader(heading.name, cells, kind);
    case "untitled":
      // pandas and R write their row numbers in a first column that has no title.
      return (text) => {
        if (column > 0 || !/^\d+$/.test(text)) throw expected("nothing in a column that has no title", text);
      };
    default:
      return undefined;
  }
}

function holdsNumbers(heading: Heading): boolean {
  if (heading.role === "field") return NUMBER_FIELDS.includes(heading.name);
  return heading.role === "resource" || heading.role === "overhead";
}

function timesReader(sheet: Sheet, headings: readonly Heading[], timeline: Timeline): Layout["timesOf"] {
  const [arrivals, durations, ends] = (["arrival", "duration", "end"] as const).map((field) => {
    const column = headings.findIndex((heading) => heading.role === "field" && heading.name === field);
    const heading = headings[column];
    const written = heading?.role === "field" ? heading.unit : "";
    const unit = /^(utc)?$/i.test(written) ? 1 : secondsIn(written);
    return (cells: readonly string[], row: number, parse: (text: string, unit: number) => number) => {
      if (!cells[column]) return undefined;
      return sheet.read(cells, row, column, (text) => {
        if (unit === undefined) throw expected("the column's unit to be ms, s, min, h or d", written);
        return parse(text, unit);
      });
    };
  });
  return (cells, row) => {
    const arrival = arrivals?.(cells, row, (text, unit) => timeline.moment(text, unit));
    const duration = durations?.(cells, row, (text, unit) => timeline.span(text, unit));
    const untilEnd = ends?.(cells, row, (text, unit) => durationUntil(timeline.moment(text, unit), arrival, duration));
    return { arrival, duration: untilEnd ?? duration };
  };
}

export function plainLayout(sheet: Sheet, numbers: Numbers, kind: Kind): Layout {
  const headings = readHeader(sheet.header, kind);
  const cells = new Cells(numbers);
  const readers = headings.map((heading, column) => readerOf(heading, column, cells, kind));
  const columns = [...headings.keys()];
  const shapeColumns = columns.filter((column) => readers[column]);
  numbers.columns.push(...columns.filter((column) => holdsNumbers(headings[column] as Heading)));

  function shapeOf(row: readonly string[], number: number): Shape {
    const draft: Draft = {};
    for (const column of shapeColumns) {
      if (row[column]) sheet.read(row, number, column, (text) => readers[column]?.(text, draft));
    }
    if (draft.count === undefined) return { spec: draft };
    const { count, ...spec } = draft;
    return { spec, count: count as number };
  }

  const idColumn = headings.findIndex(({ role }) => role === "id");
  return { idColumn, shapeColumns, shapeOf, timesOf: timesReader(sheet, headings, new Timeline(numbers.read)) };
}
