// A process has its own luck with the compiler and with memory, which more rounds do not average out, and more runs do.

import type { Row } from "./case.js";
import { costOf, isFigure, median } from "./figure.js";

type Cell = Row[string];

function mergeCells(cells: Cell[]): Cell {
  const [first = null] = cells;
  if (typeof first === "number") return median(cells as number[]);
  if (!isFigure(first)) return first;
  return { ...first, ...costOf(cells.filter(isFigure).flatMap(({ samples }) => samples)) };
}

/** One table from several runs of a case. Rounds keep their order, and so still pair with another commit's. */
export function mergeRuns(runs: readonly Row[][]): Row[] {
  return (runs[0] ?? []).map((row, index) => {
    const merged = (heading: string): Cell => mergeCells(runs.map((rows) => rows[index]?.[heading] ?? null));
    return Object.fromEntries(Object.keys(row).map((heading) => [heading, merged(heading)]));
  });
}
