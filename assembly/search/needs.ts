// What a worker must have free to hold several tasks at once, where their demands do not add up to one.

import { Metric, TASK_SLOTS } from "../match/index/columns";
import { Need } from "../match/index/needs";
import { plus, times } from "../model/amounts";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { TaskShape } from "../model/task-shape";
import { MAX_DEVICES } from "../protocol";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Span } from "../support/span";

/** The number of devices is worked out for up to this many sizes of share. */
const MAX_SHARES = 16;
/** Whole devices, the total, and the shares. */
const NEEDS_PER_RESOURCE = 2 + MAX_SHARES;

function addNeed(needs: Span<Need>, resource: Resource, metric: i32, amount: i64): void {
  const need = needs.append();
  need.resource = resource;
  need.metric = metric;
  need.amount = amount;
}

function hasOnlyUnitDevices(resource: Resource): bool {
  return resource.unitDeviceHolders === resource.deviceHolders;
}

function largestDeviceOf(resource: Resource): i64 {
  return hasOnlyUnitDevices(resource) ? resource.unit : resource.largestDevice;
}

/** How many untouched devices a demand takes, on any worker that has devices. */
function wholeDevices(demand: Demand): i64 {
  const resource = demand.resource;
  if (demand.devices) return demand.amount === 0 || demand.amount >= largestDeviceOf(resource) ? demand.devices : 0;
  return hasOnlyUnitDevices(resource) && demand.amount % resource.unit === 0 ? demand.amount / resource.unit : 0;
}

/** No fewer devices can hold the demands that take `share` or more of each. */
function devicesForShares(demands: Slice<Demand>, share: i64): i32 {
  const resource = demands.at(0).resource;
  const size = max(largestDeviceOf(resource), share);
  // Among mixed devices, a whole one may be smaller than the share.
  const wholesCount = resource.mixedHolders === 0 || resource.smallestDevice >= share;
  // Each piece of over half a device has one to itself. The smaller pieces count as `share`, and go beside those first.
  let large: f64 = 0;
  let small: f64 = 0;
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const pieces = <f64>max(demand.devices, 1);
    if (wholeDevices(demand) > 0) {
      if (wholesCount) large += <f64>wholeDevices(demand);
    } else if (demand.amount >= share && demand.amount > size / 2) {
      large += pieces;
      small -= pieces * <f64>(max(size - demand.amount, 0) / share);
    } else if (demand.amount >= share) {
      small += pieces;
    }
  }
  return <i32>min<f64>(large + ceil(max(small, 0) / <f64>(size / share)), MAX_DEVICES + 1);
}

function addShareNeeds(needs: Span<Need>, demands: Slice<Demand>): void {
  const resource = demands.at(0).resource;
  // A plain quantity is a share of one device only if no holder could give it in another way.
  const isMixed = resource.mayHaveUnitDevices && !hasOnlyUnitDevices(resource);
  if (isMixed || resource.deviceHolders < resource.holders.length) return;
  const shares = distinctShares(demands);
  let most = 1;
  for (let i = 0; i < shares.length; i++) {
    const devices = devicesForShares(demands, shares.at(i));
    if (devices > most) addNeed(needs, resource, devices, shares.at(i));
    most = max(most, devices);
  }
}

/** The largest first. */
function distinctShares(demands: Slice<Demand>): Slice<i64> {
  const shares = Slice.inScratch<i64>(MAX_SHARES);
  for (let i = 0; i < demands.length && shares.length < MAX_SHARES; i++) {
    const share = demands.at(i).amount;
    let isNew = share > 0 && wholeDevices(demands.at(i)) === 0;
    for (let j = 0; j < shares.length; j++) isNew = isNew && shares.at(j) !== share;
    if (isNew) shares.push(share);
  }
  sort<i64>(shares.data, shares.length, (a: i64, b: i64): bool => a > b);
  return shares;
}

/** For the demands on one resource that comes as devices. */
function addDeviceNeeds(needs: Span<Need>, demands: Slice<Demand>): void {
  const resource = demands.at(0).resource;
  let whole: i64 = 0;
  let total: i64 = 0;
  for (let i = 0; i < demands.length; i++) {
    whole = plus(whole, wholeDevices(demands.at(i)));
    total = plus(total, demands.at(i).leastTotal);
  }
  if (whole > 0 && hasOnlyUnitDevices(resource)) addNeed(needs, resource, Metric.Reach, times(resource.unit, whole));
  else if (whole > 0) addNeed(needs, resource, Metric.Untouched, whole);
  addNeed(needs, resource, Metric.Usable, total);
  addShareNeeds(needs, demands);
}

function demandsOn(resource: Resource, shapes: Slice<TaskShape>): Slice<Demand> {
  const demands = Slice.inScratch<Demand>(shapes.length);
  for (let i = 0; i < shapes.length; i++) {
    const demand = shapes.at(i).demandFor(resource);
    if (demand) demands.push(demand);
  }
  return demands;
}

/** The most telling come first. `combined` is the task that stands for them. */
export function needsOf(shapes: Slice<TaskShape>, combined: TaskShape): Span<Need> {
  const needs = Span.inScratch<Need>(1 + combined.demands.length * NEEDS_PER_RESOURCE);
  addNeed(needs, TASK_SLOTS, Metric.Reach, shapes.length);
  for (let i = 0; i < combined.demands.length; i++) {
    const resource = combined.demands.at(i).resource;
    const demands = resource.deviceHolders > 0 ? demandsOn(resource, shapes) : Slice.empty<Demand>();
    if (demands.length > 1) addDeviceNeeds(needs, demands);
  }
  return needs;
}
