import { DeviceSet } from "./devices";
import { Name } from "./names";
import { Resource } from "./resource";
import { DEFAULT_TENANT, Tenant } from "./tenants";
import { Terms } from "./terms";
import { Worker } from "./worker";

const ON_DEVICES: usize = 1;
const PLAIN_BYTES: usize = 12;

/** What a lease holds of one resource. There are millions of these, so only those on devices pay for a device set. */
@unmanaged
export class Holding {
  /** In all, split evenly over its devices. */
  amount: i64;
  /** The resource, with ON_DEVICES in its lowest bit. */
  private tagged: usize;

  static bytes(onDevices: bool): usize {
    return PLAIN_BYTES + <usize>onDevices * sizeof<DeviceSet>();
  }

  get resource(): Resource {
    return changetype<Resource>(this.tagged & ~ON_DEVICES);
  }

  get devices(): DeviceSet {
    return this.tagged & ON_DEVICES ? load<DeviceSet>(changetype<usize>(this), PLAIN_BYTES) : 0;
  }

  get next(): Holding {
    return changetype<Holding>(changetype<usize>(this) + Holding.bytes(<bool>(this.tagged & ON_DEVICES)));
  }

  /** @inline */
  write(resource: Resource, amount: i64, devices: DeviceSet): void {
    this.amount = amount;
    this.tagged = changetype<usize>(resource) | <usize>(devices !== 0);
    if (devices) store<DeviceSet>(changetype<usize>(this), devices, PLAIN_BYTES);
  }
}

/** The id of a task that is held, or that waits in the queue. */
@unmanaged
export class TaskId extends Name {
  lease: Lease | null;
  /** While it waits, the bindings' number for its ticket. */
  ticket: i32;
}

/** One task on one worker. Its holdings follow the record. */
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
  terms: Terms | null;
  /** Of the whole record. */
  bytes: u16;
  /** A search is trying out what its eviction would allow. */
  isSuspended: bool;
  private padding: u8;

  get priority(): f64 {
    const terms = this.terms;
    return terms ? terms.priority : 0;
  }

  get tenant(): Tenant {
    const terms = this.terms;
    return terms ? terms.tenant : DEFAULT_TENANT;
  }

  get number(): u64 {
    return load<u64>(changetype<usize>(this));
  }

  set number(number: u64) {
    store<u64>(changetype<usize>(this), number);
  }

  get first(): Holding {
    return changetype<Holding>(changetype<usize>(this) + offsetof<Lease>());
  }

  /** Just past the last holding. */
  get end(): Holding {
    return changetype<Holding>(changetype<usize>(this) + this.bytes);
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
