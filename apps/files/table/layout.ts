import type { Entry } from "../collector.js";

export type Shape = Pick<Entry, "spec" | "count">;
export type Times = Pick<Entry, "arrival" | "duration">;

/** What a table's header says about its rows. `row` is the row's number, for messages. */
export interface Layout {
  idColumn: number;
  /** Rows that agree in these columns have the same shape. */
  shapeColumns: readonly number[];
  shapeOf(cells: readonly string[], row: number): Shape;
  timesOf(cells: readonly string[], row: number): Times;
}
