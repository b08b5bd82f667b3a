// What the index knows of each worker's room: one number for each column.

import { Supply } from "../../ledger/supply";
import { Worker } from "../../ledger/worker";
import { Resource } from "../../model/resource";
import { CODES_PER_OCTAVE, codeOf, NO_CODE } from "./codes";

export const MAX_COLUMNS = 32;

/** What a column measures. A positive metric k is the most that k separate devices can each give. */
export enum Metric {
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
  metric: i32;
  index: i32;
  /** Codes up to this one are all the same to the sort key. */
  lowestCode: i32;
  /** Moves its bits to their place in the key. 0 if they have none. */
  keyWeight: u32;
  /** The resource's next column. */
  next: Column | null;

  /** @inline */
  read(supply: Supply): i64 {
    return this.metric === Metric.Reach ? supply.reach : this.readOther(supply);
  }

  /** Its part of the sort key. @inline */
  keyBits(code: i32): u32 {
    const cell = min(max(code - this.lowestCode, 0), KEY_RANGE - 1) >> KEY_STEP_BITS;
    return load<u32>(spreadCells + <usize>cell * sizeof<u32>()) * this.keyWeight;
  }

  private readOther(supply: Supply): i64 {
    if (this.metric === Metric.Total) return supply.free;
    const devices = supply.devices;
    if (!devices) return 0;
    return this.metric === Metric.Untouched ? devices.untouchedCount : devices.freeOnEachOf(this.metric);
  }
}

/** The sort key is made of the first few columns, each over this many octaves below its scale. */
const KEY_COLUMNS = 8;
const KEY_RANGE = 8 * CODES_PER_OCTAVE;
export const CELL_BITS = 8;
/** KEY_RANGE is 2 to this power times the number of cells. */
const KEY_STEP_BITS = 5;
/** Untouched devices are counted from 0 to 64, on no scale. */
const DEVICE_COUNT_SCALE = 7;

const records = memory.data(MAX_COLUMNS * offsetof<Column>(), 8);
/** For each cell, its bits moved apart to interleave with the other columns'. */
const spreadCells = memory.data((1 << CELL_BITS) * sizeof<u32>(), 8);
const readingCodes = memory.data(MAX_COLUMNS * sizeof<i16>(), 16);

export let columnCount = 0;

export function columnAt(index: i32): Column {
  return changetype<Column>(records + <usize>index * offsetof<Column>());
}

/** @inline */
export function findColumn(resource: Resource, metric: i32): Column | null {
  let column = changetype<Column | null>(resource.column);
  while (column && column.metric !== metric) column = column.next;
  return column;
}

/** `index` is a column that was given up, or one past the last. */
export function assignColumn(index: i32, resource: Resource, metric: i32): Column {
  const column = columnAt(index);
  column.resource = resource;
  column.metric = metric;
  column.index = index;
  column.next = changetype<Column | null>(resource.column);
  resource.column = changetype<usize>(column);
  column.keyWeight = index < KEY_COLUMNS ? 1 << index : 0;
  resource.retain();
  rescaleColumns(resource);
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
  const keptBits = min(32 / stride, CELL_BITS);
  for (let cell = 0; cell < 1 << CELL_BITS; cell++) {
    let spread: u32 = 0;
    for (let bit = 0; bit < keptBits; bit++) spread |= ((cell >> (CELL_BITS - keptBits + bit)) & 1) << (bit * stride);
    store<u32>(spreadCells + <usize>cell * sizeof<u32>(), spread);
  }
}

/** A column's code for the worker measured last. */
export function readingCode(index: i32): i32 {
  return load<i16>(readingCodes + <usize>index * sizeof<i16>());
}

function clearReadings(): void {
  const nothing = i16x8.splat(<i16>NO_CODE);
  v128.store(readingCodes, nothing);
  v128.store(readingCodes, nothing, 16);
  v128.store(readingCodes, nothing, 32);
  v128.store(readingCodes, nothing, 48);
}

/**
 * Takes the worker's readings, and returns its sort key: the Z-order of their logarithms, then its order.
 * Workers that are close in this order lack the same things, so a node's maxima say much about them all.
 * @inline
 */
export function measure(worker: Worker): u64 {
  clearReadings();
  let position: u32 = 0;
  const supplyCount = worker.isSearchable ? worker.supplyCount : 0;
  for (let i = 0; i < supplyCount; i++) {
    const supply = worker.supplyAt(i);
    let column = changetype<Column | null>(supply.resource.column);
    while (column) {
      const code = codeOf(column.read(supply));
      store<i16>(readingCodes + <usize>column.index * sizeof<i16>(), code);
      position |= column.keyBits(code);
      column = column.next;
    }
  }
  return ((<u64>position) << 32) | worker.order;
}

/** Fits a resource's part of the sort key to its scale. */
export function rescaleColumns(resource: Resource): void {
  let column = changetype<Column | null>(resource.column);
  while (column) {
    const counts = column.metric === Metric.Untouched;
    const octaves = counts ? DEVICE_COUNT_SCALE : resource.scale;
    column.lowestCode = (counts ? NO_CODE : codeOf(resource.unit)) + octaves * CODES_PER_OCTAVE - KEY_RANGE;
    column = column.next;
  }
}
