import { plus } from "../model/amounts";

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

/** The address of an amount for each device number. Where it may be 0, that stands for equal amounts. */
export type Parts = usize;

export function partAt(parts: Parts, device: i32): i64 {
  return load<i64>(parts + <usize>device * sizeof<i64>());
}

export function setPart(parts: Parts, device: i32, amount: i64): void {
  store<i64>(parts + <usize>device * sizeof<i64>(), amount);
}

/** One device's part of an amount on a set. Without `parts` it is split evenly, and the lowest numbers take any remainder. */
export function shareOn(amount: i64, set: DeviceSet, parts: Parts, device: i32): i64 {
  if (parts) return partAt(parts, device);
  const count = <i64>popcnt(set);
  if (count === 1) return amount;
  const position = <i64>popcnt(set & (deviceBit(device) - 1));
  return amount / count + <i64>(position < amount % count);
}

/**
 * One resource of one worker, as separate devices. What is free on each follows the record. If they are mixed, that is
 * followed by their `wholes` and their `sizes`.
 */
@unmanaged
export class Devices {
  /** Of the largest, or 1 if none is in service. */
  size: i64;
  /** The largest plain quantity that fits. */
  reach: i64;
  /** The devices that are in service and wholly free. */
  untouched: DeviceSet;
  /** Those that have anything free. */
  unfilled: DeviceSet;
  count: i32;
  /** How many are of size 1. A whole number of those may be asked for as a plain quantity. */
  unitCount: u8;
  /** Whether they differ in size, or some are out of service. */
  isMixed: bool;
  private padding: u16;

  static bytes(count: i32): usize {
    return offsetof<Devices>() + <usize>count * sizeof<i64>();
  }

  static bytesFor(count: i32, isMixed: bool): usize {
    return Devices.bytes(isMixed ? 3 * count : count);
  }

  get all(): DeviceSet {
    return u64.MAX_VALUE >> (64 - this.count);
  }

  free(device: i32): i64 {
    return load<i64>(changetype<usize>(this) + Devices.bytes(device));
  }

  private get frees(): Parts {
    return changetype<usize>(this) + Devices.bytes(0);
  }

  /** If they are mixed: what a task takes with the whole of each. For one adopted on a device out of service, that is `size`. */
  get wholes(): Parts {
    return changetype<usize>(this) + Devices.bytes(this.count);
  }

  /** Only if they are mixed. */
  get sizes(): Parts {
    return changetype<usize>(this) + Devices.bytes(2 * this.count);
  }

  /** 0 if it is out of service. */
  sizeOf(device: i32): i64 {
    return this.isMixed ? partAt(this.sizes, device) : this.size;
  }

  /** The untouched devices, if any one of them can stand for all. */
  get untouchedAlike(): DeviceSet {
    return this.isMixed ? 0 : this.untouched;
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
    if (this.isMixed) return this.findLargestFree();
    return this.untouched ? this.size : this.reach;
  }

  /** Sets up a new record. Each device has as much in use as the one of the same number in `old`, if there is one. */
  init(count: i32, size: i64, sizes: Parts, unit: i64, old: Devices | null): void {
    this.count = count;
    this.size = size ? size : unit;
    this.isMixed = sizes !== 0;
    this.unitCount = 0;
    this.untouched = 0;
    this.unfilled = 0;
    for (let device = 0; device < count; device++) {
      const own = sizes ? partAt(sizes, device) : size;
      const used = old && device < old.count ? old.sizeOf(device) - old.free(device) : 0;
      if (sizes) setPart(this.wholes, device, own ? own : this.size);
      if (sizes) setPart(this.sizes, device, own);
      this.unitCount += <u8>(own === unit);
      this.setFree(deviceBit(device), own - used);
    }
    this.survey(unit);
  }

  /** The same as `adjustEach`, for a set of one among devices that are not mixed. @inline */
  adjustOne(set: DeviceSet, amount: i64, sign: i64): void {
    const free = this.free(lowestDevice(set)) + sign * amount;
    this.setFree(set, free);
    if (sign < 0) this.findReach();
    else this.reach = select(this.untouchedReach, max(this.reach, free), this.untouched !== 0);
  }

  /** Adds an amount to what is free on a set of devices if `sign` is 1, and takes it away if -1. */
  adjustEach(set: DeviceSet, amount: i64, parts: Parts, sign: i64, unit: i64): void {
    const count = <i64>popcnt(set);
    const share = amount / count;
    let remainder = amount - share * count;
    for (let rest = set; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      const part = parts ? partAt(parts, device) : share + <i64>(remainder-- > 0);
      this.setFree(deviceBit(device), this.free(device) + sign * part);
    }
    if (this.isMixed) this.survey(unit);
    else this.findReach();
  }

  /** Works out the reach and `untouched` for any sizes. `setFree` and `findReach` go by one size. */
  private survey(unit: i64): void {
    let units: i64 = 0;
    let largest: i64 = 0;
    this.untouched = 0;
    for (let rest = this.unfilled; rest; rest &= rest - 1) {
      const device = lowestDevice(rest);
      const free = this.free(device);
      largest = max(largest, free);
      if (free !== this.sizeOf(device)) continue;
      this.untouched |= deviceBit(device);
      if (free === unit) units += unit;
    }
    this.reach = max(largest, units);
  }

  /** The reach while some device is untouched, unless they are mixed. @inline */
  private get untouchedReach(): i64 {
    return this.size * select(this.untouchedCount, 1, this.unitCount);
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

  /** The device with the least free that has room for a share, if any has. Lowest number on a tie. Not if mixed. @inline */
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
    return choose(this.frees, among, count, 1);
  }

  emptiest(among: DeviceSet, count: i64): DeviceSet {
    return choose(this.frees, among, count, -1);
  }

  /** Only if they are mixed. */
  smallest(among: DeviceSet, count: i64): DeviceSet {
    return choose(this.wholes, among, count, 1);
  }

  /** The parts of a task that takes the whole of some mixed devices, or 0 if they are equal. */
  partsOf(set: DeviceSet): Parts {
    return this.smallest(set, 1) === choose(this.wholes, set, 1, -1) ? 0 : this.wholes;
  }

  /** What a task takes with the whole of some mixed devices. */
  totalOf(set: DeviceSet): i64 {
    let total: i64 = 0;
    for (let rest = set; rest; rest &= rest - 1) total = plus(total, partAt(this.wholes, lowestDevice(rest)));
    return total;
  }

  /** The most that `count` separate devices can each give. */
  freeOnEachOf(count: i32): i64 {
    if (count > this.count) return 0;
    if (count <= <i64>popcnt(this.untouchedAlike)) return this.size;
    return this.free(lowestDevice(this.fullest(this.emptiest(this.all, count), 1)));
  }
}

function choose(amounts: Parts, among: DeviceSet, count: i64, direction: i64): DeviceSet {
  if (<i64>popcnt(among) <= count) return among;
  let chosen: DeviceSet = 0;
  for (let taken = 0; taken < count; taken++) chosen |= deviceBit(extreme(amounts, among & ~chosen, direction));
  return chosen;
}

function extreme(amounts: Parts, among: DeviceSet, direction: i64): i32 {
  let best = 0;
  let bestKey = i64.MAX_VALUE;
  for (let rest = among; rest; rest &= rest - 1) {
    const device = lowestDevice(rest);
    const key = direction * partAt(amounts, device);
    best = select(device, best, key < bestKey);
    bestKey = min(key, bestKey);
  }
  return best;
}
