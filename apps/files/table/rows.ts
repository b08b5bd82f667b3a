// A table's rows as entries, without the totals that people add below them.

import { TaskfitError } from "taskfit";
import { plural } from "../../support/format.js";
import { show } from "../../support/text.js";
import type { Collector, Remark } from "../collector.js";
import { inputError, inside } from "../errors.js";
import { looksLikeSerialDates } from "../times.js";
import type { Layout, Shape, Times } from "./layout.js";
import type { Numbers } from "./numbers.js";
import { sharedByColumns } from "./sharing.js";
import type { Sheet } from "./sheet.js";

const ROWS_PER_PROGRESS_UPDATE = 16_384;
const NO_TIMES: Times = {};
const TOTAL = /^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt)( [\p{L} ]+| ?\(.*\))? ?:?$/iu;
const REPEATS: Remark = (count) => `left out ${plural(count, "row")} whose type is listed already`;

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

/** A price list may give a type again for each zone. That is one type, unless the rows disagree. */
function repeatedTypeTest(collector: Collector): (id: string, spec: Shape["spec"], row: number) => boolean {
  const firsts = new Map<string, { spec: Shape["spec"]; row: number }>();
  return (id, spec, row) => {
    const first = firsts.get(id);
    if (!first) firsts.set(id, { spec, row });
    else if (JSON.stringify(first.spec) === JSON.stringify(spec)) collector.tally(REPEATS, id);
    else {
      const problem = `the id ${show(id)} is already used by row ${first.row}, with other values`;
      throw new TaskfitError("duplicate-id", `row ${row}: ${problem}. Keep the rows of one region`);
    }
    return first !== undefined;
  };
}

export function readRows(sheet: Sheet, numbers: Numbers, layout: Layout, collector: Collector): void {
  const { kind, options, notes } = collector;
  const shapeOf = sharedByColumns(layout.shapeColumns, layout.shapeOf);
  const isRepeatedType = kind === "types" ? repeatedTypeTest(collector) : undefined;
  let lastRow: { cells: readonly string[]; row: number } | undefined;

  sheet.forEachRow((cells, row, share) => {
    const id = layout.idColumn < 0 ? String(row) : (cells[layout.idColumn] ?? "");
    if (id === "") throw inputError(`${sheet.placeOf(row, layout.idColumn)}: expected an id, but the cell is empty`);
    if (TOTAL.test(id) && inside(`row ${row}`, () => sumsRowsAbove(sheet, numbers, cells, row))) {
      notes.push(`left out row ${row}, ${show(id)}, which sums the rows above it`);
      return;
    }
    const { spec, count } = shapeOf(cells, row);
    if (isRepeatedType?.(id, spec, row)) return;
    const { arrival, duration, estimate } = options.times ? layout.timesOf(cells, row) : NO_TIMES;
    collector.add({ id, spec, count, arrival, duration, estimate }, row);
    if (row % ROWS_PER_PROGRESS_UPDATE === 0) options.onProgress?.(share);
    lastRow = { cells, row };
  });

  if (looksLikeSerialDates(collector.arrivals))
    notes.push(`read the arrivals as seconds. If they are a spreadsheet's dates, head the column "arrival (days)"`);
  const lastId = lastRow?.cells[layout.idColumn] ?? "";
  if (TOTAL.test(lastId)) notes.push(`kept ${show(lastId)} among the ${kind}, as it does not sum the rows above it`);
  // It may be a footer, such as "Exported on Monday".
  const hasBoth = layout.idColumn >= 0 && layout.shapeColumns.length > 0;
  if (lastRow && hasBoth && lastRow.cells.filter((cell) => cell !== "").length === 1)
    notes.push(`row ${lastRow.row} has only an id, ${show(lastRow.cells[layout.idColumn])}, so it has no resources`);
}
