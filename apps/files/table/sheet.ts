// A table's text as rows of cells: its separator, its header, and the rows below.

import Papa from "papaparse";
import { show } from "../../support/text.js";
import { at, inputError } from "../errors.js";

const SEPARATORS = [",", ";", "\t", "|"];
/** What Markdown has under a header. */
const RULE = /^:?-{3,}:?$/;
/** How far down the header may be, in rows and in characters. */
export const MAX_TITLE_ROWS = 50;
const MAX_TITLE_LENGTH = 1_000_000;
/** Small chunks keep garbage collection cheap. But the parser recurses once for each, so their number is capped. */
const MIN_CHUNK_LENGTH = 65_536;
const MAX_CHUNKS = 400;

/** `number` is the row's in a spreadsheet, and `share` how much of the text has been read. */
type Visit = (cells: string[], number: number, share: number) => void;

/** A cell that has spaces before its quotes reaches us with the quotes on. */
function tidy(cell: string): string {
  const text = cell.trim();
  if (text === cell || !/^\s+"(?:[^"]|"")*"\s*$/.test(cell)) return text;
  return text.slice(1, -1).replaceAll('""', '"').trim();
}

export class Sheet {
  private constructor(
    readonly text: string,
    readonly separator: string,
    readonly header: readonly string[],
    readonly headerRow: number,
  ) {}

  /** Tries each separator, and takes the one that gives the widest row that `rank` accepts as a header. */
  static find(text: string, rank: (cells: readonly string[]) => number): Sheet | undefined {
    let best: Sheet | undefined;
    let bestRank = 0;
    for (const delimiter of SEPARATORS) {
      const top = text.slice(0, MAX_TITLE_LENGTH);
      const { data } = Papa.parse<string[]>(top, { delimiter, newline: "\n", preview: MAX_TITLE_ROWS + 1 });
      for (const [index, row] of data.entries()) {
        const cells = row.map(tidy);
        const rowRank = rank(cells);
        const isWider = best?.separator !== delimiter && cells.length > (best?.header.length ?? 0);
        if (rowRank === 0 || rowRank < bestRank || (rowRank === bestRank && !isWider)) continue;
        best = new Sheet(text, delimiter, cells, index + 1);
        bestRank = rowRank;
      }
    }
    return best;
  }

  /** Visits the rows below the header that have anything in them. */
  forEachRow(visit: Visit): void {
    let number = 0;
    let width: number | undefined;
    const chunk = ({ data, errors, meta }: Papa.ParseResult<string[]>): void => {
      for (const [index, row] of data.entries()) {
        if (++number <= this.headerRow) continue;
        if (errors.some((error) => error.row === index))
          throw inputError(`row ${number}: a quote is not closed, or has more text after it`);
        const cells = row.map(tidy);
        if (cells.every((cell) => cell === "" || (number === this.headerRow + 1 && RULE.test(cell)))) continue;
        width ??= cells.length;
        this.#checkWidth(cells, width, number);
        visit(cells, number, meta.cursor / this.text.length);
      }
      // Otherwise the parser's stack would hold every row until the last.
      data.length = 0;
    };
    const chunkSize = Math.max(MIN_CHUNK_LENGTH, Math.ceil(this.text.length / MAX_CHUNKS));
    // The parser takes text in chunks too, though its types offer that for files alone.
    const config = { delimiter: this.separator, newline: "\n" as const, chunkSize, chunk };
    Papa.parse<string[]>(this.text, config);
  }

  /** Reads one cell. A mistake in it gets its row and column. */
  read<T>(cells: readonly string[], row: number, column: number, parse: (text: string) => T): T {
    try {
      return parse(cells[column] ?? "");
    } catch (error) {
      throw at(this.placeOf(row, column), error);
    }
  }

  placeOf(row: number, column: number): string {
    return `row ${row}, column ${this.header[column] ? show(this.header[column]) : column + 1}`;
  }

  /** A wrong number of cells would put values in the wrong columns. A separator that ends every row is harmless. */
  #checkWidth(cells: readonly string[], firstWidth: number, number: number): void {
    const { header } = this;
    if (cells.length === header.length) return;
    const named = header.findLastIndex((title) => title !== "") + 1;
    if (cells.length === firstWidth && cells.length >= named && cells.slice(named).every((cell) => !cell)) return;
    const count = `${cells.length} ${cells.length === 1 ? "cell" : "cells"} where the header has ${header.length}`;
    const advice =
      cells.length > header.length ? `. Put quotes around a value that has ${show(this.separator)} in it` : "";
    throw inputError(`row ${number}: ${count}: ${show(cells.join(this.separator))}${advice}`);
  }
}
