import { Label } from "../model/label";
import { HeldName, Name } from "../model/names";
import { Resource } from "../model/resource";
import { prefetchLines } from "../support/prefetch";
import { Supply } from "./supply";

/** What the index keeps in everything that it holds: workers, and its own nodes. */
@unmanaged
export class IndexEntry {
  /** The node that holds it, or 0. */
  parent: usize;
  lane: i32;
}

/** One of a worker's labels or taints. */
@unmanaged
export class WorkerLabel {
  /** Null for a taint. */
  key: Name | null;
  label: Label;
  /** The worker's position among the label's holders. */
  index: i32;
}

/** What a decision reads comes first, to share a cache line. The policy's own storage follows the record. */
@unmanaged
export class Worker extends IndexEntry {
  /** One block: the supplies, then their devices. */
  supplies: usize;
  /** Of the supplies alone. */
  supplyListBytes: u16;
  /** Of the whole block, in units of 4 bytes. */
  private supplyBlockSize: u16;
  /** Rises with each worker added, from 1, and breaks every tie. */
  order: u32;
  tasks: i32;
  /** It takes tasks while it has fewer than this: `maxTasks`, or 0 if it is draining. */
  taskLimit: i32;
  /** The bindings' number for it. */
  slot: i32;
  /** The lease taken last, or 0. The others are linked from it. */
  newestLease: usize;
  /** The next of the workers that the index has yet to catch up with, if `isChanged`. */
  nextChanged: Worker | null;
  /** The index rows that it is in. */
  rows: u64;
  labelCount: u16;
  labelAndTaintCount: u16;
  isChanged: bool;
  /** A search over several tasks has chosen it already, and the index is not to offer it again. */
  isExcluded: bool;
  /** Whether any of its supplies is only owed. */
  hasDebts: bool;
  draining: bool;

  maxTasks: f64;
  /** Labels, then taints. */
  labels: usize;
  /** Its position in the list of all workers. */
  index: i32;
  /** One more than its position among the freed workers, or 0. */
  freedIndex: i32;
  /** The first of the claims that reservations have on it, or 0. */
  claims: usize;
  /** How many tasks have started on it since the engine has had a queue. It wraps round. */
  starts: u32;
  /** The record of its id, while some task names it, or 0. */
  idName: usize;

  get isTainted(): bool {
    return this.labelAndTaintCount > this.labelCount;
  }

  /** Whether it takes tasks at all. */
  get isOpen(): bool {
    return this.tasks < this.taskLimit;
  }

  /** Whether a search may find it. @inline */
  get isSearchable(): bool {
    return this.tasks < select(0, this.taskLimit, this.isExcluded);
  }

  /** The bytes that the policy asked to have on each worker. They start as zeros. */
  policyStorage<T>(): T {
    return changetype<T>(changetype<usize>(this) + offsetof<Worker>());
  }

  /** A worker's supplies are made just after it, so they nearly always follow it in memory. @inline */
  prefetch(): void {
    prefetchLines(changetype<usize>(this), 5);
  }

  setAdmission(maxTasks: f64, draining: bool): void {
    this.maxTasks = maxTasks;
    this.draining = draining;
    // The conversion saturates.
    this.taskLimit = draining ? 0 : <i32>maxTasks;
  }

  get supplyCount(): i32 {
    return <i32>(<usize>this.supplyListBytes / offsetof<Supply>());
  }

  set supplyCount(count: i32) {
    this.supplyListBytes = <u16>(<usize>count * offsetof<Supply>());
  }

  get supplyBytes(): usize {
    return <usize>this.supplyBlockSize * sizeof<u32>();
  }

  set supplyBytes(bytes: usize) {
    this.supplyBlockSize = <u16>(bytes / sizeof<u32>());
    assert(this.supplyBytes === bytes);
  }

  get firstSupply(): Supply {
    return changetype<Supply>(this.supplies);
  }

  /** Just past the last supply. */
  get suppliesEnd(): Supply {
    return changetype<Supply>(this.supplies + this.supplyListBytes);
  }

  supplyAt(position: i32): Supply {
    return changetype<Supply>(this.supplies + <usize>position * offsetof<Supply>());
  }

  /** @inline */
  supplyOf(resource: Resource): Supply | null {
    const offset = resource.offsetHint;
    if (offset < <usize>this.supplyListBytes) {
      const hinted = changetype<Supply>(this.supplies + offset);
      if (hinted.resource === resource) return hinted;
    }
    return this.findSupply(resource);
  }

  private findSupply(resource: Resource): Supply | null {
    for (let supply = this.firstSupply; supply !== this.suppliesEnd; supply = supply.next) {
      if (supply.resource !== resource) continue;
      resource.offsetHint = changetype<usize>(supply) - this.supplies;
      return supply;
    }
    return null;
  }

  /** The supply of a resource that the worker is known to have. @inline */
  knownSupply(resource: Resource): Supply {
    if (!ASC_NO_ASSERT) assert(this.supplyOf(resource));
    const offset = resource.offsetHint;
    let supply = changetype<Supply>(this.supplies + select(offset, 0, offset < <usize>this.supplyListBytes));
    if (supply.resource === resource) return supply;
    // A call here would make every loop that this is in keep its variables on the stack.
    supply = this.firstSupply;
    while (supply.resource !== resource) supply = supply.next;
    return supply;
  }

  labelAt(position: i32): WorkerLabel {
    return changetype<WorkerLabel>(this.labels + <usize>position * offsetof<WorkerLabel>());
  }

  labelOf(key: Name | null): Label | null {
    for (let position = 0; position < <i32>this.labelCount; position++) {
      if (this.labelAt(position).key === key) return this.labelAt(position).label;
    }
    return null;
  }
}

/** One of the workers that have a resource or a label. */
export function holderAt(name: HeldName, position: i32): Worker {
  return changetype<Worker>(name.holders.at(position));
}
