// Slurm's node ranges: "login,rack[0-1]n[01-04,08]".

import { TaskfitError } from "taskfit";
import { describeExcess } from "../../support/errors.js";
import { MAX_BATCH } from "../../support/limits.js";
import { expected } from "../errors.js";

/** Numbers keep the width of the first, as in "08-11". */
interface Range {
  first: number;
  last: number;
  width: number;
}

/** The parts of one expression, in order: plain text, or the ranges in one pair of brackets. */
type Pattern = (string | Range[])[];

const EXPRESSION = /(?:[^,[\]\s]|\[[^[\]]*\])+/g;
const RANGE = /^(\d{1,15})(?:-(\d{1,15}))?$/;

function countOf(pattern: Pattern): number {
  const sizeOf = (ranges: Range[]): number => ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
  return pattern.reduce<number>((count, part) => count * (typeof part === "string" ? 1 : sizeOf(part)), 1);
}

function textsOf(part: Pattern[number]): string[] {
  if (typeof part === "string") return [part];
  return part.flatMap(({ first, last, width }) =>
    Array.from({ length: last - first + 1 }, (_, offset) => String(first + offset).padStart(width, "0")),
  );
}

export class Hostlist {
  /** Known before any name is made. */
  readonly count: number;
  readonly #patterns: Pattern[];

  constructor(text: string) {
    const refuse = (): never => {
      throw expected('node names such as "n1" or "n[01-08,12]"', text);
    };
    const rangeOf = (written: string): Range => {
      const [, first = "", last = first] = RANGE.exec(written.trim()) ?? refuse();
      return Number(first) <= Number(last)
        ? { first: Number(first), last: Number(last), width: first.length }
        : refuse();
    };
    if (text.includes("=") || /[^,\s]/.test(text.replace(EXPRESSION, ""))) refuse();
    this.#patterns = (text.match(EXPRESSION) ?? []).map((expression) =>
      expression.split(/\[|\]/).map((part, index) => (index % 2 === 0 ? part : part.split(",").map(rangeOf))),
    );
    this.count = this.#patterns.reduce((sum, pattern) => sum + countOf(pattern), 0);
    if (this.count > MAX_BATCH) throw new TaskfitError("limit", describeExcess(this.count, MAX_BATCH, "nodes"));
  }

  names(): string[] {
    const extend = (starts: string[], part: Pattern[number]): string[] => {
      const texts = textsOf(part);
      return starts.flatMap((start) => texts.map((text) => start + text));
    };
    return this.#patterns.flatMap((pattern) => pattern.reduce(extend, [""]));
  }
}
