import Papa from "papaparse";
import { printable } from "../support/text.js";

/** What a spreadsheet would take for the start of a formula. The writer puts an apostrophe before it. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
/** Most cells need neither quotes nor escapes, and the writer is slow to find that out. */
const PLAIN = /^(\w[\w.:/-]*( \w+)*)?$/;
/** Escaped cells are cached, since a million rows may share a few reasons. */
const MAX_CACHED_CELLS = 4096;

/** Writes one cell of CSV. `isForTerminal` also escapes control characters, which a file keeps. */
export function cellWriter(isForTerminal: boolean): (cell: string) => string {
  const written = new Map<string, string>();
  return (cell) => {
    const known = PLAIN.test(cell) ? cell : written.get(cell);
    if (known !== undefined) return known;
    const text = Papa.unparse([[isForTerminal ? printable(cell) : cell]], { escapeFormulae: FORMULA });
    if (written.size === MAX_CACHED_CELLS) written.clear();
    written.set(cell, text);
    return text;
  };
}
