// A plain table's arrivals, durations and estimates.

import type { DateOrder } from "../dates.js";
import { expected, inputError } from "../errors.js";
import { fold } from "../fold.js";
import { durationUntil, secondsIn, Timeline } from "../times.js";
import type { Placeholders } from "./cells.js";
import type { Column, TimeField } from "./header.js";
import type { Layout } from "./layout.js";
import type { Numbers } from "./numbers.js";
import type { Sheet } from "./sheet.js";

type TimeColumn = Column & { role: "field" };
/** `unit` is the seconds that a bare 1 stands for. */
type Parse = (text: string, unit: number) => number;
type Read = (cells: readonly string[], row: number, parse: Parse) => number | undefined;

const ORDERS = new Map<string, DateOrder>([
  ["dayfirst", "day first"],
  ["monthfirst", "month first"],
]);

/** Reads the dates in these columns, any of which may show the order of day and month in the others. */
export function timelineOf(sheet: Sheet, numbers: Numbers, indices: readonly number[], order?: DateOrder): Timeline {
  const forEachMoment = (visit: (text: string) => void): void =>
    sheet.forEachRow((cells) => {
      for (const index of indices) visit(cells[index] ?? "");
    });
  return new Timeline({ numberOf: numbers.read, forEachMoment, order });
}

function readerOf(sheet: Sheet, column: TimeColumn | undefined, placeholders: Placeholders): Read {
  if (!column) return () => undefined;
  const { index, unit: written } = column;
  const unit = /^(utc)?$/i.test(written) || ORDERS.has(fold(written)) ? 1 : secondsIn(written);
  return (cells, row, parse) => {
    const cell = cells[index];
    if (!cell || placeholders.skips(cell, row, index)) return undefined;
    return sheet.read(cells, row, index, (text) => {
      if (unit === undefined) throw expected("the column's unit to be ms, s, min, h or d", written);
      return parse(text, unit);
    });
  };
}

/** A task arrives when it was submitted, or else when it started. Its end counts from its start, if there is one. */
export function timesReader(
  sheet: Sheet,
  columns: readonly Column[],
  numbers: Numbers,
  placeholders: Placeholders,
): Layout["timesOf"] {
  const find = (field: TimeField): TimeColumn | undefined =>
    columns.find((column): column is TimeColumn => column.role === "field" && column.name === field);
  const moments = (["arrival", "start", "end"] as const).flatMap((field) => find(field) ?? []);
  const order = moments.map(({ unit }) => ORDERS.get(fold(unit))).find(Boolean);
  const timeline = timelineOf(
    sheet,
    numbers,
    moments.map(({ index }) => index),
    order,
  );
  const fields = ["arrival", "start", "duration", "end", "estimate"] as const;
  const [arrivals, starts, durations, ends, estimates] = fields.map((field) =>
    readerOf(sheet, find(field), placeholders),
  ) as [Read, Read, Read, Read, Read];
  const moment: Parse = (text, unit) => timeline.moment(text, unit);
  const span: Parse = (text, unit) => timeline.span(text, unit);
  const hasStarts = find("start") !== undefined;

  return (cells, row) => {
    const start = starts(cells, row, moment);
    const arrival = arrivals(cells, row, moment) ?? start;
    const duration = durations(cells, row, span);
    const untilEnd = ends(cells, row, (text, unit) => {
      const end = moment(text, unit);
      // It was cancelled while it waited.
      if (hasStarts && start === undefined && arrival !== undefined) return 0;
      if (start !== undefined && end < start) throw inputError(`it ends ${start - end} seconds before it starts`);
      return durationUntil(end, start ?? arrival, duration);
    });
    return { arrival, duration: untilEnd ?? duration, estimate: estimates(cells, row, span) };
  };
}
