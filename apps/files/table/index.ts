// Tables: plain ones, Slurm's, and those of the openb trace.

import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { inputError, inside } from "../errors.js";
import { fold } from "../fold.js";
import { asParsable } from "../slurm/parsable.js";
import { isOwnTable, isSacct, readSacct } from "../slurm/sacct.js";
import { isSinfo, readSinfo } from "../slurm/sinfo.js";
import type { Kind } from "../types.js";
import { type Choice, chosenColumns, countChosen, flagFor, parseChoices } from "./chosen.js";
import type { Grid } from "./grid.js";
import { idColumnsOf } from "./header.js";
import { Numbers } from "./numbers.js";
import { isOpenb, openbLayout } from "./openb.js";
import { plainLayout } from "./plain.js";
import { readRows } from "./rows.js";
import { Sheet } from "./sheet.js";
import { surveyColumns } from "./survey.js";

type Rank = (cells: readonly string[]) => number;

/** Titles in which "#" may mean "number of", and not "skip this column". */
const NUMBER_OF = /^# ?(of |(v?cpu|gpu|core|node|worker|task|job|replica)s$)/i;
const CERTAIN = 1000;

function countTitles(cells: readonly string[]): number {
  return cells.some((cell) => /^[\d.,]+$/.test(cell)) ? 0 : cells.filter((cell) => cell !== "").length;
}

/** "id" ranks above "name", which a title above the table may also have. */
function rankByIds(cells: readonly string[], kind: Kind): number {
  if (countTitles(cells) === 0) return 0;
  if (isOpenb(cells) || isSacct(cells) || isSinfo(cells) || cells.some((cell) => fold(cell) === "id")) return CERTAIN;
  return idColumnsOf(cells, kind).length > 0 ? countTitles(cells) : 0;
}

/** With no title to go by, the header is the widest row of words. */
function rankByWidth(cells: readonly string[]): number {
  const titles = countTitles(cells);
  return titles > 1 ? titles : 0;
}

/** `layouts` are groups of grids. A later group is tried only if no grid of an earlier one has a header. */
function findSheet(layouts: readonly Grid[][], choices: readonly Choice[], kind: Kind): Sheet | undefined {
  const ranks: Rank[] = [(cells) => countChosen(cells, choices), (cells) => rankByIds(cells, kind), rankByWidth];
  for (const rank of ranks) {
    for (const grids of layouts) {
      const sheet = Sheet.find(grids, rank);
      if (sheet && (rank !== rankByWidth || isTabular(sheet))) return sheet;
    }
  }
  return undefined;
}

/** Prose has commas and spaces too. A table has a row with a number below its header, and as many cells. */
function isTabular({ grid, header, headerRow }: Sheet): boolean {
  const below = grid.top.filter(([, number]) => number > headerRow);
  if (grid.separator === "") return below.some(([cells]) => cells.some((cell) => /^\d/.test(cell)));
  return below.some(([cells]) => cells.length === header.length && cells.some((cell) => /\d/.test(cell)));
}

export function hasTable(grid: Grid, kind: Kind): boolean {
  return findSheet([[grid]], [], kind) !== undefined;
}

function readChosen(sheet: Sheet, choices: readonly Choice[], collector: Collector): void {
  const { kind, notes } = collector;
  const columns = inside(flagFor(kind), () => chosenColumns(sheet.header, choices, kind));
  if (isSacct(sheet.header) || isSinfo(sheet.header))
    notes.push(`with ${flagFor(kind)} it is read as any table is, without Slurm's units and job steps`);
  if (!columns.some(({ role }) => role === "id")) notes.push("no column is the id, so each row goes by its number");
  const numbers = new Numbers(sheet);
  readRows(sheet, numbers, plainLayout(sheet, columns, numbers, collector), collector);
}

function readByHeader(sheet: Sheet, collector: Collector): void {
  const numbers = new Numbers(sheet);
  if (isOpenb(sheet.header)) {
    collector.format = "openb";
    const layout = inside(`row ${sheet.headerRow}`, () => openbLayout(sheet, numbers, collector.kind));
    readRows(sheet, numbers, layout, collector);
    return;
  }
  const columns = surveyColumns(sheet, collector);
  for (const title of sheet.header.filter((each) => NUMBER_OF.test(each)))
    collector.notes.push(`skipped the column ${show(title)}, because its title starts with #`);
  readRows(sheet, numbers, plainLayout(sheet, columns, numbers, collector), collector);
}

export function readTable(layouts: readonly Grid[][], collector: Collector): void {
  const { kind, options } = collector;
  const choices = options.columns === undefined ? [] : parseChoices(options.columns, kind);
  const sheet = findSheet(layouts, choices, kind);
  if (!sheet) {
    const [firstRow = []] = layouts[0]?.[0]?.top.find(([cells]) => cells.some(Boolean)) ?? [];
    const wanted = 'JSON, YAML, what Slurm prints, or a table whose header has a column "id"';
    throw inputError(`expected ${wanted}. The file starts with ${show(firstRow.join(","))}`);
  }
  collector.format = "table";
  collector.describe = (row) => `row ${row}`;
  const jobs = isSacct(sheet.header) && asParsable(sheet);
  if (choices.length > 0) readChosen(sheet, choices, collector);
  else if (jobs && !isOwnTable(jobs, collector)) readSacct(jobs, collector);
  else if (isSinfo(sheet.header)) readSinfo(sheet, collector);
  else readByHeader(sheet, collector);
}
