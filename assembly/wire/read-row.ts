// The rows of `placeColumns`, as shapes.

import { toAmount } from "../model/amounts";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { MAX_RESOURCES, Refusal } from "../protocol";
import { refuse } from "../support/host";
import { scratch } from "../support/scratch";
import { Span } from "../support/span";
import { readNumber, recordAt } from "./inbox";
import { findRecentShape, noteNewShape } from "./recent-shapes";

/** @inline */
function addAmount(demands: Span<Demand>, resource: Resource, value: f64): void {
  if (value > 0) demands.append().init(resource, 0, toAmount(value, resource.unit));
}

/**
 * One row as text, by which a recent shape can be found: its resident shape, the columns' resources, and its amounts.
 * The bindings' caches keep that shape and those resources alive, and recent shapes never outlast those caches.
 */
@unmanaged
export class Row {
  columnCount: i32;
  private textBytes: u32;

  /** For columns whose names are next in the inbox. */
  static read(columnCount: i32): Row {
    const textBytes = <usize>(1 + 2 * columnCount) * sizeof<f64>();
    const row = changetype<Row>(scratch(offsetof<Row>() + textBytes));
    row.columnCount = columnCount;
    row.textBytes = <u32>textBytes;
    for (let column = 0; column < columnCount; column++) store<f64>(row.word(1 + column), readNumber());
    return row;
  }

  /** The shape of the next row, which lasts until the one after. @inline */
  readShape(): TaskShape {
    const columnCount = this.columnCount;
    store<f64>(this.word(0), readNumber());
    for (let column = 0; column < columnCount; column++) store<f64>(this.word(1 + columnCount + column), readNumber());
    const recent = findRecentShape(this.word(0));
    return recent ? recent : this.makeShape();
  }

  private word(index: i32): usize {
    return changetype<usize>(this) + offsetof<Row>() + <usize>index * sizeof<f64>();
  }

  private resourceAt(column: i32): Resource {
    return recordAt<Resource>(this.word(1 + column));
  }

  private amountAt(column: i32): f64 {
    return load<f64>(this.word(1 + this.columnCount + column));
  }

  private columnOf(resource: Resource): i32 {
    let column = this.columnCount - 1;
    while (column >= 0 && this.resourceAt(column) !== resource) column--;
    return column;
  }

  /** Each amount takes the place of the shape's own demand for that resource, or comes after them. */
  private makeShape(): TaskShape {
    const base = recordAt<TaskShape>(this.word(0));
    const own = base.demands;
    const demands = Span.inScratch<Demand>(own.length + this.columnCount);
    for (let i = 0; i < own.length; i++) {
      const demand = own.at(i);
      const column = this.columnOf(demand.resource);
      if (column >= 0) addAmount(demands, demand.resource, this.amountAt(column));
      else demands.append().init(demand.resource, demand.devices, demand.amount);
    }
    for (let column = 0; column < this.columnCount; column++) {
      if (!base.demandFor(this.resourceAt(column))) addAmount(demands, this.resourceAt(column), this.amountAt(column));
    }
    if (demands.length > MAX_RESOURCES) refuse(Refusal.TooManyDemands, 0);
    const shape = base.withDemands(demands);
    shape.words = this.word(0);
    noteNewShape(shape);
    return shape;
  }
}
