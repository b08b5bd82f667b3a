// The user's own choice of a table's columns: "id=VM,CPU=CPUs,memory (MiB)=Memory".

import { show } from "../../support/text.js";
import { inputError } from "../errors.js";
import { fold } from "../fold.js";
import type { Kind } from "../types.js";
import { type Column, headingOf, isMisplaced, meaningOf } from "./header.js";

export interface Choice {
  /** A title that taskfit knows. */
  known: string;
  /** The table's own title, or a position such as "#3". */
  written: string;
}

const POSITION = /^#([1-9]\d*)$/;
/** A comma starts a new choice only if an equals sign follows, so that a table's title may have commas. */
const NEXT_CHOICE = /,(?=[^,=]*=)/;

export function flagFor(kind: Kind): string {
  return kind === "tasks" ? "--task-columns" : "--worker-columns";
}

export function parseChoices(text: string, kind: Kind): Choice[] {
  return text
    .replace(/,\s*$/, "")
    .split(NEXT_CHOICE)
    .map((choice) => {
      const [, known, written] = /^\s*([^=]*[^=\s])\s*=\s*(\S.*?)\s*$/s.exec(choice) ?? [];
      if (known && written) return { known, written };
      throw inputError(`${flagFor(kind)}: expected pairs such as "id=VM,CPU=CPUs", got ${show(choice)}`);
    });
}

/** The exact title comes before one that differs in its case or spacing. */
function positionsOf(header: readonly string[], written: string): number[] {
  const where = (test: (title: string) => boolean): number[] =>
    header.flatMap((title, index) => (test(title) ? index : []));
  const exact = where((title) => title === written);
  return exact.length > 0 ? exact : where((title) => fold(title) === fold(written));
}

/** How many of the chosen titles a row has. */
export function countChosen(cells: readonly string[], choices: readonly Choice[]): number {
  return choices.filter(({ written }) => positionsOf(cells, written).length > 0).length;
}

function indexOf(header: readonly string[], written: string): number {
  const [first, second] = positionsOf(header, written);
  if (first !== undefined && second === undefined) return first;
  if (first !== undefined && second !== undefined)
    throw inputError(
      `two columns are named ${show(written)}. Give one by its position: #${first + 1} or #${second + 1}`,
    );
  const position = Number(POSITION.exec(written)?.[1]);
  if (position <= header.length) return position - 1;
  throw inputError(`there is no column ${show(written)}. It has ${header.filter(Boolean).map(show).join(", ")}`);
}

export function chosenColumns(header: readonly string[], choices: readonly Choice[], kind: Kind): Column[] {
  const meanings = new Set<string | undefined>();
  return choices.map(({ known, written }) => {
    const heading = ["id", "name"].includes(fold(known)) ? ({ role: "id" } as const) : headingOf(known, kind);
    if (isMisplaced(heading, kind)) throw inputError(`${show(known)} is not a column of ${kind}`);
    const meaning = meaningOf(heading);
    if (meaning && meanings.has(meaning)) throw inputError(`${show(known)} is given twice`);
    meanings.add(meaning);
    return { ...heading, index: indexOf(header, written) };
  });
}
