// Going through everything that waits. None of this needs memory.

import { Line } from "./line";
import { TreeQuery } from "./line-tree";
import { Level, levels, TenantQueue } from "./tenant-queue";

@unmanaged
class Tour extends TreeQuery {
  visit: (line: Line) => void;
}

const tour = changetype<Tour>(memory.data(offsetof<Tour>(), 8));

export function eachTenantQueue(visit: (queue: TenantQueue) => void): void {
  let level = levels.first;
  while (level) {
    let queue = level.queues.first;
    while (queue) {
      visit(queue);
      queue = queue.next<TenantQueue>();
    }
    level = level.next<Level>();
  }
}

/** In no order. */
export function eachLine(visit: (line: Line) => void): void {
  tour.visit = visit;
  tour.accepts = (_query: TreeQuery, line: Line): bool => {
    tour.visit(line);
    return false;
  };
  eachTenantQueue((queue: TenantQueue): void => queue.tree.each(tour));
}
