import { INFINITE, MAX_AMOUNT, minus, TOO_DEEP } from "./amounts";
import { DeviceSet, Devices } from "./devices";
import { Resource } from "./resource";

/** One worker's supply of one resource. A worker's stocks are one dense array. */
@unmanaged
export class Stock {
  resource: Resource;
  /** Null for a plain quantity. Otherwise `capacity` and `free` are sums over these. */
  devices: Devices | null;
  /** Negative once more is held than there is. It stays INFINITE if the capacity is. */
  free: i64;
  capacity: i64;
  /** The worker's position among the resource's holders, or one of the two values below. */
  seat: i32;
  /** How many leases hold some. */
  users: i32;

  /** Infinite and zero capacities are left out of every score. */
  get isScored(): bool {
    return <u64>(this.capacity - 1) < <u64>(INFINITE - 1);
  }

  /** The largest plain quantity that fits. @inline */
  get reach(): i64 {
    const devices = this.devices;
    if (!devices) return this.free;
    const combines = devices.size === this.resource.unit && devices.untouched > 0;
    return combines ? devices.size * devices.untouched : devices.largestFree;
  }

  /** Whether taking this much, fit or no fit, leaves every figure in range. */
  canOwe(amount: i64): bool {
    if (this.capacity === INFINITE) return true;
    if (!this.devices) return minus(this.free, amount) !== TOO_DEEP;
    // Devices that still have room can be filled afterwards, so the margin is wider.
    const used = <u64>(this.capacity - this.free);
    return used <= <u64>MAX_AMOUNT && amount <= MAX_AMOUNT - <i64>used;
  }

  /** @inline */
  take(amount: i64, from: DeviceSet): void {
    this.users++;
    this.adjust(amount, from, -1);
  }

  /** @inline */
  giveBack(amount: i64, to: DeviceSet): void {
    this.users--;
    this.adjust(amount, to, 1);
  }

  /** @inline */
  adjust(amount: i64, set: DeviceSet, sign: i64): void {
    if (this.capacity !== INFINITE) this.free += sign * amount;
    const devices = this.devices;
    if (devices) devices.adjust(set, amount, sign);
  }
}

/** The worker lists the resource, with a capacity of 0. */
export const SEAT_NONE = -1;
/** The worker does not list the resource. The stock is there only while tasks hold some. */
export const SEAT_OWED = -2;
