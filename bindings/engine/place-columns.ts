import { MAX_RESOURCES, ROWS_PER_MESSAGE } from "../../assembly/protocol.js";
import type { Outbox } from "../core/boxes.js";
import type { Core } from "../core/core.js";
import { errorAt, type Field, fieldOf, formatCount, invalid, within } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Epoch } from "../core/shape-cache.js";
import type { Channel } from "./channel.js";
import { checkArrayLike, checkFields, checkLength, checkObject } from "./check.js";
import { resourceId, tooManyResources } from "./encode-resources.js";
import { cacheShape, Prepared } from "./encode-task.js";
import { MAX_BATCH } from "./limits.js";
import type { PlacedColumns } from "./types.js";

const COLUMNS_FIELDS = ["shapes", "shape", "resources"];
const ONE_EMPTY_SHAPE = [{}];
/** Stands for a plain shape. It equals nothing that a caller has, so such a shape is read again at every call. */
const UNPREPARED = {};

interface AmountColumn {
  name: string;
  resource: Address;
  amounts: ArrayLike<unknown>;
}

/** A call's columns, whose lengths have been checked. Their values are checked as they are written. */
interface Columns {
  rows: number;
  shape: ArrayLike<unknown> | undefined;
  amounts: AmountColumn[];
}

function checkColumn(columns: Columns, column: unknown, field: Field): ArrayLike<unknown> {
  const length = checkArrayLike(column, field, MAX_BATCH);
  const isFirst = columns.shape === undefined && columns.amounts.length === 0;
  if (!isFirst && length !== columns.rows)
    throw invalid(
      field,
      `${formatCount(columns.rows)} ${columns.rows === 1 ? "row" : "rows"}, as the columns before it have`,
      length,
    );
  columns.rows = length;
  return column as ArrayLike<unknown>;
}

function checkColumns(core: Core, shape: unknown, resources: unknown): Columns {
  const columns: Columns = { rows: 0, shape: undefined, amounts: [] };
  if (shape !== undefined) columns.shape = checkColumn(columns, shape, "shape");
  if (resources === undefined) return columns;
  const named = checkObject(resources, "resources");
  for (const name in named) {
    const given = named[name];
    if (given === undefined) continue;
    if (columns.amounts.length === MAX_RESOURCES) throw tooManyResources("resources", named);
    const amounts = checkColumn(columns, given, fieldOf("resources", name));
    columns.amounts.push({ name, resource: resourceId(core, name, "resources"), amounts });
  }
  return columns;
}

function amountAt({ name, amounts }: AmountColumn, row: number): number {
  const amount = amounts[row];
  if (typeof amount === "number" && amount >= 0) return amount;
  throw invalid(fieldOf(fieldOf("resources", name), row), "a number of 0 or more", amount);
}

function readRows(
  { words, halves }: Outbox,
  positions: Int32Array | undefined,
  start: number,
  end: number,
  result: PlacedColumns,
): void {
  const { leases, workers } = result;
  for (let row = start, at = 0; row < end; row++, at += 2) {
    const slot = halves[2 * at + 2] as number;
    leases[row] = words[at] as number;
    workers[row] = positions === undefined || slot < 0 ? slot : (positions[slot] as number);
  }
}

/** How many entries the two lists start with in common. */
function countAlike(given: readonly unknown[], known: readonly object[]): number {
  let count = 0;
  while (count < known.length && given[count] === known[count]) count++;
  return count;
}

/** Places tasks that come as columns, with no object made for a row. */
export class ColumnPlacer {
  readonly #channel: Channel;
  /** The last call's shapes by position, where they were prepared. Most callers pass the same ones every time. */
  #prepared: object[] = [];
  #epoch: Epoch | undefined;
  /** The resident shape at each position. */
  readonly #shapes: Address[] = [];

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  place(tasks: unknown): PlacedColumns {
    const { core, workerIds } = this.#channel;
    const { shapes = ONE_EMPTY_SHAPE, shape, resources } = checkFields(tasks, "", COLUMNS_FIELDS, "tasks");
    return core.compose(() => {
      this.#resolveShapes(shapes);
      const columns = checkColumns(core, shape, resources);
      const leases = new Float64Array(columns.rows);
      const result = { placed: 0, leases, workers: new Int32Array(columns.rows), workerIds: workerIds.list.ids };
      return core.inBatch(columns.rows, () => {
        for (let start = 0; start < columns.rows; start += ROWS_PER_MESSAGE) this.#placeRows(columns, start, result);
        return result;
      });
    });
  }

  #resolveShapes(shapes: unknown): void {
    const count = checkLength(shapes, "shapes", MAX_BATCH);
    const epoch = this.#channel.core.shapes.epoch;
    if (this.#epoch !== epoch || this.#shapes.length !== count) {
      this.#epoch = epoch;
      this.#prepared = [];
      this.#shapes.length = 0;
    }
    const prepared = this.#prepared;
    for (let index = countAlike(shapes as unknown[], prepared); index < count; index++) {
      const task = (shapes as unknown[])[index];
      if (index < prepared.length && task === prepared[index]) continue;
      this.#shapes[index] = this.#resolveShape(task, fieldOf("shapes", index));
      prepared[index] = Prepared.is(task) ? task : UNPREPARED;
    }
  }

  #resolveShape(task: unknown, field: Field): Address {
    const { core, workerIds } = this.#channel;
    const spec = checkObject(task, field);
    try {
      if (Prepared.is(task)) return Prepared.shapeIn(core, workerIds, task);
      const id = spec.id;
      if (id !== undefined) throw invalid("id", "none, since a shape can be placed many times", id);
      return cacheShape(core, workerIds, spec);
    } catch (error) {
      throw within(field, error);
    }
  }

  #badShape({ shape }: Columns, row: number, index: unknown): Error {
    if (!shape) return errorAt("shapes", "invalid-input", "expected at least one, got none");
    return invalid(fieldOf("shape", row), `a position among the ${formatCount(this.#shapes.length)} shapes`, index);
  }

  #writeRows(columns: Columns, start: number, end: number): void {
    const inbox = this.#channel.core.inbox;
    const { shape, amounts } = columns;
    const shapes = this.#shapes;
    for (const { resource } of amounts) inbox.write(resource);
    inbox.makeRoom((end - start) * (1 + amounts.length));
    let at = inbox.length;
    for (let row = start; row < end; row++) {
      const index = shape === undefined ? 0 : shape[row];
      const address = typeof index === "number" ? shapes[index] : undefined;
      if (address === undefined) throw this.#badShape(columns, row, index);
      inbox.fill(at++, address);
      for (let column = 0; column < amounts.length; column++)
        inbox.fill(at++, amountAt(amounts[column] as AmountColumn, row));
    }
  }

  #placeRows(columns: Columns, start: number, result: PlacedColumns): void {
    const { core, workerIds } = this.#channel;
    const end = Math.min(start + ROWS_PER_MESSAGE, columns.rows);
    core.nextMessage();
    this.#writeRows(columns, start, end);
    result.placed += core.calls.placeRows(end - start, columns.amounts.length);
    readRows(core.outbox, workerIds.list.positions, start, end, result);
  }
}
