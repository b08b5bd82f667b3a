// What a table's first rows show about each of its columns.

import { isAmountLike, isPlaceholder, UNLIMITED } from "./cells.js";
import { type Column, holdsAmounts, holdsNumbers } from "./header.js";
import type { Row, Sheet } from "./sheet.js";

export interface Cell {
  row: number;
  text: string;
}

/** Such as "10 gigs": most likely an amount with a mistake in it. */
const NUMBER_AND_WORD = /^-?[\d.,]+\s*\S*$/;

export class Sample {
  readonly #rows: Row[];

  constructor(
    readonly sheet: Sheet,
    rows: number,
  ) {
    this.#rows = sheet.firstRows(rows);
  }

  /** Those that say something. */
  cellsOf(index: number): Cell[] {
    const cells = this.#rows.map(({ cells, number }) => ({ row: number, text: cells[index] ?? "" }));
    return cells.filter(({ text }) => text !== "" && !isPlaceholder(text));
  }

  /** The cells that cannot be what the column's heading says. */
  misfitsOf(column: Column): Cell[] {
    if (!holdsNumbers(column)) return [];
    const fits = holdsAmounts(column)
      ? isAmountLike
      : (text: string): boolean => /\d/.test(text) || UNLIMITED.test(text);
    return this.cellsOf(column.index).filter(({ text }) => !fits(text));
  }

  isMostlyMisfits(column: Column): boolean {
    const misfits = this.misfitsOf(column).length;
    return misfits > 0 && 2 * misfits > this.cellsOf(column.index).length;
  }

  isProse(column: Column): boolean {
    return this.isMostlyMisfits(column) && this.misfitsOf(column).some(({ text }) => !NUMBER_AND_WORD.test(text));
  }

  /** Whether every row has a value of its own there. */
  isDistinct(index: number): boolean {
    return new Set(this.cellsOf(index).map(({ text }) => text)).size === this.#rows.length;
  }
}
