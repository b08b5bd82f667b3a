/** A set of device numbers, one bit each. */
export type DeviceSet = u64;

export function lowestDevice(set: DeviceSet): i32 {
  return <i32>ctz(set);
}

export function deviceBit(device: i32): DeviceSet {
  return (<u64>1) << device;
}

/** One device's part of an amount that is split evenly over a set. The lowest numbers take any remainder. @inline */
export function shareOn(amount: i64, set: DeviceSet, device: i32): i64 {
  const count = <i64>popcnt(set);
  if (count === 1) return amount;
  const position = <i64>popcnt(set & (deviceBit(device) - 1));
  return amount / count + <i64>(position < amount % count);
}

/** One resource of one worker, as separate devices of one size. What is free on each follows the record. */
@unmanaged
export class Devices {
  size: i64;
  /** The most that is free on any one. */
  largestFree: i64;
  count: i32;
  untouched: i32;

  static bytes(count: i32): usize {
    return offsetof<Devices>() + <usize>count * sizeof<i64>();
  }

  get all(): DeviceSet {
    return u64.MAX_VALUE >> (64 - this.count);
  }

  free(device: i32): i64 {
    return load<i64>(changetype<usize>(this) + Devices.bytes(device));
  }

  /** Call `recount` after the last change. */
  setFree(device: i32, free: i64): void {
    store<i64>(changetype<usize>(this) + Devices.bytes(device), free);
  }

  recount(): void {
    let largestFree = i64.MIN_VALUE;
    let untouched = 0;
    for (let device = 0; device < this.count; device++) {
      largestFree = max(largestFree, this.free(device));
      untouched += <i32>(this.free(device) === this.size);
    }
    this.largestFree = largestFree;
    this.untouched = untouched;
  }

  /** Adds an amount to what is free on a set of devices if `sign` is 1, and takes it away if -1. */
  adjust(set: DeviceSet, amount: i64, sign: i64): void {
    for (let rest = set; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      this.setFree(device, this.free(device) + sign * shareOn(amount, set, device));
    }
    this.recount();
  }

  withRoomFor(share: i64): DeviceSet {
    let set: DeviceSet = 0;
    for (let device = 0; device < this.count; device++) set |= (<u64>(this.free(device) >= share)) << device;
    return set;
  }

  /** The device with the least free that has room for a share, which one must. Lowest number on a tie. @inline */
  fullestWith(share: i64): i32 {
    let best = 0;
    let leastSpare = u64.MAX_VALUE;
    for (let device = 0; device < this.count; device++) {
      // A shortfall wraps round to more than any room.
      const spare = <u64>(this.free(device) - share);
      best = select(device, best, spare < leastSpare);
      leastSpare = min(spare, leastSpare);
    }
    return best;
  }

  /** Up to `count` of the given devices, least free first, lowest number on a tie. */
  fullest(among: DeviceSet, count: i64): DeviceSet {
    return this.choose(among, count, 1);
  }

  emptiest(count: i64): DeviceSet {
    return this.choose(this.all, count, -1);
  }

  /** The most that `count` separate devices can each give. */
  freeOnEachOf(count: i32): i64 {
    if (count > this.count) return 0;
    if (count <= this.untouched) return this.size;
    return this.free(lowestDevice(this.fullest(this.emptiest(count), 1)));
  }

  private choose(among: DeviceSet, count: i64, direction: i64): DeviceSet {
    if (<i64>popcnt(among) <= count) return among;
    let chosen: DeviceSet = 0;
    for (let taken = 0; taken < count; taken++) chosen |= deviceBit(this.extreme(among & ~chosen, direction));
    return chosen;
  }

  private extreme(among: DeviceSet, direction: i64): i32 {
    let best = 0;
    let bestKey = i64.MAX_VALUE;
    for (let rest = among; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      const key = direction * this.free(device);
      best = select(device, best, key < bestKey);
      bestKey = min(key, bestKey);
    }
    return best;
  }
}
