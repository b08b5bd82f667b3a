// A long table has few different rows, once its ids and times are set aside.

import type { RowReader } from "./layout.js";

/** A table with more different rows than this gains little from remembering them. */
const MAX_SHARED = 65_536;
const FNV_PRIME = 0x01000193;

/** A `Map` would hash each cell too, but by a call out of compiled code that costs several times as much. */
function hashOf(cells: readonly string[], columns: readonly number[]): number {
  let hash = 0;
  for (const column of columns) {
    const cell = cells[column] ?? "";
    for (let at = 0; at < cell.length; at++) hash = Math.imul(hash ^ cell.charCodeAt(at), FNV_PRIME);
    hash = Math.imul(hash + 1, FNV_PRIME);
  }
  // Small enough to be stored without a box.
  return hash >> 2;
}

function agreeIn(columns: readonly number[], cells: readonly string[], others: readonly string[]): boolean {
  for (const column of columns) {
    if (cells[column] !== others[column]) return false;
  }
  return true;
}

/** Reads a value once for all the rows that agree in these columns, and they share its objects. */
export function sharedByColumns<T>(columns: readonly number[], read: RowReader<T>): RowReader<T> {
  const firsts = new Map<number, { cells: readonly string[]; value: T }>();
  let hits = 0;
  return (cells, row) => {
    const isFull = firsts.size === MAX_SHARED;
    if (isFull && hits < MAX_SHARED) return read(cells, row);
    const hash = hashOf(cells, columns);
    const first = firsts.get(hash);
    if (first && agreeIn(columns, cells, first.cells)) {
      hits++;
      return first.value;
    }
    const value = read(cells, row);
    if (!isFull) firsts.set(hash, { cells: [...cells], value });
    return value;
  };
}
