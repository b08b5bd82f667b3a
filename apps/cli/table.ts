import stringWidth from "string-width";
import { formatTable } from "../support/format.js";

/** A table that may have users' text in it, where one character can take two of a terminal's columns, or none. */
export function tableOf(rows: readonly (readonly string[])[], leftColumns = 1): string {
  return formatTable(rows, leftColumns, stringWidth);
}
