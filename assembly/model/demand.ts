import { times } from "./amounts";
import { Resource } from "./resource";

/** What a task asks of one resource. */
@unmanaged
export class Demand {
  /** With `devices`, this is for each one, and 0 asks for the whole of each. */
  amount: i64;
  /** 0 for a plain quantity. */
  devices: i64;
  resource: Resource;
  /** The index's note: a worker must have this reading in this column, and so at least this code. */
  probeColumn: u16;
  probeCode: i16;
  probeAmount: i64;

  /** @inline */
  init(resource: Resource, devices: i64, amount: i64): void {
    this.resource = resource;
    this.devices = devices;
    this.amount = amount;
  }

  /** No worker gives it less in all. */
  get leastTotal(): i64 {
    if (this.devices === 0) return this.amount;
    return times(this.amount ? this.amount : max(this.resource.smallestDevice, 1), this.devices);
  }

  /** The most that it takes in all, where no device is larger than this. */
  totalUpTo(size: i64): i64 {
    const resource = this.resource;
    const each = max(min(size, resource.largestDevice), resource.smallestDevice);
    return this.dependsOnDevices ? times(each, this.devices) : this.leastTotal;
  }

  /** Whether its total differs between workers, because it asks for whole devices and they differ in size. */
  get dependsOnDevices(): bool {
    return this.amount === 0 && this.resource.smallestDevice !== this.resource.largestDevice;
  }
}
