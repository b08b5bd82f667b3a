// Numbers as spreadsheets write them, in any country.

import { show } from "../../support/text.js";
import { inputError } from "../errors.js";
import type { Sheet } from "./sheet.js";

type Mark = "." | ",";

const WHOLE = /^\d+$/;
const WITH_POINT = /^\d+\.\d+$/;
const EXPONENT = /e[+-]?\d+$/i;
const SPACED = /^[1-9]\d{0,2}([ '’]\d{3})+(?!\d)/;
/** Such as 1,500: one and a half in some countries, and fifteen hundred in others. */
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;
const TIME_OR_DATE = /:|^\d+\.\d\d?\.\d+$/;
const FORMS: Readonly<Record<Mark, RegExp>> = {
  ".": /^(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)$/,
  ",": /^(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)$/,
};

/** The decimal mark that these digits show beyond doubt, if they do. */
function markOf(digits: string): Mark | undefined {
  const withPoint = FORMS["."].test(digits);
  if (withPoint === FORMS[","].test(digits)) return undefined;
  return withPoint ? "." : ",";
}

/** Reads the numbers of one table. The rest of the table settles what one such as 1,500 means. */
export class Numbers {
  readonly #sheet: Sheet;
  /** The columns that hold numbers. */
  readonly columns: number[] = [];
  #marks: Set<Mark> | undefined;

  constructor(sheet: Sheet) {
    this.#sheet = sheet;
  }

  /** Whether 1.500 is one and a half for certain, as no cell could show otherwise. */
  get hasOnlyDecimalPoints(): boolean {
    return !this.#sheet.grid.mayHaveCommas;
  }

  /** A number of 0 or more, with a point and no grouping. Undefined for any other text. */
  normalise(text: string): string | undefined {
    if (WHOLE.test(text)) return text;
    if (WITH_POINT.test(text) && (!AMBIGUOUS.test(text) || this.#resolveMark(text, "") === ".")) return text;
    const written = text.normalize("NFKC").replace(/^\+/, "");
    const exponent = EXPONENT.exec(written)?.[0] ?? "";
    const digits = written.slice(0, written.length - exponent.length);
    const joined = digits.replace(SPACED, (groups) => groups.replace(/\D/g, ""));
    if (WHOLE.test(joined)) return joined + exponent;
    const mark = AMBIGUOUS.test(joined) ? this.#resolveMark(joined, exponent) : markOf(joined);
    if (mark === undefined) return undefined;
    return (mark === "." ? joined.replaceAll(",", "") : joined.replaceAll(".", "").replace(",", ".")) + exponent;
  }

  readonly read = (text: string): number | undefined => {
    const digits = this.normalise(text);
    return digits === undefined ? undefined : Number(digits);
  };

  #resolveMark(digits: string, exponent: string): Mark {
    const own: Mark = digits.includes(".") ? "." : ",";
    if (exponent || this.#sheet.grid.isTypedNumber?.(digits)) return own;
    this.#marks ??= this.#findMarks();
    if (this.#marks.size === 1) return this.#marks.has(".") ? "." : ",";
    // A point is the usual mark, but not where semicolons separate the cells.
    if (own === "." && this.#marks.size === 0 && this.#sheet.grid.separator !== ";") return own;
    const [grouped, decimal] = [digits.replace(own, ""), `${digits}0`];
    throw inputError(
      `${show(digits)} could have a decimal mark or a thousands mark. Write ${grouped}, or for a decimal ${decimal}`,
    );
  }

  #findMarks(): Set<Mark> {
    if (this.hasOnlyDecimalPoints) return new Set(["."]);
    const marks = new Set<Mark>();
    this.#sheet.forEachRow((cells) => {
      for (const column of this.columns) {
        // A date or a clock time has marks of its own.
        const cell = cells[column] ?? "";
        const digits = TIME_OR_DATE.test(cell) ? undefined : /\d*[.,][\d.,]*\d/.exec(cell)?.[0];
        const mark = digits && markOf(digits);
        if (mark) marks.add(mark);
      }
    });
    return marks;
  }
}
