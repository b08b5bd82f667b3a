// What the index knows of each worker's room: one number for each column.

import { Resource } from "../../pool/resource";
import { Stock } from "../../pool/stock";
import { Worker } from "../../pool/worker";
import { CODES_PER_OCTAVE, codeOf, NO_CODE } from "./codes";

export const MAX_COLUMNS = 32;

/** What a column measures. A positive gauge k is the most that k separate devices can each give. */
export enum Gauge {
  /** The largest plain quantity that fits. */
  Reach = 0,
  /** What is free, summed over devices. */
  Total = -1,
  /** How many devices are untouched. */
  Untouched = -2,
}

@unmanaged
export class Column {
  /** Null once the column has been given up. */
  resource: Resource | null;
  gauge: i32;
  index: i32;
  /** The resource's next column. */
  next: Column | null;

  read(stock: Stock): i64 {
    if (this.gauge === Gauge.Reach) return stock.reach;
    if (this.gauge === Gauge.Total) return stock.free;
    const devices = stock.devices;
    if (!devices) return 0;
    return this.gauge === Gauge.Untouched ? devices.untouched : devices.freeOnEachOf(this.gauge);
  }
}

/** The sort key is made of the first few columns, each over this many octaves below its scale. */
const KEY_COLUMNS = 8;
const KEY_OCTAVE_BITS = 3;
const KEY_RANGE = CODES_PER_OCTAVE << KEY_OCTAVE_BITS;
const MAX_CELL_BITS = 8;
/** Untouched devices are counted from 0 to 64, on no scale. */
const DEVICE_COUNT_SCALE = 7;

const records = memory.data(MAX_COLUMNS * offsetof<Column>(), 8);
/** For each cell, its bits moved apart to interleave with the other columns'. */
const spreadCells = memory.data((1 << MAX_CELL_BITS) * sizeof<u32>(), 8);
const readings = memory.data(MAX_COLUMNS * sizeof<i64>(), 8);
const readingCodes = memory.data(MAX_COLUMNS * sizeof<i32>(), 8);

export let columnCount = 0;
let cellBits = 0;

export function columnAt(index: i32): Column {
  return changetype<Column>(records + <usize>index * offsetof<Column>());
}

export function findColumn(resource: Resource, gauge: i32): Column | null {
  let column = changetype<Column | null>(resource.column);
  while (column && column.gauge !== gauge) column = column.next;
  return column;
}

/** `index` is a column that was given up, or one past the last. */
export function assignColumn(index: i32, resource: Resource, gauge: i32): Column {
  const column = columnAt(index);
  column.resource = resource;
  column.gauge = gauge;
  column.index = index;
  column.next = changetype<Column | null>(resource.column);
  resource.column = changetype<usize>(column);
  resource.retain();
  if (index === columnCount) addKeyColumn();
  return column;
}

export function giveUpColumns(resource: Resource): void {
  let column = changetype<Column | null>(resource.column);
  resource.column = 0;
  while (column) {
    column.resource = null;
    resource.release();
    column = column.next;
  }
}

function addKeyColumn(): void {
  columnCount++;
  const stride = min(columnCount, KEY_COLUMNS);
  cellBits = min(32 / stride, MAX_CELL_BITS);
  for (let cell = 0; cell < 1 << cellBits; cell++) {
    let spread: u32 = 0;
    for (let bit = 0; bit < cellBits; bit++) spread |= ((cell >> bit) & 1) << (bit * stride);
    store<u32>(spreadCells + <usize>cell * sizeof<u32>(), spread);
  }
}

/** A column's value for the worker measured last. */
export function reading(index: i32): i64 {
  return load<i64>(readings + <usize>index * sizeof<i64>());
}

export function readingCode(index: i32): i32 {
  return load<i32>(readingCodes + <usize>index * sizeof<i32>());
}

function setReading(index: i32, amount: i64, code: i32): void {
  store<i64>(readings + <usize>index * sizeof<i64>(), amount);
  store<i32>(readingCodes + <usize>index * sizeof<i32>(), code);
}

/**
 * Takes the worker's readings, and returns its sort key: the Z-order of their logarithms, then its order.
 * Workers that are close in this order lack the same things, so a node's maxima say much about them all.
 */
export function measure(worker: Worker): u64 {
  for (let index = 0; index < columnCount; index++) setReading(index, 0, NO_CODE);
  let position: u32 = 0;
  const stockCount = worker.isOpen ? worker.stockCount : 0;
  for (let i = 0; i < stockCount; i++) {
    const stock = worker.stockAt(i);
    let column = changetype<Column | null>(stock.resource.column);
    while (column) {
      const amount = column.read(stock);
      const code = codeOf(amount);
      setReading(column.index, amount, code);
      if (column.index < KEY_COLUMNS) position |= spreadCell(column, stock.resource, code) << column.index;
      column = column.next;
    }
  }
  return ((<u64>position) << 32) | worker.order;
}

function spreadCell(column: Column, resource: Resource, code: i32): u32 {
  const counts = column.gauge === Gauge.Untouched;
  const top = counts
    ? NO_CODE + DEVICE_COUNT_SCALE * CODES_PER_OCTAVE
    : codeOf(resource.unit) + resource.scale * CODES_PER_OCTAVE;
  const height = min(max(code - top + KEY_RANGE, 0), KEY_RANGE - 1);
  const cell = (height << cellBits) / KEY_RANGE;
  return load<u32>(spreadCells + <usize>cell * sizeof<u32>());
}
