// Marks are amounts of a few common resources, which SIMD compares at once. A line's say what it needs at least,
// and a filter's what there is at most. They are doubles: rounding keeps their order, so a filter never hides a line.

import { isCommon } from "../match/index/upkeep";
import { Demand } from "../pool/demand";
import { Request } from "../pool/request";
import { Resource } from "../pool/resource";
import { Stock } from "../pool/stock";
import { Tenant } from "../pool/tenants";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Span } from "../support/span";

export const MARKS = 6;
export const MARKS_BYTES: usize = 48;

/** In a gauge's lowest bit: it counts a resource's whole devices, and not its amount. */
const COUNTS_DEVICES: usize = 1;

/** What each mark measures. The first resources that tasks wait for get one, for good. */
export const gauges = permanent<List<usize>>();

function gaugeOf(demand: Demand): usize {
  return changetype<usize>(demand.resource) | <usize>(demand.amount === 0);
}

function resourceOf(gauge: usize): Resource {
  return changetype<Resource>(gauge & ~COUNTS_DEVICES);
}

/** The list must have room for `MARKS`. */
export function addGauges(request: Request): void {
  for (let i = 0; i < request.demands.length && gauges.length < MARKS; i++) {
    const demand = request.demands.at(i);
    const holders = demand.resource.holders.length;
    const isWidelyHeld = isCommon(demand.resource) || holders * 2 > workers.length;
    if (!isWidelyHeld || gauges.includes(gaugeOf(demand))) continue;
    demand.resource.retain();
    gauges.push(gaugeOf(demand));
  }
}

function needOf(request: Request, gauge: usize): f64 {
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    if (gaugeOf(demand) === gauge) return <f64>(demand.amount ? demand.amount : demand.devices);
  }
  return 0;
}

function supplyOf(stock: Stock, gauge: usize, ofCapacity: bool): i64 {
  const devices = stock.devices;
  if (!(gauge & COUNTS_DEVICES)) return ofCapacity ? stock.capacity : max(stock.reach, 0);
  return !devices ? 0 : ofCapacity ? devices.count : devices.untouched;
}

/** `MARKS_BYTES` of memory. */
@unmanaged
export class Marks {
  at(index: i32): f64 {
    return load<f64>(changetype<usize>(this) + <usize>index * sizeof<f64>());
  }

  set(index: i32, value: f64): void {
    store<f64>(changetype<usize>(this) + <usize>index * sizeof<f64>(), value);
  }

  /** @inline */
  isWithin(other: Marks): bool {
    const own = changetype<usize>(this);
    const others = changetype<usize>(other);
    const first = f64x2.gt(v128.load(own), v128.load(others));
    const second = f64x2.gt(v128.load(own, 16), v128.load(others, 16));
    const third = f64x2.gt(v128.load(own, 32), v128.load(others, 32));
    return !v128.any_true(v128.or(v128.or(first, second), third));
  }

  fill(value: f64): void {
    for (let at: usize = 0; at < MARKS_BYTES; at += 16) v128.store(changetype<usize>(this) + at, f64x2.splat(value));
  }

  /** A gang needs a worker to have room for its smallest member, at least. */
  setToNeeds(requests: Span<Request>): void {
    this.fill(0);
    for (let i = 0; i < gauges.length; i++) {
      let least = Infinity;
      for (let r = 0; r < requests.length; r++) least = min(least, needOf(requests.at(r), gauges.at(i)));
      this.set(i, least);
    }
  }

  /** Gauges that are added later pass. */
  setToRoom(worker: Worker, ofCapacity: bool): void {
    this.fill(Infinity);
    for (let i = 0; i < gauges.length; i++) {
      const stock = worker.stockOf(resourceOf(gauges.at(i)));
      this.set(i, stock ? <f64>supplyOf(stock, gauges.at(i), ofCapacity) : 0);
    }
  }

  limitToQuota(tenant: Tenant): void {
    for (let i = 0; i < gauges.length && tenant.hasQuota; i++) {
      const resource = resourceOf(gauges.at(i));
      const allowance = tenant.allowance(resource);
      const each = gauges.at(i) & COUNTS_DEVICES ? max(resource.smallestDevice, 1) : 1;
      if (allowance < i64.MAX_VALUE) this.set(i, min(this.at(i), <f64>(max(allowance, 0) / each)));
    }
  }
}

/** A line passes if its marks are within any one of these. */
@unmanaged
export class Filter {
  length: i32;
  private padding: i32;

  at(index: i32): Marks {
    return changetype<Marks>(changetype<usize>(this) + offsetof<Filter>() + <usize>index * MARKS_BYTES);
  }

  /** @inline */
  passes(marks: Marks): bool {
    for (let i = 0; i < this.length; i++) {
      if (marks.isWithin(this.at(i))) return true;
    }
    return false;
  }
}

/** What the present search asks of every line, whatever its filter. */
export const limits = changetype<Marks>(memory.data(<i32>MARKS_BYTES, 8));
