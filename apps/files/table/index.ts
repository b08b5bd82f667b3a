// Tables: plain ones, and those of the openb trace.

import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { inputError, inside } from "../errors.js";
import { fold } from "../names.js";
import { looksLikeSerialDates } from "../times.js";
import type { Kind } from "../types.js";
import { idColumnOf } from "./header.js";
import type { Layout, Shape, Times } from "./layout.js";
import { Numbers } from "./numbers.js";
import { isOpenb, openbLayout } from "./openb.js";
import { plainLayout } from "./plain.js";
import { Sheet } from "./sheet.js";

/** The most shapes to cache. A table with more different rows than this gains little from the cache. */
const MAX_SHARED = 65_536;
const ROWS_PER_PROGRESS_UPDATE = 16_384;
const NO_TIMES: Times = {};
const TOTAL = /^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt)( [\p{L} ]+| ?\(.*\))? ?:?$/iu;
/** Titles in which "#" may mean "number of", and not "skip this column". */
const NUMBER_OF = /^# ?(of |(v?cpu|gpu|core|node|worker|task|job|replica)s$)/i;

/** How likely a row is to be the header, or 0. "id" ranks above "name", which a title above the table may also have. */
function rankAsHeader(cells: readonly string[], kind: Kind): number {
  if (cells.some((cell) => /^[\d.,]+$/.test(cell))) return 0;
  if (isOpenb(cells) || cells.some((cell) => fold(cell) === "id")) return 1000;
  return idColumnOf(cells, kind) >= 0 ? cells.filter((cell) => cell !== "").length : 0;
}

function findSheet(text: string, kind: Kind): Sheet {
  const sheet = Sheet.find(text, (cells) => rankAsHeader(cells, kind));
  if (sheet) return sheet;
  const start = show(/\S.*/.exec(text)?.[0]);
  throw inputError(`expected JSON, YAML, or a table whose header has a column "id". The file starts with ${start}`);
}

function checkNoRepeats(header: readonly string[]): void {
  const titles = header.map(fold);
  const repeated = header.find(
    (_, column) => /^[^#]/.test(titles[column] ?? "") && titles.indexOf(titles[column] ?? "") < column,
  );
  if (repeated !== undefined) throw inputError(`there are two columns named ${show(repeated)}`);
}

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

/** Reads a shape once for all the rows that have it, and they share its objects. */
function sharingShapes({ shapeColumns, shapeOf }: Layout): Layout["shapeOf"] {
  const shapes = new Map<string, Shape>();
  let hits = 0;
  return (cells, row) => {
    if (shapes.size === MAX_SHARED && hits < MAX_SHARED) return shapeOf(cells, row);
    let key = "";
    for (const column of shapeColumns) key += `${cells[column]}\0`;
    const known = shapes.get(key);
    if (known) hits++;
    const shape = known ?? shapeOf(cells, row);
    if (!known && shapes.size < MAX_SHARED) shapes.set(key, shape);
    return shape;
  };
}

export function readTable(text: string, collector: Collector): void {
  const { kind, options, notes } = collector;
  const sheet = findSheet(text, kind);
  const numbers = new Numbers(sheet);
  collector.format = isOpenb(sheet.header) ? "openb" : "table";
  collector.describe = (row) => `row ${row}`;
  const layout = inside(`row ${sheet.headerRow}`, () => {
    checkNoRepeats(sheet.header);
    return (collector.format === "openb" ? openbLayout : plainLayout)(sheet, numbers, kind);
  });
  for (const title of sheet.header.filter((each) => NUMBER_OF.test(each)))
    notes.push(`skipped the column ${show(title)}, because its title starts with #`);
  const shapeOf = sharingShapes(layout);
  let lastRow: { cells: readonly string[]; row: number } | undefined;

  sheet.forEachRow((cells, row, share) => {
    const id = cells[layout.idColumn] ?? "";
    if (id === "") throw inputError(`${sheet.placeOf(row, layout.idColumn)}: expected an id, but the cell is empty`);
    if (TOTAL.test(id) && inside(`row ${row}`, () => sumsRowsAbove(sheet, numbers, cells, row))) {
      notes.push(`left out row ${row}, ${show(id)}, which sums the rows above it`);
      return;
    }
    const { spec, count } = shapeOf(cells, row);
    const { arrival, duration } = options.times ? layout.timesOf(cells, row) : NO_TIMES;
    collector.add({ id, spec, count, arrival, duration }, row);
    if (row % ROWS_PER_PROGRESS_UPDATE === 0) options.onProgress?.(share);
    lastRow = { cells, row };
  });

  if (looksLikeSerialDates(collector.arrivals))
    notes.push(`read the arrivals as seconds. If they are a spreadsheet's dates, head the column "arrival (days)"`);
  const lastId = collector.ids.at(-1) ?? "";
  if (TOTAL.test(lastId)) notes.push(`kept ${show(lastId)} among the ${kind}, as it does not sum the rows above it`);
  // It may be a footer, such as "Exported on Monday".
  if (lastRow && layout.shapeColumns.length > 0 && lastRow.cells.filter((cell) => cell !== "").length === 1)
    notes.push(`row ${lastRow.row} has only an id, ${show(lastRow.cells[layout.idColumn])}, so it has no resources`);
}
