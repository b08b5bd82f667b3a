// What a gate will insist on beyond its task's demands, in the index's terms.

import { Worker } from "../../ledger/worker";
import { Resource } from "../../model/resource";
import { Span } from "../../support/span";
import { codeOf, lanesBelow } from "./codes";
import { findColumn, readMetric } from "./columns";
import { LaneSet, Node } from "./node";

/** The least reading that a worker must have. */
@unmanaged
export class Need {
  amount: i64;
  resource: Resource;
  metric: i32;

  isMetBy(worker: Worker): bool {
    return readMetric(worker, this.resource, this.metric) >= this.amount;
  }

  /** The lanes that may meet it. It has no column until the lack of one has proved dear. */
  lanesOf(node: Node): LaneSet {
    const column = findColumn(this.resource, this.metric);
    return column ? ~lanesBelow(node.codes(column.index), codeOf(this.amount)) : node.occupied;
  }
}

export function firstUnmet(needs: Span<Need>, worker: Worker): Need | null {
  for (let i = 0; i < needs.length; i++) {
    if (!needs.at(i).isMetBy(worker)) return needs.at(i);
  }
  return null;
}
