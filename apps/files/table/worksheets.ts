// Chooses one of a workbook's sheets, and reads it as a table.

import { show } from "../../support/text.js";
import { composeAccents } from "../accents.js";
import type { Collector } from "../collector.js";
import { inputError, inside, UnclearFileError } from "../errors.js";
import { fold } from "../fold.js";
import type { Kind } from "../types.js";
import { type Workbook, type Worksheet, worksheetGrid } from "./grid.js";
import { hasTable, readTable } from "./index.js";

function isShown({ rows, isHidden }: Worksheet): boolean {
  return rows.size > 0 && !isHidden;
}

function namesOf(sheets: readonly Worksheet[]): string {
  return sheets.map(({ name }) => show(name)).join(", ");
}

function sheetNamed({ sheets }: Workbook, wanted: string): Worksheet {
  const sheet = sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => fold(name) === fold(wanted));
  if (!sheet) throw inputError(`there is no sheet ${show(wanted)}. It has ${namesOf(sheets.filter(isShown))}`);
  if (sheet.rows.size === 0) throw inputError(`the sheet ${show(sheet.name)} is empty`);
  return sheet;
}

/** The only one that could be meant. A cover or a page of remarks could not. */
function obviousSheet({ sheets }: Workbook, kind: Kind): Worksheet {
  const shown = sheets.filter(isShown);
  if (shown.length === 0) throw inputError("the workbook is empty");
  const named = shown.filter(({ name }) => fold(name) === kind);
  const tables = shown.filter((sheet) => hasTable(worksheetGrid(sheet), kind));
  const [sheet] = [shown, named, tables].find((group) => group.length === 1) ?? [];
  if (sheet) return sheet;
  const offers = shown.map(({ name }) => ({ sheet: name }));
  throw new UnclearFileError(
    `it has several sheets: ${namesOf(shown)}. Choose the one of ${kind} with --sheet`,
    offers,
  );
}

export function readWorkbook(workbook: Workbook, collector: Collector): void {
  const { kind, options, notes } = collector;
  const sheet = options.sheet === undefined ? obviousSheet(workbook, kind) : sheetNamed(workbook, options.sheet);
  const hasOthers = workbook.sheets.some((other) => other !== sheet && other.rows.size > 0);
  const read = (): void => readTable([[worksheetGrid(sheet)]], collector);
  if (hasOthers) inside(`sheet ${show(sheet.name)}`, read);
  else read();
  if (hasOthers && options.sheet === undefined)
    notes.push(`read the sheet ${show(sheet.name)}. --sheet chooses another`);
  composeAccents(collector.specs, [...sheet.rows.values()].flat().join("\n"));
}
