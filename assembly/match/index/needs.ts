// What a gate will insist on beyond its task's demands, in the index's terms.

import { Worker } from "../../ledger/worker";
import { Resource } from "../../model/resource";
import { Span } from "../../support/span";
import { codeOf, toBits } from "./codes";
import { findColumn, readMetric, TASK_SLOTS } from "./columns";
import { LaneSet, Node } from "./node";

/** The least reading that a worker must have. */
@unmanaged
export class Need {
  amount: i64;
  resource: Resource;
  metric: i32;

  isMetBy(worker: Worker): bool {
    if (this.resource === TASK_SLOTS) return worker.taskLimit - worker.tasks >= this.amount;
    const supply = worker.supplyOf(this.resource);
    return supply !== null && readMetric(supply, this.metric) >= this.amount;
  }

  /** The lanes that may meet it. It has no column until the lack of one has proved dear. */
  lanesOf(node: Node): LaneSet {
    const column = findColumn(this.resource, this.metric);
    if (!column) return node.occupied;
    const codes = node.codes(column.index);
    const needed = i16x8.splat(<i16>codeOf(this.amount));
    const first = i16x8.ge_s(v128.load(codes), needed);
    const second = i16x8.ge_s(v128.load(codes, 16), needed);
    const third = i16x8.ge_s(v128.load(codes, 32), needed);
    return toBits(first, second, third, i16x8.ge_s(v128.load(codes, 48), needed));
  }
}

export function firstUnmet(needs: Span<Need>, worker: Worker): Need | null {
  for (let i = 0; i < needs.length; i++) {
    if (!needs.at(i).isMetBy(worker)) return needs.at(i);
  }
  return null;
}
