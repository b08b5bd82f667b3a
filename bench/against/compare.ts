// Sets today's figures beside an earlier commit's.

import type { Row } from "../case.js";
import { type Figure, isFigure, type Picks, quantile } from "../figure.js";
import { formatCell } from "../tables.js";

export type Comparison = {
  figure: string;
  today: number | null;
  earlier: number | null;
  /** The median of the rounds' ratios. Above 1, today's code is better. */
  gain: number | null;
  /** The quartiles of those ratios. */
  "middle half": string | null;
  picks: string | null;
};

const DIFFERENT = "DIFFER at";

function nameOf(row: Row): string[] {
  const cells = Object.values(row);
  const naming = cells.slice(0, cells.findIndex(isFigure));
  return naming.flatMap((cell) => (isFigure(cell) ? [] : formatCell(cell)));
}

/** A ratio within a round cancels what the machine did to both, which a ratio of medians would not. */
function gainsOf(today: Figure, earlier: Figure): number[] {
  return today.samples.slice(0, earlier.samples.length).map((now, round) => {
    const then = earlier.samples[round] as number;
    return today.isRate ? now / then : then / now;
  });
}

/** The quicker commit has made more picks, so only those that both made are compared. */
function comparePicks(today: Picks | undefined, earlier: Picks | undefined): string | null {
  if (!today || !earlier) return null;
  const shared = today.slice(0, earlier.length);
  const step = shared.findIndex((pick, at) => pick !== earlier[at]);
  return step < 0 ? `${formatCell(shared.length)} same` : `${DIFFERENT} ${step}: ${today[step]}, not ${earlier[step]}`;
}

function compareFigures(figure: string, today: Figure, earlier: Figure): Comparison {
  const gains = gainsOf(today, earlier);
  const [low, high] = [0.25, 0.75].map((share) => quantile(gains, share).toFixed(2));
  return {
    figure,
    today: today.value,
    earlier: earlier.value,
    gain: gains.length > 0 ? quantile(gains, 0.5) : null,
    "middle half": gains.length > 1 ? `${low} to ${high}` : null,
    picks: comparePicks(today.picks, earlier.picks),
  };
}

function compareRow(today: Row, earlier: Row): Comparison[] {
  const title = (heading: string): string => [...nameOf(today), heading].join(" / ");
  return Object.entries(today).flatMap(([heading, figure]) => {
    if (!isFigure(figure)) return [];
    const same = compareFigures(title(heading), figure, earlier[heading] as Figure);
    if (figure.versus === undefined) return [same];
    const other = { ...(earlier[figure.versus] as Figure), picks: undefined };
    return [same, compareFigures(title(`${heading}, against ${figure.versus}`), figure, other)];
  });
}

/** Both are one case's rows, and so line up. */
export function compareRows(today: readonly Row[], earlier: readonly Row[]): Comparison[] {
  return today.flatMap((row, index) => compareRow(row, earlier[index] as Row));
}

export function hasOtherPicks({ picks }: Comparison): boolean {
  return picks?.startsWith(DIFFERENT) ?? false;
}
