import type { Entry } from "../collector.js";

export type Shape = Pick<Entry, "spec" | "count">;
export type Times = Pick<Entry, "arrival" | "duration" | "estimate">;
/** `row` is the row's number, for messages. */
export type RowReader<T> = (cells: readonly string[], row: number) => T;

/** What a table's header says about its rows. */
export interface Layout {
  /** -1 if the rows go by their numbers. */
  idColumn: number;
  /** Rows that agree in these columns have the same shape. */
  shapeColumns: readonly number[];
  shapeOf: RowReader<Shape>;
  timesOf: RowReader<Times>;
}
