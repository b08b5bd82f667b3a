import { INFINITE, MAX_AMOUNT, minus, TOO_DEEP } from "../model/amounts";
import { Resource } from "../model/resource";
import { DeviceSet, Devices, Parts } from "./devices";

/** In place of a position among the holders: the worker lists the resource, with a capacity of 0. */
export const NO_CAPACITY = -1;
/** The worker does not list the resource. The supply is there only while tasks hold some. */
export const ONLY_OWED = -2;

/** What a holding and a portion both say. */
interface Taking {
  readonly amount: i64;
  readonly parts: Parts;
}

/** How much one worker has of one resource. A worker's supplies are one dense array. */
@unmanaged
export class Supply {
  resource: Resource;
  /** Null for a plain quantity. Otherwise `capacity` and `free` are sums over these. */
  devices: Devices | null;
  /** Negative once more is held than there is. It stays INFINITE if the capacity is. */
  free: i64;
  capacity: i64;
  /** The worker's position among the resource's holders, or NO_CAPACITY or ONLY_OWED. */
  index: i32;

  get next(): Supply {
    return changetype<Supply>(changetype<usize>(this) + offsetof<Supply>());
  }

  /** Infinite and zero capacities are left out of every score. */
  get isScored(): bool {
    return <u64>(this.capacity - 1) < <u64>(INFINITE - 1);
  }

  /** The largest plain quantity that fits. @inline */
  get reach(): i64 {
    const devices = this.devices;
    return devices ? devices.reach : this.free;
  }

  /** Whether taking this much, fit or no fit, leaves every figure in range. */
  canOwe(amount: i64): bool {
    if (this.capacity === INFINITE) return true;
    if (!this.devices) return minus(this.free, amount) !== TOO_DEEP;
    // Devices that still have room can be filled afterwards, so the margin is wider.
    const used = <u64>(this.capacity - this.free);
    return used <= <u64>MAX_AMOUNT && amount <= MAX_AMOUNT - <i64>used;
  }

  /** Adds an amount, which may be negative, to what is free of a plain quantity. @inline */
  adjustFree(amount: i64): void {
    const free = this.free;
    if (free !== INFINITE) this.free = free + amount;
  }

  /** Adds a holding or a portion that is on devices to what is free on them if `sign` is 1, and takes it away if -1. @inline */
  adjustDevices<Taken extends Taking>(taken: Taken, set: DeviceSet, sign: i64): void {
    const devices = changetype<Devices>(assert(this.devices));
    const amount = taken.amount;
    this.free += sign * amount;
    if ((set & (set - 1)) | <u64>devices.isMixed)
      devices.adjustEach(set, amount, taken.parts, sign, this.resource.unit);
    else devices.adjustOne(set, amount, sign);
  }
}
