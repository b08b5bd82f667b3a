import { freedVersion } from "../ledger/freed-workers";
import { Tenant } from "../ledger/tenants";
import { allocateZeroed, canSpare, free, isGuaranteed, permanent } from "../support/heap";
import { List } from "../support/list";
import { heapify, siftDown } from "../support/sort";
import { rules } from "./rules";
import { ShapeQueue } from "./shape-queue";
import { ShapeTree } from "./shape-tree";

/** The shape queues of one tenant at one priority. Within it, the order is that of submission. */
@unmanaged
export class TenantQueue {
  priority: f64;
  /** Tasks that arrived before this have been passed often enough to reserve room. */
  impatientBefore: f64;
  /** That of the latest task to join it. */
  lastArrival: f64;
  tenant: Tenant;
  /** The `freedVersion` at which none of its blocked shape queues could use the freed room. */
  exhaustedAt: u32;
  /** How many of its shape queues are backing off with a reservation. */
  reservingCount: i32;
  /**
   * Tasks have lost patience since it last reserved room. The first of them may do so even if its share has put the
   * tenant behind since.
   */
  isOwedRoom: bool;
  private padding: u16;

  get tree(): ShapeTree {
    return changetype<ShapeTree>(changetype<usize>(this) + offsetof<TenantQueue>());
  }

  /**
   * A start passes the tasks here that arrived before some point. This has the latest `patience` of those points, so a
   * task that arrived before them all has been passed that often. Once full, it is a heap with the earliest on top.
   */
  get passes(): List<f64> {
    return changetype<List<f64>>(changetype<usize>(this.tree) + offsetof<ShapeTree>());
  }

  /** Above 0 if its tasks go before the other's, and 0 if their arrivals decide. */
  leadOver(other: TenantQueue): f64 {
    if (this === other || this.priority !== other.priority) return this.priority - other.priority;
    return other.tenant.dominantShare - this.tenant.dominantShare;
  }

  /** Notes that a start has passed every task here that arrived before a point, if there is the memory. */
  notePassed(before: f64, patience: f64): void {
    if (before <= this.impatientBefore) return;
    const passes = this.passes;
    const isLater = (a: f64, b: f64): bool => a > b;
    if (passes.length < patience) {
      if (canSpare(<u64>(passes.length + 1) * 4 * sizeof<f64>())) passes.push(before);
      if (passes.length < patience) return;
      heapify<f64>(passes.data, passes.length, isLater);
    } else {
      passes.set(0, before);
      siftDown<f64>(passes.data, passes.length, 0, isLater);
    }
    this.isOwedRoom = this.isOwedRoom || passes.at(0) > this.impatientBefore;
    this.impatientBefore = passes.at(0);
  }
}

export const TENANT_QUEUE_BYTES = offsetof<TenantQueue>() + offsetof<ShapeTree>() + offsetof<List<f64>>();

/** By falling priority. */
export const tenantQueues = permanent<List<TenantQueue>>();

export function tenantQueueOf(queue: ShapeQueue): TenantQueue {
  return changetype<TenantQueue>(queue.tenantQueue);
}

/** Where the tenant queue is, or would go. */
function positionOf(priority: f64, tenant: Tenant): i32 {
  let start = 0;
  let end = tenantQueues.length;
  while (start < end) {
    const middle = (start + end) >> 1;
    const other = tenantQueues.at(middle);
    const isBefore =
      other.priority === priority
        ? changetype<usize>(other.tenant) < changetype<usize>(tenant)
        : other.priority > priority;
    if (isBefore) start = middle + 1;
    else end = middle;
  }
  return start;
}

/** Finds or makes one. */
export function openTenantQueue(priority: f64, tenant: Tenant): TenantQueue {
  const position = positionOf(priority, tenant);
  const found: TenantQueue | null = position < tenantQueues.length ? tenantQueues.at(position) : null;
  if (found && found.priority === priority && found.tenant === tenant) return found;
  assert(isGuaranteed());
  const opened = changetype<TenantQueue>(allocateZeroed(TENANT_QUEUE_BYTES));
  opened.priority = priority;
  opened.tenant = tenant;
  opened.exhaustedAt = freedVersion - 1;
  opened.impatientBefore = rules.patience === 0 ? Infinity : 0;
  tenant.retain();
  tenantQueues.insert(position, opened);
  return opened;
}

export function closeIfEmpty(tenantQueue: TenantQueue): void {
  if (!tenantQueue.tree.isEmpty) return;
  tenantQueues.removeAt(positionOf(tenantQueue.priority, tenantQueue.tenant));
  tenantQueue.passes.dispose();
  tenantQueue.tenant.release();
  free(changetype<usize>(tenantQueue), TENANT_QUEUE_BYTES);
}
