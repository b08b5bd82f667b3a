// A table: its header, and the rows below.

import { show } from "../../support/text.js";
import { at, inputError } from "../errors.js";
import type { Grid } from "./grid.js";

export interface Row {
  cells: readonly string[];
  number: number;
}

/** What Markdown has under a header. */
const RULE = /^:?-+:?$/;
/** What openstack, mysql and psql draw between rows. */
const BORDER = /^[-=+]*[-=]\+[-=+]*$/;

function isEmpty(cells: readonly string[]): boolean {
  for (const cell of cells) {
    if (cell.length > 0) return false;
  }
  return true;
}

export class Sheet {
  constructor(
    readonly grid: Grid,
    readonly header: readonly string[],
    readonly headerRow: number,
  ) {}

  /** Takes the row that `rank` likes best as a header, from the grid that makes it widest. A rank of 0 is no header. */
  static find(grids: readonly Grid[], rank: (cells: readonly string[]) => number): Sheet | undefined {
    let best: Sheet | undefined;
    let bestRank = 0;
    for (const grid of grids) {
      for (const [cells, number] of grid.top) {
        const rowRank = rank(cells);
        const isWider = best?.grid !== grid && cells.length > (best?.header.length ?? 0);
        if (rowRank === 0 || rowRank < bestRank || (rowRank === bestRank && !isWider)) continue;
        best = new Sheet(grid, cells, number);
        bestRank = rowRank;
      }
    }
    return best;
  }

  /** Visits the rows below the header that have anything in them, or the first `limit` of those. */
  forEachRow(visit: (cells: string[], number: number, share: number) => void, limit = Infinity): void {
    let width: number | undefined;
    let visited = 0;
    this.grid.forEachBelow(this.headerRow, (cells, number, share) => {
      if (isEmpty(cells) || (width === undefined && this.#isRule(cells))) return false;
      if (cells.length === 1 && BORDER.test(cells[0] as string) && this.header.length > 1) return false;
      width ??= cells.length;
      if (cells.length !== this.header.length) this.#checkWidth(cells, width, number);
      visit(cells, number, share);
      return ++visited >= limit;
    });
  }

  firstRows(limit: number): Row[] {
    const rows: Row[] = [];
    this.forEachRow((cells, number) => rows.push({ cells, number }), limit);
    return rows;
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
    return `row ${row}, column ${this.titleOf(column)}`;
  }

  /** For messages. A column with no title goes by its number. */
  titleOf(column: number): string {
    return this.header[column] ? show(this.header[column]) : String(column + 1);
  }

  #isRule(cells: readonly string[]): boolean {
    return cells.every((cell) => cell === "" || RULE.test(cell)) && cells.some((cell) => cell.length > 1);
  }

  /** A wrong number of cells would put values in the wrong columns. A separator that ends every row is harmless. */
  #checkWidth(cells: readonly string[], firstWidth: number, number: number): void {
    const { header } = this;
    const { separator } = this.grid;
    const named = header.findLastIndex((title) => title !== "") + 1;
    if (cells.length === firstWidth && cells.length >= named && isEmpty(cells.slice(named))) return;
    const count = `${cells.length} ${cells.length === 1 ? "cell" : "cells"} where the header has ${header.length}`;
    const needsQuotes = separator !== "" && cells.length > header.length;
    const advice = needsQuotes ? `. Put quotes around a value that has ${show(separator)} in it` : "";
    throw inputError(`row ${number}: ${count}: ${show(cells.join(separator || " "))}${advice}`);
  }
}
