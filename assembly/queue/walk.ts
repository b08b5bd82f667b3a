// Going through the tenant queues in order, past those whose summaries show that they have nothing for the search.

import { TreapNode } from "../support/treap";
import { Line } from "./line";
import { TreeQuery } from "./line-tree";
import { Sieve } from "./sieve";
import { Summarised, Summary } from "./summary";
import { Level, levels, TenantQueue, tenantQueueCount } from "./tenant-queue";

/** So many tenant queues' trees answer as quickly as their classes would. */
const FEW_QUEUES = 4;

/** A search of the whole queue. A caller extends it with what its tests need. */
@unmanaged
export class Walk extends TreeQuery {
  /** It ends after this priority, and there after this tenant queue, if it has one. */
  private lowestPriority: f64;
  private last: TenantQueue | null;
  private isOver: bool;
  /** It visits the tenant queues that have one of the first flags, or one of the second and a class that passes. */
  private anyFlags: u32;
  private sievedFlags: u32;
  private classSieve: Sieve;
  visit: (walk: Walk, queue: TenantQueue) => Line | null;

  aim(anyFlags: u32, sievedFlags: u32, sieve: Sieve): void {
    this.anyFlags = anyFlags;
    this.sievedFlags = sievedFlags;
    this.classSieve = sieve;
    this.endAfter(-Infinity, null);
  }

  endAfter(priority: f64, last: TenantQueue | null): void {
    this.lowestPriority = priority;
    this.last = last;
  }

  /** The first line that a visit returns. */
  run(): Line | null {
    const top = levels.first;
    this.isOver = false;
    if (tenantQueueCount === 1) return this.visit(this, changetype<TenantQueue>(changetype<Level>(top).queues.first));
    return this.searchUnder(levels.root, true);
  }

  /** @inline */
  private mayFindIn(summary: Summary): bool {
    if (summary.flags & this.anyFlags) return true;
    if (!(summary.flags & this.sievedFlags)) return false;
    return tenantQueueCount <= FEW_QUEUES || this.classSieve.passesAnyOf(summary);
  }

  private searchUnder(root: TreapNode | null, areLevels: bool): Line | null {
    let node = changetype<Summarised | null>(root);
    while (node && !this.isOver && this.mayFindIn(node.total)) {
      let line = this.searchUnder(node.left, areLevels);
      if (!line && !this.isOver)
        line = areLevels ? this.searchLevel(changetype<Level>(node)) : this.searchQueue(changetype<TenantQueue>(node));
      if (line) return line;
      node = changetype<Summarised | null>(node.right);
    }
    return null;
  }

  private searchLevel(level: Level): Line | null {
    this.isOver = level.priority < this.lowestPriority;
    if (this.isOver || !this.mayFindIn(level.own)) return null;
    level.putInOrder();
    return this.searchUnder(level.queues.root, false);
  }

  private searchQueue(queue: TenantQueue): Line | null {
    const last = this.last;
    this.isOver = last !== null && queue.level === last.level && last.precedes(queue);
    return !this.isOver && this.mayFindIn(queue.own) ? this.visit(this, queue) : null;
  }
}
