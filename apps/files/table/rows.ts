// A table's rows as entries, without the totals that people add below them.

import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { inputError, inside } from "../errors.js";
import { looksLikeSerialDates } from "../times.js";
import type { Layout, RowReader, Times } from "./layout.js";
import type { Numbers } from "./numbers.js";
import type { Sheet } from "./sheet.js";

/** The most branches to cache. A table with more different rows than this gains little from the cache. */
const MAX_SHARED = 65_536;
const ROWS_PER_PROGRESS_UPDATE = 16_384;
const NO_TIMES: Times = {};
const TOTAL = /^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt)( [\p{L} ]+| ?\(.*\))? ?:?$/iu;

/** Whether one of the row's numbers is the sum of those above it. A task may well be named "total". */
function sumsRowsAbove(sheet: Sheet, numbers: Numbers, cells: readonly string[], row: number): boolean {
  const numberIn = (cell = ""): number =>
    cell.includes(":") ? 0 : (numbers.read(cell.replace(/\s*[a-z]+$/i, "")) ?? 0);
  const sums = numbers.columns.map(() => 0);
  let rows = 0;
  sheet.forEachRow((above, number) => {
    if (number >= row) return;
    rows++;
    for (const [index, column] of numbers.columns.entries()) (sums[index] as number) += numberIn(above[column]);
  });
  const isSum = (sum: number, index: number): boolean =>
    Math.abs(numberIn(cells[numbers.columns[index] as number]) - sum) < sum * 1e-6;
  return rows > 1 && sums.some(isSum);
}

/** A level for each column. Joining a row's cells into one key would cost more than reading them. */
interface Branch<T> {
  next?: Map<string, Branch<T>>;
  value?: T;
}

/** Reads a value once for all the rows that agree in these columns, and they share its objects. */
export function sharedByColumns<T>(columns: readonly number[], read: RowReader<T>): RowReader<T> {
  const root: Branch<T> = {};
  let size = 0;
  let hits = 0;
  return (cells, row) => {
    if (size >= MAX_SHARED && hits < MAX_SHARED) return read(cells, row);
    let branch = root;
    for (const column of columns) {
      const cell = cells[column] ?? "";
      let next = branch.next?.get(cell);
      if (!next && size >= MAX_SHARED) return read(cells, row);
      if (!next) {
        next = {};
        branch.next = (branch.next ?? new Map()).set(cell, next);
        size++;
      }
      branch = next;
    }
    if (branch.value) hits++;
    branch.value ??= read(cells, row);
    return branch.value;
  };
}

export function readRows(sheet: Sheet, numbers: Numbers, layout: Layout, collector: Collector): void {
  const { kind, options, notes } = collector;
  const shapeOf = sharedByColumns(layout.shapeColumns, layout.shapeOf);
  let lastRow: { cells: readonly string[]; row: number } | undefined;

  sheet.forEachRow((cells, row, share) => {
    const id = layout.idColumn < 0 ? String(row) : (cells[layout.idColumn] ?? "");
    if (id === "") throw inputError(`${sheet.placeOf(row, layout.idColumn)}: expected an id, but the cell is empty`);
    if (TOTAL.test(id) && inside(`row ${row}`, () => sumsRowsAbove(sheet, numbers, cells, row))) {
      notes.push(`left out row ${row}, ${show(id)}, which sums the rows above it`);
      return;
    }
    const { spec, count } = shapeOf(cells, row);
    const { arrival, duration, estimate } = options.times ? layout.timesOf(cells, row) : NO_TIMES;
    collector.add({ id, spec, count, arrival, duration, estimate }, row);
    if (row % ROWS_PER_PROGRESS_UPDATE === 0) options.onProgress?.(share);
    lastRow = { cells, row };
  });

  if (looksLikeSerialDates(collector.arrivals))
    notes.push(`read the arrivals as seconds. If they are a spreadsheet's dates, head the column "arrival (days)"`);
  const lastId = collector.ids.at(-1) ?? "";
  if (TOTAL.test(lastId)) notes.push(`kept ${show(lastId)} among the ${kind}, as it does not sum the rows above it`);
  // It may be a footer, such as "Exported on Monday".
  const hasBoth = layout.idColumn >= 0 && layout.shapeColumns.length > 0;
  if (lastRow && hasBoth && lastRow.cells.filter((cell) => cell !== "").length === 1)
    notes.push(`row ${lastRow.row} has only an id, ${show(lastRow.cells[layout.idColumn])}, so it has no resources`);
}
