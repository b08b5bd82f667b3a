// A plain table: a column "id", a column for each resource, and a few with names of their own.

import type { Condition } from "taskfit";
import { getOwn, setOwn } from "../../support/objects.js";
import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { at, expected, inputError } from "../errors.js";
import { commonResourceOf } from "../resources.js";
import type { Kind } from "../types.js";
import { Cells, DASH, Placeholders } from "./cells.js";
import { type Column, type Field, holdsNumbers, isField } from "./header.js";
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
import { timesReader } from "./time-columns.js";

type Draft = Record<string, unknown>;
/** Adds what a cell says to the spec. The cell is not empty. */
type Reader = (text: string, draft: Draft) => void;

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
    movable: cells.boolean,
    ...(kind === "types" ? { cost: cells.price, max: cells.limit } : undefined),
  };
  const parse = parsers[field];
  if (!parse) return undefined;
  return (text, draft) => {
    draft[field] = parse(text);
  };
}

function resourceReader(name: string, unit: string, cells: Cells, kind: Kind): Reader {
  return (text, draft) => {
    const amount = cells.amount(text, unit, kind !== "tasks");
    if (amount !== 0) setOwn(draft.resources as Draft, name, amount);
  };
}

function readerOf(heading: Column, cells: Cells, kind: Kind): Reader | undefined {
  switch (heading.role) {
    case "resource":
      return resourceReader(heading.name, heading.unit, cells, kind);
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
        if (heading.index > 0 || !/^\d+$/.test(text)) throw expected("nothing in a column that has no title", text);
      };
    default:
      return undefined;
  }
}

/** Nothing runs without CPU and memory, so "n/a" for those is a gap in the data and not a 0. */
function isOptionalNumber(column: Column): boolean {
  if (column.role === "resource") return !["CPU", "memory"].includes(commonResourceOf(column.name) ?? "");
  return holdsNumbers(column) && !isField(column, "count");
}

export function plainLayout(sheet: Sheet, columns: readonly Column[], numbers: Numbers, collector: Collector): Layout {
  const cells = new Cells(numbers);
  const placeholders = new Placeholders(sheet, collector.notes);
  const readers = columns.flatMap((column) => {
    const read = readerOf(column, cells, collector.kind);
    return read
      ? { index: column.index, read, isOptional: isOptionalNumber(column), isResource: column.role === "resource" }
      : [];
  });
  collector.resourceTitles = columns.flatMap((column) => (column.role === "resource" ? column.name : []));
  numbers.columns.push(...columns.filter(holdsNumbers).map(({ index }) => index));

  function shapeOf(row: readonly string[], number: number): Shape {
    // V8 learns that such a literal's objects live long, and stops copying them. It does not for an empty one.
    const draft: Draft = { resources: {} };
    for (const { index, read, isOptional, isResource } of readers) {
      const text = row[index];
      if (!text) continue;
      const mayBeBlank = isOptional && !isDigit(text.charAt(0)) && !(isResource && DASH.test(text));
      if (mayBeBlank && placeholders.skips(text, number, index)) continue;
      try {
        read(text, draft);
      } catch (error) {
        throw at(sheet.placeOf(number, index), error);
      }
    }
    if (isEmpty(draft.resources as Draft)) draft.resources = undefined;
    if (draft.count === undefined) return { spec: draft };
    const { count, ...spec } = draft;
    return { spec, count: count as number };
  }

  return {
    idColumn: columns.find(({ role }) => role === "id")?.index ?? -1,
    shapeColumns: readers.map(({ index }) => index),
    shapeOf,
    timesOf: timesReader(sheet, columns, numbers, placeholders),
  };
}

function isEmpty(record: Draft): boolean {
  for (const _ in record) return false;
  return true;
}

function isDigit(character: string): boolean {
  return character >= "0" && character <= "9";
}
