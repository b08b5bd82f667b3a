import Papa from "papaparse";
import { printable } from "./files/mistakes.js";

const ROWS_AT_A_TIME = 4096;
/** What a spreadsheet would take for the start of a formula. The writer puts an apostrophe before it. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** A table as CSV, in pieces. `isForTerminal` also escapes control characters, which a file keeps. */
export function* csvOf(rows: Iterable<string[]>, isForTerminal: boolean): Generator<string> {
  let batch: string[][] = [];
  const flush = (): string => `${Papa.unparse(batch, { newline: "\n", escapeFormulae: FORMULA })}\n`;
  for (const row of rows) {
    if (batch.length === ROWS_AT_A_TIME) {
      yield flush();
      batch = [];
    }
    batch.push(isForTerminal ? row.map(printable) : row);
  }
  yield flush();
}
