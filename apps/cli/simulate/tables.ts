// The comparison, as both the terminal and the page show it.

import { formatCount, formatDuration, formatPercent, plural } from "../../support/format.js";
import type { ResourceFigures, Result } from "./results.js";
import type { Trace } from "./trace.js";

export interface Column {
  title: string;
  valueOf(result: Result): number;
  format(value: number): string;
  /** Which end is good, if either is. */
  better?: "higher" | "lower";
}

function waitColumn(title: string, figure: keyof Result["wait"]): Column {
  return { title, valueOf: ({ wait }) => wait[figure], format: formatDuration, better: "lower" };
}

export const QUEUE_COLUMNS: readonly Column[] = [
  { title: "started", valueOf: ({ started }) => started, format: formatCount, better: "higher" },
  waitColumn("mean wait", "mean"),
  waitColumn("median", "median"),
  waitColumn("95th", "p95"),
  waitColumn("longest", "max"),
  { title: "last event", valueOf: ({ length }) => length, format: formatDuration },
  { title: "decisions/s", valueOf: ({ decisionsPerSecond }) => decisionsPerSecond, format: formatCount },
];

/** A column for each resource. Its title is the user's text. */
export function resourceColumns({ resources }: Trace, figure: Exclude<keyof ResourceFigures, "name">): Column[] {
  return resources.map(({ name }, index) => ({
    title: name,
    valueOf: (result) => (result.resources[index] as ResourceFigures)[figure],
    format: (share) => formatPercent(share, share > 0 && share < 0.01 ? 2 : 1),
    better: figure === "stranded" ? "lower" : undefined,
  }));
}

export function describeTrace({ tasks, workers, length }: Trace): string {
  const over = length > 0 ? `, over ${formatDuration(length)}` : "";
  return `${plural(tasks.specs.length, "task")} on ${plural(workers.specs.length, "worker")}${over}`;
}
