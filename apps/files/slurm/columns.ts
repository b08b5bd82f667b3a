// The columns of what sacct and sinfo print.

import { show } from "../../support/text.js";
import type { DateOrder } from "../dates.js";
import { inputError } from "../errors.js";
import { fold } from "../fold.js";
import type { Sheet } from "../table/sheet.js";
import { isNothing } from "./values.js";

/** Reads a row's cell under the first of some titles that has a value there. */
export type CellReader<T> = (cells: readonly string[], row: number) => T | undefined;

const ORDER = /\((day first|month first)\)$/i;

export class SlurmColumns {
  /** As a title gives it, for dates that a spreadsheet has rewritten. */
  readonly dateOrder: DateOrder | undefined;
  readonly #titles: string[];

  /** `advice` says how to export the table so that no value ends in "+". */
  constructor(
    readonly sheet: Sheet,
    readonly advice: string,
  ) {
    this.#titles = sheet.header.map((title) => fold(title.replace(ORDER, "")));
    this.dateOrder = sheet.header.map((title) => ORDER.exec(title)?.[1]?.toLowerCase() as DateOrder).find(Boolean);
  }

  indicesOf(titles: readonly string[]): number[] {
    return titles.map((title) => this.#titles.indexOf(fold(title))).filter((index) => index >= 0);
  }

  has(...titles: string[]): boolean {
    return this.indicesOf(titles).length > 0;
  }

  /** For names, which are of use even when cut short. */
  text(...titles: string[]): CellReader<string> {
    const indices = this.indicesOf(titles);
    return (cells) => indices.map((index) => cells[index] ?? "").find((text) => !isNothing(text));
  }

  reader<T>(titles: readonly string[], parse: (text: string) => T | undefined): CellReader<T> {
    const indices = this.indicesOf(titles);
    const parseWhole = (text: string): T | undefined => {
      if (text.endsWith("+")) throw inputError(`${show(text)} is not the whole value. ${this.advice}`);
      return isNothing(text) ? undefined : parse(text);
    };
    return (cells, row) => {
      for (const index of indices) {
        const value = this.sheet.read(cells, row, index, parseWhole);
        if (value !== undefined) return value;
      }
      return undefined;
    };
  }
}
