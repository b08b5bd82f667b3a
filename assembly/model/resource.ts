import { MAX_DECIMALS, NameKind } from "../protocol";
import { cacheName, HeldName } from "./names";
import { Total } from "./total";

/** A resource's scale is worth 10^5 × 2^POINT_BITS points, so five-decimal amounts over it are whole points. */
export const POINT_BITS = 36;

/** A resource name, and what the pool knows about it. Its holders are the workers with some capacity. */
@unmanaged
export class Resource extends HeldName {
  /** How many of its smallest units make 1. */
  unit: i64;
  /** Bounds on the sizes of its devices, which may be loose once workers have gone. 0 while it has none. */
  smallestDevice: i64;
  largestDevice: i64;
  /** Where in a worker's supplies it was last found. Workers tend to list resources in the same order. */
  offsetHint: usize;

  deviceHolders: i32;
  /** Holders whose devices in service are all of size 1. */
  unitDeviceHolders: i32;
  /** Holders whose devices differ in size, or are partly out of service. */
  mixedHolders: i32;
  infiniteHolders: i32;

  /** Scores divide by 2 to this power. */
  scale: i32;
  /** An amount's points are (amount >> pointsShift) * pointsFactor. Both follow from the scale and the unit. */
  pointsShift: i64;
  pointsFactor: i64;
  /** The scale that today's largest holder calls for, unless `largestHolders` is 0. */
  wantedScale: i32;
  largestHolders: i32;
  /** Whether it is in the list of resources whose scale needs another look. */
  unsettled: bool;
  nextUnsettled: Resource | null;

  /** The first of its columns in the index, or 0. */
  column: usize;
  /** The index's note: the place of its reach in the first group of columns, or 0. */
  reachPlace: u64;

  /** Whether it has ever been the anchor of some waiting tasks. */
  isAnchor: bool;
  /** The tenant's account of it that was used last, or 0. */
  accountHint: usize;

  /** How many workers list it or owe it, and its neighbours among the resources that some worker does. */
  supplyCount: i32;
  previousInPool: Resource | null;
  nextInPool: Resource | null;

  private capacityHigh: i64;
  private capacityLow: i64;
  private heldHigh: i64;
  private heldLow: i64;
  private drainedHigh: i64;
  private drainedLow: i64;

  /** Whether some holder may give a plain quantity as several devices. */
  get mayHaveUnitDevices(): bool {
    return this.unitDeviceHolders > 0 || (this.mixedHolders > 0 && this.smallestDevice <= this.unit);
  }

  /** Its scale, in its smallest units. */
  get scaleAmount(): f64 {
    return <f64>this.unit * reinterpret<f64>((<u64>(1023 + this.scale)) << 52);
  }

  /** The sum of every finite capacity. */
  get capacity(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Resource>("capacityHigh"));
  }

  /** The sum of what leases hold, once usage is counted. */
  get held(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Resource>("heldHigh"));
  }

  /** What is free on the workers that are draining, once the engine has a queue. */
  get drained(): Total {
    return changetype<Total>(changetype<usize>(this) + offsetof<Resource>("drainedHigh"));
  }

  setDecimals(decimals: i32): void {
    this.unit = powerOfTen(decimals);
    this.setScale(this.scale);
  }

  setScale(scale: i32): void {
    this.scale = scale;
    this.pointsShift = max(scale - POINT_BITS, 0);
    this.pointsFactor = (powerOfTen(MAX_DECIMALS) / this.unit) << max(POINT_BITS - scale, 0);
  }
}

function powerOfTen(exponent: i32): i64 {
  let power: i64 = 1;
  for (let i = 0; i < exponent; i++) power *= 10;
  return power;
}

export function cacheResource(text: usize): Resource {
  const resource = cacheName<Resource>(NameKind.Resource, null, text);
  if (resource.unit === 0) resource.setDecimals(MAX_DECIMALS);
  return resource;
}
