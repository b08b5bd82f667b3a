import { formatTable } from "../apps/support/format.js";
import type { Row } from "./case.js";
import { isFigure } from "./figure.js";

export type PlainRow = Record<string, string | number | null>;

/** With each figure's median in its place. */
export function plainRow(row: Row): PlainRow {
  return Object.fromEntries(
    Object.entries(row).map(([heading, cell]) => [heading, isFigure(cell) ? cell.value : cell]),
  );
}

export function formatCell(cell: PlainRow[string]): string {
  if (typeof cell !== "number") return cell ?? "-";
  return cell.toLocaleString("en-US", cell < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function printTable(title: string, rows: readonly PlainRow[]): void {
  const cells = rows.map((row) => Object.values(row).map(formatCell));
  console.log(`${title}\n${formatTable([Object.keys(rows[0] ?? {}), ...cells])}\n`);
}
