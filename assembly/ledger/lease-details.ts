import { TaskShape } from "../model/task-shape";
import { groupOf, Membership } from "./spread-groups";
import { DEFAULT_TENANT, Tenant, tenantOf } from "./tenants";
import { Worker } from "./worker";

/** What a lease remembers for the queue and for spread rules. Most leases need none of it. Its memberships follow. */
@unmanaged
export class LeaseDetails {
  priority: f64;
  /** The number of its gang's first lease. The others' numbers follow that one. */
  gangStart: u64;
  /** How long it is expected to run at most, or NaN. */
  duration: f64;
  /** 0 if it is in no gang. */
  gangSize: i32;
  groupCount: u16;
  /** It has been told to go, and keeps its room until it is released. */
  isEvicted: bool;
  /** Whether the address of its shape follows its memberships. */
  isMovable: bool;
  tenant: Tenant;

  /** The rest is for an engine that has a queue. These are the addresses of its neighbours among its tenant's leases. */
  olderOfTenant: usize;
  newerOfTenant: usize;
  /** Its worker's and its tenant's `starts` once it had started. */
  workerOrdinal: u32;
  tenantOrdinal: u32;
  /** The addresses of its `Ending` and its `Stake`, or 0. */
  ending: usize;
  stake: usize;

  static bytes(groupCount: i32): usize {
    return offsetof<LeaseDetails>() + <usize>groupCount * offsetof<Membership>();
  }

  static bytesFor(shape: TaskShape): usize {
    let groupCount = 0;
    for (let i = 0; i < shape.spreads.length; i++) groupCount += <i32>isFirstOfGroup(shape, i);
    return LeaseDetails.bytes(groupCount) + <usize>shape.isMovable * sizeof<usize>();
  }

  /** Of the record and all that follows it. */
  get ownBytes(): usize {
    return LeaseDetails.bytes(this.groupCount) + <usize>this.isMovable * sizeof<usize>();
  }

  /** What a movable task asks for now, without the queue's fields. It is resident, and retained. */
  get shape(): TaskShape | null {
    return this.isMovable ? load<TaskShape | null>(changetype<usize>(this.membership(this.groupCount))) : null;
  }

  set shape(shape: TaskShape | null) {
    store<TaskShape | null>(changetype<usize>(this.membership(this.groupCount)), shape);
  }

  membership(position: i32): Membership {
    return changetype<Membership>(changetype<usize>(this) + LeaseDetails.bytes(position));
  }

  /** Fills a block of `bytesFor(shape)`. */
  init(shape: TaskShape, worker: Worker): void {
    this.priority = shape.priority;
    this.gangStart = 0;
    this.gangSize = 0;
    this.groupCount = 0;
    this.isEvicted = false;
    this.duration = shape.duration;
    this.tenant = tenantOf(shape);
    this.tenant.retain();
    for (let i = 0; i < shape.spreads.length; i++) {
      if (!isFirstOfGroup(shape, i)) continue;
      const membership = this.membership(this.groupCount++);
      membership.group = groupOf(shape.spreads.at(i));
      membership.group.retain();
      membership.worker = worker;
      membership.lease = 0;
    }
    this.isMovable = shape.isMovable;
    if (shape.isMovable) this.shape = null;
  }

  dispose(): void {
    const shape = this.shape;
    if (shape) shape.release();
    this.tenant.release();
    for (let i = 0; i < <i32>this.groupCount; i++) this.membership(i).group.release();
  }

  joinGroups(): void {
    for (let i = 0; i < <i32>this.groupCount; i++) this.membership(i).group.join(this.membership(i));
  }

  leaveGroups(): void {
    for (let i = 0; i < <i32>this.groupCount; i++) this.membership(i).group.leave(this.membership(i));
  }

  joinGang(start: u64, size: i32, priority: f64): void {
    this.gangStart = start;
    this.gangSize = size;
    this.priority = priority;
  }

  isInGangOf(other: LeaseDetails): bool {
    return this.gangSize > 0 && other.gangSize > 0 && this.gangStart === other.gangStart;
  }
}

export const DEFAULT_DETAILS = changetype<LeaseDetails>(memory.data(offsetof<LeaseDetails>(), 8));
DEFAULT_DETAILS.tenant = DEFAULT_TENANT;
DEFAULT_DETAILS.duration = NaN;

/** Whether a spread rule is the first of the task's to name its group. */
function isFirstOfGroup(shape: TaskShape, position: i32): bool {
  for (let i = 0; i < position; i++) {
    if (shape.spreads.at(i).group === shape.spreads.at(position).group) return false;
  }
  return true;
}

/** @inline */
export function needsDetails(shape: TaskShape): bool {
  if (!shape.hasOptions) return false;
  if (shape.isMovable) return true;
  return shape.priority !== 0 || tenantOf(shape) !== DEFAULT_TENANT || shape.spreads.length > 0 || shape.duration >= 0;
}
