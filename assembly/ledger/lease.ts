import { Name } from "../model/names";
import { Resource } from "../model/resource";
import { DeviceSet, Parts } from "./devices";
import { DEFAULT_DETAILS, LeaseDetails } from "./lease-details";
import { Tenant } from "./tenants";
import { Worker } from "./worker";

const ON_DEVICES: usize = 1;
const HAS_PARTS: usize = 2;
/** Of a holding that is not on devices. */
export const PLAIN_BYTES: usize = 12;
const PARTS: usize = PLAIN_BYTES + sizeof<DeviceSet>();

/** Parts are kept up to the set's highest device. */
function partBytes(devices: DeviceSet): usize {
  return <usize>(64 - clz(devices)) * sizeof<i64>();
}

/** What a lease holds of one resource. There are millions of these, so only those on devices pay for a device set. */
@unmanaged
export class Holding {
  /** In all. It is split evenly over its devices, unless it has parts. */
  amount: i64;
  /** The resource, with ON_DEVICES and HAS_PARTS in its lowest bits. */
  private tagged: usize;

  /** @inline */
  static bytesOnDevices(devices: DeviceSet, parts: Parts): usize {
    return parts ? PARTS + partBytes(devices) : PARTS;
  }

  get resource(): Resource {
    return changetype<Resource>(this.tagged & ~(ON_DEVICES | HAS_PARTS));
  }

  get isOnDevices(): bool {
    return (this.tagged & ON_DEVICES) !== 0;
  }

  /** @inline */
  get devices(): DeviceSet {
    return this.tagged & ON_DEVICES ? load<DeviceSet>(changetype<usize>(this), PLAIN_BYTES) : 0;
  }

  /** Only whole devices of different sizes have them. They are its own, since the worker's sizes may change. @inline */
  get parts(): Parts {
    return this.tagged & HAS_PARTS ? changetype<usize>(this) + PARTS : 0;
  }

  /** @inline */
  get next(): Holding {
    let bytes = PLAIN_BYTES;
    if (this.tagged & ON_DEVICES) bytes = this.tagged & HAS_PARTS ? PARTS + partBytes(this.devices) : PARTS;
    return changetype<Holding>(changetype<usize>(this) + bytes);
  }

  /** The same for one that is known not to be on devices. @inline */
  get nextAfterPlain(): Holding {
    return changetype<Holding>(changetype<usize>(this) + PLAIN_BYTES);
  }

  /** Returns the holding after it. @inline */
  write(resource: Resource, amount: i64): Holding {
    this.amount = amount;
    this.tagged = changetype<usize>(resource);
    return this.nextAfterPlain;
  }

  /** @inline */
  writeOnDevices(resource: Resource, amount: i64, devices: DeviceSet, parts: Parts): Holding {
    this.amount = amount;
    this.tagged = changetype<usize>(resource) | ON_DEVICES;
    store<DeviceSet>(changetype<usize>(this), devices, PLAIN_BYTES);
    return parts ? this.writeParts(parts) : changetype<Holding>(changetype<usize>(this) + PARTS);
  }

  private writeParts(parts: Parts): Holding {
    this.tagged |= HAS_PARTS;
    memory.copy(this.parts, parts, partBytes(this.devices));
    return this.next;
  }
}

/** The id of a task that is held, or that waits in the queue. */
@unmanaged
export class TaskId extends Name {
  lease: Lease | null;
  /** While it waits, the address of its submission. */
  submission: usize;
}

export enum LeaseState {
  /** It takes room on its worker, and counts toward its tenant and its spread groups. */
  Active = 0,
  /** The transaction has evicted it, or supposes that it has ended. */
  Suspended = 1,
  /** It stands for reserved room, which belongs to no task yet. */
  RoomOnly = 2,
}

/** One task on one worker. Its holdings follow the record, and then its details, if it has any. */
@unmanaged
export class Lease {
  /** The low half of its number. Numbers are issued in sequence, so it needs no mixing. */
  hash: u32;
  private highHalf: u32;
  chain: Lease | null;
  worker: Worker;
  /** Its neighbours among the worker's leases. */
  older: Lease | null;
  newer: Lease | null;
  id: TaskId | null;
  /** Of the record and its holdings. */
  baseBytes: u16;
  /** A LeaseState. */
  state: u8;
  hasDetails: bool;

  get number(): u64 {
    return load<u64>(changetype<usize>(this));
  }

  set number(number: u64) {
    store<u64>(changetype<usize>(this), number);
  }

  get isSuspended(): bool {
    return this.state === <u8>LeaseState.Suspended;
  }

  get first(): Holding {
    return changetype<Holding>(changetype<usize>(this) + offsetof<Lease>());
  }

  /** Just past the last holding. */
  get end(): Holding {
    return changetype<Holding>(changetype<usize>(this) + this.baseBytes);
  }

  get holdingCount(): i32 {
    let count = 0;
    for (let holding = this.first; holding !== this.end; holding = holding.next) count++;
    return count;
  }

  /** A lease that has none of its own reads the defaults. */
  get details(): LeaseDetails {
    return this.hasDetails ? changetype<LeaseDetails>(this.end) : DEFAULT_DETAILS;
  }

  get priority(): f64 {
    return this.details.priority;
  }

  get tenant(): Tenant {
    return this.details.tenant;
  }

  /** @inline */
  get bytes(): usize {
    return <usize>this.baseBytes + (this.hasDetails ? this.details.ownBytes : 0);
  }

  holdingOf(resource: Resource): Holding | null {
    for (let holding = this.first; holding !== this.end; holding = holding.next) {
      if (holding.resource === resource) return holding;
    }
    return null;
  }
}

export function newestLease(worker: Worker): Lease | null {
  return changetype<Lease | null>(worker.newestLease);
}
