import { Label, Tag } from "./label";
import { Name } from "./names";
import { Resource } from "./resource";
import { Stock } from "./stock";

/** What the index keeps in everything that it holds: workers, and its own nodes. */
@unmanaged
export class Entry {
  /** The node that holds it, or 0. */
  parent: usize;
  lane: i32;
  /** Where it sorts. */
  key: u64;
}

@unmanaged
export class Worker extends Entry {
  /** One block: the stocks, then their devices. */
  stocks: usize;
  stockCount: i32;
  /** Rises with each worker added, from 1, and breaks every tie. */
  order: u32;
  tasks: i32;
  /** The bindings' number for it. */
  slot: i32;
  /** The lease taken last, or 0. The others are linked from it. */
  newestLease: usize;
  maxTasks: f64;
  /** The index rows that it is in. */
  rows: u64;
  draining: bool;
  /** A search over several tasks has it in hand, and the index is not to offer it again. */
  isSetAside: bool;
  labelCount: u16;
  /** Labels, then taints. */
  tags: usize;
  tagCount: i32;
  stockBytes: usize;
  /** Its position in the list of all workers. */
  seat: i32;
  /** One more than its position among the workers that have gained room, or 0. */
  roomierSeat: i32;
  /** The claim that holds room on it, or 0. */
  claim: usize;
  /** For min-fragmentation, as of its last change. */
  price: f32;
  leftover: f64;
  waste: f64;

  get isTainted(): bool {
    return this.tagCount > <i32>this.labelCount;
  }

  /** Whether a search may find it. */
  get isOffered(): bool {
    return this.isOpen && !this.isSetAside;
  }

  /** Whether it takes tasks at all. */
  get isOpen(): bool {
    return !this.draining && <f64>this.tasks < this.maxTasks;
  }

  stockAt(position: i32): Stock {
    return changetype<Stock>(this.stocks + <usize>position * offsetof<Stock>());
  }

  /** @inline */
  stockOf(resource: Resource): Stock | null {
    const hint = resource.positionHint;
    return hint < this.stockCount && this.stockAt(hint).resource === resource
      ? this.stockAt(hint)
      : this.findStock(resource);
  }

  private findStock(resource: Resource): Stock | null {
    for (let position = 0; position < this.stockCount; position++) {
      if (this.stockAt(position).resource !== resource) continue;
      resource.positionHint = position;
      return this.stockAt(position);
    }
    return null;
  }

  /** The stock of a resource that the worker is known to have. @inline */
  heldStock(resource: Resource): Stock {
    return changetype<Stock>(assert(this.stockOf(resource)));
  }

  tagAt(position: i32): Tag {
    return changetype<Tag>(this.tags + <usize>position * offsetof<Tag>());
  }

  labelOf(key: Name | null): Label | null {
    for (let position = 0; position < <i32>this.labelCount; position++) {
      if (this.tagAt(position).key === key) return this.tagAt(position).label;
    }
    return null;
  }
}
