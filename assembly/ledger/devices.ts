/** A set of device numbers, one bit each. */
export type DeviceSet = u64;

export function lowestDevice(set: DeviceSet): i32 {
  return <i32>ctz(set);
}

export function deviceBit(device: i32): DeviceSet {
  return (<u64>1) << device;
}

/** @inline */
function withMember(set: DeviceSet, bit: DeviceSet, isMember: bool): DeviceSet {
  return select(set | bit, set & ~bit, isMember);
}

/** One device's part of an amount that is split evenly over a set. The lowest numbers take any remainder. */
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
  /** The largest plain quantity that fits. */
  reach: i64;
  /** The devices that are wholly free. */
  untouched: DeviceSet;
  /** Those that have anything free. */
  unfilled: DeviceSet;
  count: i32;
  /** Whether their size is 1, so that a whole number may be asked of them as a plain quantity. */
  areUnits: bool;
  private padding: u16;

  static bytes(count: i32): usize {
    return offsetof<Devices>() + <usize>count * sizeof<i64>();
  }

  get all(): DeviceSet {
    return u64.MAX_VALUE >> (64 - this.count);
  }

  free(device: i32): i64 {
    return load<i64>(changetype<usize>(this) + Devices.bytes(device));
  }

  get untouchedCount(): i64 {
    return <i64>popcnt(this.untouched);
  }

  /** What is free in all, leaving out any device that is overdrawn. */
  get usable(): i64 {
    let sum: i64 = 0;
    for (let device = 0; device < this.count; device++) sum += max(this.free(device), 0);
    return sum;
  }

  /** The most that is free on any one, or 0. */
  get largestFree(): i64 {
    return this.untouched ? this.size : this.reach;
  }

  /** Sets up a new record. Each device has as much in use as the one of the same number in `old`, if there is one. */
  init(count: i32, size: i64, unit: i64, old: Devices | null): void {
    this.count = count;
    this.size = size;
    this.areUnits = size === unit;
    this.untouched = 0;
    this.unfilled = 0;
    for (let device = 0; device < count; device++) {
      const used = old && device < old.count ? old.size - old.free(device) : 0;
      this.setFree(deviceBit(device), size - used);
    }
    this.findReach();
  }

  /** Adds an amount to what is free on a set of devices if `sign` is 1, and takes it away if -1. @inline */
  adjust(set: DeviceSet, amount: i64, sign: i64): void {
    if (set & (set - 1)) {
      this.adjustSeveral(set, amount, sign);
      return;
    }
    const free = this.free(lowestDevice(set)) + sign * amount;
    this.setFree(set, free);
    if (sign < 0) this.findReach();
    else this.reach = select(this.untouchedReach, max(this.reach, free), this.untouched !== 0);
  }

  private adjustSeveral(set: DeviceSet, amount: i64, sign: i64): void {
    const count = <i64>popcnt(set);
    const share = amount / count;
    let remainder = amount - share * count;
    for (let rest = set; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      this.setFree(deviceBit(device), this.free(device) + sign * (share + <i64>(remainder-- > 0)));
    }
    this.findReach();
  }

  /** The reach while some device is untouched. @inline */
  private get untouchedReach(): i64 {
    return this.size * select(this.untouchedCount, 1, this.areUnits);
  }

  /** For a set of one device. @inline */
  private setFree(device: DeviceSet, free: i64): void {
    store<i64>(changetype<usize>(this) + Devices.bytes(lowestDevice(device)), free);
    this.untouched = withMember(this.untouched, device, free === this.size);
    this.unfilled = withMember(this.unfilled, device, free > 0);
  }

  /** @inline */
  private findReach(): void {
    this.reach = this.untouched ? this.untouchedReach : this.findLargestFree();
  }

  /** @inline */
  private findLargestFree(): i64 {
    let largest: i64 = 0;
    for (let rest = this.unfilled; rest; rest &= rest - 1) largest = max(largest, this.free(lowestDevice(rest)));
    return largest;
  }

  withRoomFor(share: i64): DeviceSet {
    let set: DeviceSet = 0;
    for (let device = 0; device < this.count; device++) set |= (<u64>(this.free(device) >= share)) << device;
    return set;
  }

  /** The device with the least free that has room for a share, which one must. Lowest number on a tie. @inline */
  fullestWith(share: i64): i32 {
    let best = lowestDevice(this.untouched);
    let leastSpare = <u64>this.size;
    // No touched device has room for the whole of one, and any that has room is fuller than an untouched one.
    for (
      let rest = select<DeviceSet>(0, this.unfilled & ~this.untouched, share === this.size);
      rest;
      rest &= rest - 1
    ) {
      const device = lowestDevice(rest);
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
    if (count <= this.untouchedCount) return this.size;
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
