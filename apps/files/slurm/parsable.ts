// `sacct --parsable2` quotes nothing, though a job's name may have a quote or a bar, and a constraint may be "a|b".

import { inputError } from "../errors.js";
import { fold } from "../fold.js";
import type { Grid } from "../table/grid.js";
import { Sheet } from "../table/sheet.js";

const FREE_TEXT = /^(jobname|constraints|(admin|system)?comment|submitline|extra)$/;
const IN_QUOTES = /^"(.*)"$/;

/** A row's extra bars are inside its free text, if it has only one such column. */
function rejoined(cells: string[], row: number, header: readonly string[], texts: readonly number[]): string[] {
  const extra = cells.length - header.length;
  const [column] = texts;
  if (extra <= 0 || column === undefined) return cells;
  if (texts.length > 1) throw inputError(`row ${row}: a value has "|" in it. Export it with sacct -P --delimiter=';'`);
  return cells.toSpliced(column, extra + 1, cells.slice(column, column + extra + 1).join("|"));
}

/** A table with any other separator is returned as it is. */
export function asParsable(sheet: Sheet): Sheet {
  const { grid, header, headerRow } = sheet;
  const { forEachLiteralBelow } = grid;
  if (grid.separator !== "|" || !forEachLiteralBelow) return sheet;
  const texts = header.flatMap((title, column) => (FREE_TEXT.test(fold(title)) ? column : []));
  const unquoted = (cell: string): string => (cell.startsWith('"') ? cell.replace(IN_QUOTES, "$1") : cell);
  const forEachBelow: Grid["forEachBelow"] = (above, visit) =>
    forEachLiteralBelow(above, (cells, row, share) =>
      visit(rejoined(cells, row, header, texts).map(unquoted), row, share),
    );
  return new Sheet({ ...grid, forEachBelow }, header, headerRow);
}
