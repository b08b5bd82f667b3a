import { times } from "./amounts";
import { Devices } from "./devices";
import { Resource } from "./resource";
import { Stock } from "./stock";

/** What a task asks of one resource. */
@unmanaged
export class Demand {
  /** With `devices`, this is for each one, and 0 asks for the whole of each. */
  amount: i64;
  /** 0 for a plain quantity. */
  devices: i64;
  resource: Resource;

  /** How many of these devices it spans, or 0 if it can never be cut to their size. @inline */
  countOn(devices: Devices): i64 {
    if (this.devices) return this.amount <= devices.size ? this.devices : 0;
    if (this.amount <= devices.size) return 1;
    const unit = this.resource.unit;
    return devices.size === unit && this.amount % unit === 0 ? this.amount / unit : 0;
  }

  /** How much it takes of each device that it spans. */
  shareOf(devices: Devices): i64 {
    return this.amount === 0 ? devices.size : min(this.amount, devices.size);
  }

  /** How much it takes in all. A device that the worker lacks counts as 1. @inline */
  totalOn(stock: Stock): i64 {
    return this.devices === 0 ? this.amount : this.totalOverDevices(stock);
  }

  private totalOverDevices(stock: Stock): i64 {
    const devices = stock.devices;
    const whole = devices ? devices.size : this.resource.unit;
    return times(this.amount ? this.amount : whole, this.devices);
  }

  /** @inline */
  fits(stock: Stock): bool {
    const devices = stock.devices;
    if (this.devices === 0) return this.amount <= stock.reach && (devices === null || this.countOn(devices) > 0);
    return devices !== null && this.fitsDevices(devices);
  }

  fitsCapacity(stock: Stock): bool {
    const devices = stock.devices;
    if (!devices) return this.devices === 0 && this.amount <= stock.capacity;
    const count = this.countOn(devices);
    return count > 0 && count <= devices.count;
  }

  /** No worker gives it less in all. */
  get leastTotal(): i64 {
    if (this.devices === 0) return this.amount;
    return times(this.amount ? this.amount : max(this.resource.smallestDevice, 1), this.devices);
  }

  private fitsDevices(devices: Devices): bool {
    const count = this.countOn(devices);
    const share = this.shareOf(devices);
    if (count === 0) return false;
    if (share === devices.size) return count <= devices.untouched;
    return count === 1 ? share <= devices.largestFree : count <= <i64>popcnt(devices.withRoomFor(share));
  }
}
