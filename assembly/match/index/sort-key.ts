// Where a worker sorts in the index: by the Z-order of the logarithms of its readings, then by its order.
// Workers that are close in this order lack the same things, so a node's maxima say much about them all.

import { Resource } from "../../model/resource";
import { policy } from "../policy";
import { CODES_PER_OCTAVE, COLUMNS_PER_GROUP, codeOf, FourCodes, NO_CODE } from "./codes";
import { Column, columnCount, groupCount, Metric, Readings } from "./columns";

/** The key is made of the first few columns, each over this many octaves below its scale. */
const KEY_COLUMNS = 8;
const KEY_RANGE = 8 * CODES_PER_OCTAVE;
const CELL_BITS = 8;
/** KEY_RANGE is 2 to this power times the number of cells. */
const KEY_STEP_BITS = 5;
/** Untouched devices are counted from 0 to 64, on no scale. */
const DEVICE_COUNT_SCALE = 7;
const BAND_BITS = 4;
const FIRST_BAND_BITS = 10;

/** For each cell, its bits moved apart to interleave with the other columns'. */
const spreadCells = memory.data((1 << CELL_BITS) * sizeof<u32>(), 8);
/** For each column, the code up to which all are the same to the key. */
const lowestCodes = memory.data(KEY_COLUMNS * sizeof<i16>(), 16);

/** Fits the key to the present number of columns. */
export function interleaveColumns(): void {
  const stride = min(max(columnCount, 1), KEY_COLUMNS);
  const keptBits = min(32 / stride, CELL_BITS);
  for (let cell = 0; cell < 1 << CELL_BITS; cell++) {
    let spread: u32 = 0;
    for (let bit = 0; bit < keptBits; bit++) spread |= ((cell >> (CELL_BITS - keptBits + bit)) & 1) << (bit * stride);
    store<u32>(spreadCells + <usize>cell * sizeof<u32>(), spread);
  }
}

/** Fits a resource's part of the key to its scale. */
export function rescaleKey(resource: Resource): void {
  let column = changetype<Column | null>(resource.column);
  while (column) {
    const counts = column.metric === Metric.Untouched;
    const octaves = counts ? DEVICE_COUNT_SCALE : resource.scale;
    const lowest = (counts ? NO_CODE : codeOf(resource.unit)) + octaves * CODES_PER_OCTAVE - KEY_RANGE;
    if (column.index < KEY_COLUMNS) store<i16>(lowestCodes + <usize>column.index * sizeof<i16>(), max(lowest, NO_CODE));
    column = column.next;
  }
}

/** @inline */
function spreadCell(cell: u32): u32 {
  return load<u32>(spreadCells + <usize>cell * sizeof<u32>());
}

/** One group's part of the Z-order. @inline */
function interleave(readings: Readings, group: i32): u32 {
  const lowest = v128.load64_zero(lowestCodes + <usize>group * sizeof<FourCodes>());
  const above = i16x8.sub_sat_s(i64x2.splat(readings.group(group)), lowest);
  const cells = i16x8.shr_u(
    i16x8.min_s(i16x8.max_s(above, i16x8.splat(0)), i16x8.splat(<i16>(KEY_RANGE - 1))),
    KEY_STEP_BITS,
  );
  const low = spreadCell(i16x8.extract_lane_u(cells, 0)) | (spreadCell(i16x8.extract_lane_u(cells, 1)) << 1);
  const high = spreadCell(i16x8.extract_lane_u(cells, 2)) | (spreadCell(i16x8.extract_lane_u(cells, 3)) << 1);
  return low | (high << 2);
}

/** Sorts first into bands of age, each four times as wide as the last, so that a search ends in an early one. */
function withinAgeBand(position: u32, order: u32): u32 {
  const band = (32 - clz(order >> FIRST_BAND_BITS)) >> 1;
  return (band << (32 - BAND_BITS)) | (position >> (columnCount * CELL_BITS > 32 - BAND_BITS ? BAND_BITS : 0));
}

/**
 * With no columns to sort by, it sorts by base score. Otherwise idle workers that fail a selector would sit in every
 * node, and no node's lowest score would rule it out.
 * @inline
 */
export function sortKey(readings: Readings, baseScore: i64, order: u32): u64 {
  let position = interleave(readings, 0);
  if (groupCount > 1) position |= interleave(readings, 1) << COLUMNS_PER_GROUP;
  if (columnCount === 0) position = <u32>min<u64>(baseScore, u32.MAX_VALUE);
  else if (policy.favoursOldest) position = withinAgeBand(position, order);
  return ((<u64>position) << 32) | order;
}
