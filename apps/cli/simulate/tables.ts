// The comparison, as both the terminal and the page show it.

import { formatCount, formatDuration, formatNumber, formatPercent, plural } from "../../support/format.js";
import type { ResourceFigures, Result } from "./results.js";
import type { Trace } from "./trace.js";

export interface Column {
  title: string;
  valueOf(result: Result): number;
  format(value: number): string;
  /** Which end is good, if either is. */
  better?: "higher" | "lower";
}

const MAX_TENANTS_SHOWN = 12;

function waitColumn(title: string, figure: keyof Result["wait"]): Column {
  return { title, valueOf: ({ wait }) => wait[figure], format: formatDuration, better: "lower" };
}

const EVICTIONS: Column = { title: "evicted", valueOf: ({ evicted }) => evicted, format: formatCount, better: "lower" };

export function queueColumns({ rules }: Trace): Column[] {
  return [
    { title: "started", valueOf: ({ started }) => started, format: formatCount, better: "higher" },
    ...(rules.preempt ? [EVICTIONS] : []),
    waitColumn("mean wait", "mean"),
    waitColumn("median", "median"),
    waitColumn("95th", "p95"),
    waitColumn("longest", "max"),
    { title: "slowdown", valueOf: ({ slowdown }) => slowdown.mean, format: formatNumber, better: "lower" },
    { title: "last event", valueOf: ({ length }) => length, format: formatDuration },
    { title: "decisions/s", valueOf: ({ decisionsPerSecond }) => decisionsPerSecond, format: formatCount },
  ];
}

/** A column of mean waits for each of the busiest tenants. Its title is the user's text. */
export function tenantColumns({ tenants }: Trace): Column[] {
  return tenants.slice(0, MAX_TENANTS_SHOWN).map(([name]) => ({
    title: name || "(none)",
    valueOf: (result) =>
      result.tenants.get(name)?.started ? (result.tenants.get(name)?.wait.mean as number) : Infinity,
    format: (wait) => (wait < Infinity ? formatDuration(wait) : "never"),
    better: "lower",
  }));
}

export function describeTenantsLeftOut({ tenants }: Trace): string {
  const rest = tenants.length - MAX_TENANTS_SHOWN;
  return rest > 0 ? `Left out ${plural(rest, "tenant")} with fewer tasks. --json lists them all.` : "";
}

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
