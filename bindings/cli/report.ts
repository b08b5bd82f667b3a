import { showName } from "../core/errors.js";
import type { WorkerState } from "../engine/types.js";

export { formatCount } from "../core/errors.js";

export function formatPercent(share: number): string {
  return `${(share * 100).toFixed(1)}%`;
}

/** The first column is flush left, and the others flush right. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}

/** The share of each finite resource that is in use, by its name as a terminal may show it. */
export function utilisation(workers: readonly WorkerState[]): Map<string, number> {
  const totals = new Map<string, { capacity: number; free: number }>();
  for (const worker of workers) {
    for (const [name, capacity] of Object.entries(worker.capacity)) {
      if (capacity === 0 || capacity === Number.POSITIVE_INFINITY) continue;
      const total = totals.get(name) ?? { capacity: 0, free: 0 };
      total.capacity += capacity;
      total.free += worker.free[name] ?? 0;
      totals.set(name, total);
    }
  }
  return new Map([...totals].map(([name, { capacity, free }]) => [showName(name), 1 - free / capacity]));
}
