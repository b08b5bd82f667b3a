// A demand vector has amounts of a few common resources, which SIMD compares at once. A shape queue's says what it
// needs at least, and a filter's what there is at most. They are doubles: rounding keeps their order, so a filter
// never hides a task that fits.

import { Supply } from "../ledger/supply";
import { headroom, NO_QUOTA, Tenant } from "../ledger/tenants";
import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { isCommon } from "../match/index/upkeep";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Slice } from "../support/slice";

export const DIMENSIONS = 6;
export const VECTOR_BYTES: usize = 48;

/** In a dimension's lowest bit: it counts a resource's whole devices, and not its amount. */
const COUNTS_DEVICES: usize = 1;

/** What each dimension measures. The first resources that tasks wait for get one, for good. */
export const dimensions = permanent<List<usize>>();

function dimensionOf(demand: Demand): usize {
  return changetype<usize>(demand.resource) | <usize>(demand.amount === 0);
}

function resourceOf(dimension: usize): Resource {
  return changetype<Resource>(dimension & ~COUNTS_DEVICES);
}

/** It needs no memory: the list has had its capacity since the queue was attached. */
export function addDimensions(shape: TaskShape): void {
  for (let i = 0; i < shape.demands.length && dimensions.length < DIMENSIONS; i++) {
    const demand = shape.demands.at(i);
    const holders = demand.resource.holders.length;
    const isWidelyHeld = isCommon(demand.resource) || holders * 2 > workers.length;
    if (!isWidelyHeld || dimensions.includes(dimensionOf(demand))) continue;
    demand.resource.retain();
    dimensions.push(dimensionOf(demand));
  }
}

function needOf(shape: TaskShape, dimension: usize): f64 {
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (dimensionOf(demand) === dimension) return <f64>(demand.amount ? demand.amount : demand.devices);
  }
  return 0;
}

function roomIn(supply: Supply, dimension: usize, ofCapacity: bool): i64 {
  const devices = supply.devices;
  if (!(dimension & COUNTS_DEVICES)) return ofCapacity ? supply.capacity : max(supply.reach, 0);
  return !devices ? 0 : ofCapacity ? devices.count : devices.untouchedCount;
}

/** `VECTOR_BYTES` of memory. */
@unmanaged
export class DemandVector {
  at(index: i32): f64 {
    return load<f64>(changetype<usize>(this) + <usize>index * sizeof<f64>());
  }

  set(index: i32, value: f64): void {
    store<f64>(changetype<usize>(this) + <usize>index * sizeof<f64>(), value);
  }

  /** @inline */
  isWithin(other: DemandVector): bool {
    const own = changetype<usize>(this);
    const others = changetype<usize>(other);
    const first = f64x2.gt(v128.load(own), v128.load(others));
    const second = f64x2.gt(v128.load(own, 16), v128.load(others, 16));
    const third = f64x2.gt(v128.load(own, 32), v128.load(others, 32));
    return !v128.any_true(v128.or(v128.or(first, second), third));
  }

  fill(value: f64): void {
    for (let at: usize = 0; at < VECTOR_BYTES; at += 16) v128.store(changetype<usize>(this) + at, f64x2.splat(value));
  }

  /** A gang needs a worker to have room for its smallest member, at least. */
  setToNeeds(shapes: Slice<TaskShape>): void {
    this.fill(0);
    for (let i = 0; i < dimensions.length; i++) {
      let least = Infinity;
      for (let r = 0; r < shapes.length; r++) least = min(least, needOf(shapes.at(r), dimensions.at(i)));
      this.set(i, least);
    }
  }

  /** Dimensions that are added later pass. */
  setToRoom(worker: Worker, ofCapacity: bool): void {
    this.fill(Infinity);
    for (let i = 0; i < dimensions.length; i++) {
      const supply = worker.supplyOf(resourceOf(dimensions.at(i)));
      this.set(i, supply ? <f64>roomIn(supply, dimensions.at(i), ofCapacity) : 0);
    }
  }

  limitToQuota(tenant: Tenant): void {
    for (let i = 0; i < dimensions.length && tenant.hasQuota; i++) {
      const resource = resourceOf(dimensions.at(i));
      const left = headroom(tenant, resource);
      const each = dimensions.at(i) & COUNTS_DEVICES ? max(resource.smallestDevice, 1) : 1;
      if (left !== NO_QUOTA) this.set(i, min(this.at(i), <f64>(max(left, 0) / each)));
    }
  }
}

/** A shape queue passes if its vector is within any one of these. */
@unmanaged
export class RoomFilter {
  length: i32;
  private padding: i32;

  at(index: i32): DemandVector {
    return changetype<DemandVector>(changetype<usize>(this) + offsetof<RoomFilter>() + <usize>index * VECTOR_BYTES);
  }

  /** @inline */
  passes(vector: DemandVector): bool {
    for (let i = 0; i < this.length; i++) {
      if (vector.isWithin(this.at(i))) return true;
    }
    return false;
  }
}
