// What the index knows of each worker's room: one number for each column.

import { Supply } from "../../ledger/supply";
import { Worker } from "../../ledger/worker";
import { Resource } from "../../model/resource";
import { COLUMNS_PER_GROUP, FourCodes, placeOf } from "./codes";
import { LADDERS, Ladder } from "./ladders";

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

/** @inline */
export function readMetric(worker: Worker, resource: Resource, metric: i32): i64 {
  if (resource === TASK_SLOTS) return worker.taskLimit - worker.tasks;
  const supply = worker.supplyOf(resource);
  if (!supply) return 0;
  if (metric === Metric.Reach) return supply.reach;
  return metric === Metric.Total ? supply.free : readDevices(supply, metric);
}

function readDevices(supply: Supply, metric: i32): i64 {
  const devices = supply.devices;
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

  /** Whether it is in the first group, and measures a reach. Most pools have no other kind. */
  get isFirstGroupReach(): bool {
    return this.metric === Metric.Reach && this.index < COLUMNS_PER_GROUP && this.resource !== TASK_SLOTS;
  }

  /** @inline */
  read(worker: Worker): i64 {
    const resource = this.resource;
    if (resource === LADDERS) return changetype<Ladder>(this.metric).read(worker);
    return resource ? readMetric(worker, resource, this.metric) : 0;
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
/** How many in use are not reaches in the first group. */
export let otherColumnCount = 0;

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
  if (column.isFirstGroupReach) resource.reachPlace = placeOf(index);
  else otherColumnCount++;
  resource.retain();
  columnCount = max(columnCount, index + 1);
  groupCount = (columnCount + COLUMNS_PER_GROUP - 1) / COLUMNS_PER_GROUP;
  return column;
}

export function giveUpColumns(resource: Resource): void {
  let column = changetype<Column | null>(resource.column);
  resource.column = 0;
  resource.reachPlace = 0;
  while (column) {
    if (!column.isFirstGroupReach) otherColumnCount--;
    column.resource = null;
    resource.release();
    column = column.next;
  }
}

/** A code in each column. */
@unmanaged
export class Readings {
  group(index: i32): FourCodes {
    return load<FourCodes>(this.address(index));
  }

  setGroup(index: i32, codes: FourCodes): void {
    store<FourCodes>(this.address(index), codes);
  }

  private address(group: i32): usize {
    return changetype<usize>(this) + <usize>group * sizeof<FourCodes>();
  }
}

export const READINGS_BYTES = MAX_COLUMNS * sizeof<i16>();
