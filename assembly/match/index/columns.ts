// What the index knows of each worker's room: one number for each column.

import { Supply } from "../../ledger/supply";
import { Worker } from "../../ledger/worker";
import { Resource } from "../../model/resource";
import { COLUMNS_PER_GROUP, FourCodes, levelOf, NO_CODES } from "./codes";

export const MAX_COLUMNS = 32;

/** What a column measures. A positive metric k is the most that k separate devices can each give. */
export enum Metric {
  /** The largest plain quantity that fits. */
  Reach = 0,
  /** What is free, summed over devices. */
  Total = -1,
  /** How many devices are untouched. */
  Untouched = -2,
  /** What is free, summed over the devices that are not overdrawn. */
  Usable = -3,
}

export function readMetric(supply: Supply, metric: i32): i64 {
  const devices = supply.devices;
  if (metric === Metric.Reach) return supply.reach;
  if (metric === Metric.Total) return supply.free;
  if (metric === Metric.Usable) return devices ? devices.usable : supply.free;
  if (!devices) return 0;
  return metric === Metric.Untouched ? devices.untouchedCount : devices.freeOnEachOf(metric);
}

@unmanaged
export class Column {
  /** Null once the column has been given up. */
  resource: Resource | null;
  metric: i32;
  index: i32;
  /** The resource's next column. */
  next: Column | null;

  /** Multiplying by this moves a code to its place in its group. */
  get place(): u64 {
    return (<u64>1) << ((this.index % COLUMNS_PER_GROUP) * 16);
  }

  /** @inline */
  read(supply: Supply): i64 {
    return this.metric === Metric.Reach ? supply.reach : readMetric(supply, this.metric);
  }
}

const records = memory.data(MAX_COLUMNS * offsetof<Column>(), 8);

/** Stands for how many more tasks a worker takes, so that this can have a column. No worker has a supply of it. */
export const TASK_SLOTS = changetype<Resource>(memory.data(offsetof<Resource>(), 8));
TASK_SLOTS.unit = 1;
/** The sort key tells apart up to 2 to this power. */
TASK_SLOTS.scale = 7;

export let columnCount = 0;
/** Columns are kept in groups of four. There is always one, whose spare columns have nothing in them. */
export let groupCount = 1;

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
  if (metric === Metric.Reach && index < COLUMNS_PER_GROUP) resource.reachPlace = column.place;
  else resource.hasOtherColumns = true;
  resource.retain();
  columnCount = max(columnCount, index + 1);
  groupCount = (columnCount + COLUMNS_PER_GROUP - 1) / COLUMNS_PER_GROUP;
  return column;
}

export function giveUpColumns(resource: Resource): void {
  let column = changetype<Column | null>(resource.column);
  resource.column = 0;
  resource.reachPlace = 0;
  resource.hasOtherColumns = false;
  while (column) {
    column.resource = null;
    resource.release();
    column = column.next;
  }
}

/** One worker's code in each column. */
@unmanaged
export class Readings {
  group(index: i32): FourCodes {
    return load<FourCodes>(this.address(index));
  }

  setGroup(index: i32, codes: FourCodes): void {
    store<FourCodes>(this.address(index), codes);
  }

  /** A worker that no search may find has nothing. @inline */
  measure(worker: Worker): void {
    let first = NO_CODES;
    for (let group = 1; group < groupCount; group++) this.setGroup(group, NO_CODES);
    const end = select(worker.suppliesEnd, worker.firstSupply, worker.isSearchable);
    for (let supply = worker.firstSupply; supply !== end; supply = supply.next) {
      const resource = supply.resource;
      first ^= levelOf(supply.reach) * resource.reachPlace;
      if (resource.hasOtherColumns) first ^= this.measureOthers(supply);
    }
    this.setGroup(0, first);
    if (TASK_SLOTS.column) this.measureSlots(worker);
  }

  private measureSlots(worker: Worker): void {
    const column = changetype<Column>(TASK_SLOTS.column);
    const group = column.index / COLUMNS_PER_GROUP;
    const slots = worker.isSearchable ? worker.taskLimit - worker.tasks : 0;
    this.setGroup(group, this.group(group) ^ (levelOf(slots) * column.place));
  }

  /** Returns what it has for the first group, which `measure` keeps in a register. */
  private measureOthers(supply: Supply): FourCodes {
    let first: FourCodes = 0;
    let column = changetype<Column | null>(supply.resource.column);
    while (column) {
      const group = column.index / COLUMNS_PER_GROUP;
      const bits = levelOf(column.read(supply)) * column.place;
      if (group > 0) this.setGroup(group, this.group(group) ^ bits);
      else if (column.metric !== Metric.Reach) first ^= bits;
      column = column.next;
    }
    return first;
  }

  private address(group: i32): usize {
    return changetype<usize>(this) + <usize>group * sizeof<FourCodes>();
  }
}

export const READINGS_BYTES = MAX_COLUMNS * sizeof<i16>();
