// What the history says that future tasks will leave unused. It is worked out again every so often, and holds between.

import { Devices, lowestDevice } from "../../../ledger/devices";
import { Supply } from "../../../ledger/supply";
import { Worker } from "../../../ledger/worker";
import { workers } from "../../../ledger/workers";
import { Resource } from "../../../model/resource";
import { allocateZeroed, permanent } from "../../../support/heap";
import { List } from "../../../support/list";
import { lesser } from "./extremes";
import { focusResource, history, MAX_CHOICES, MAX_TRACKED, STEPS } from "./history";
import { addPrice, clearPrices, findPrice, knownPrice, priceAt, priceCount, startPrices } from "./prices";

/** The chance, against all the requests seen, that no more come to fill a gap. */
const GIVE_UP = 0.02;
/** Gaps are worked on four at a time, so the table of leftovers has so many more places at each end. */
const OVERHANG = 3;
const MAX_PRICE = 2.0;
/** How much it counts that large tasks need room left together. */
const DEVICE_CROWDING = 0.3;
const PLAIN_CROWDING = 2.5;

/** A resource that tasks need beside the focus. */
@unmanaged
class Support {
  /** How many steps of the focus one unit of it lets tasks use. */
  stepsPerUnit: f64;
  /** It is retained. */
  resource: Resource;
  private padding: u32;
}

/** Its supports follow it. */
@unmanaged
class Forecast {
  stepsPerUnit: f64;
  /** What a step costs on an empty worker, falling to 0 as it fills. Large tasks need some workers to be left empty. */
  crowding: f64;
  /** For each amount free on a device, in steps: how much of it is expected to stay unused. */
  leftovers: usize;
  supportCount: i32;

  support(index: i32): Support {
    return changetype<Support>(changetype<usize>(this) + offsetof<Forecast>() + <usize>index * offsetof<Support>());
  }
}

export const forecast = changetype<Forecast>(memory.data(offsetof<Forecast>() + MAX_TRACKED * offsetof<Support>(), 8));
/** The shares that have been asked for, in rising order. */
const shares = permanent<List<i32>>();

export function startForecast(): void {
  forecast.leftovers = allocateZeroed((STEPS + 1 + 2 * OVERHANG) * sizeof<f64>()) + OVERHANG * sizeof<f64>();
  // No share fits a gap that is smaller than it is.
  for (let steps = -OVERHANG; steps < 0; steps++) store<f64>(leftoverAddress(steps), f64.MAX_VALUE);
  shares.makeRoom(STEPS);
  startPrices();
}

/** @inline */
function leftoverAddress(steps: i32): usize {
  return forecast.leftovers + <usize>steps * sizeof<f64>();
}

/** @inline */
function leftoverAt(steps: i32): f64 {
  return load<f64>(leftoverAddress(steps));
}

/** @inline */
export function leftoverOf(free: i64): f64 {
  return leftoverAt(min(<i32>(<f64>max(free, 0) * forecast.stepsPerUnit + 1e-6), STEPS));
}

/** A device that nothing has touched can also go to a task that wants a whole one. Mixed devices get no credit for that. @inline */
export function leftoverOnDevice(devices: Devices, free: i64): f64 {
  return free === devices.size && !devices.isMixed ? lesser(leftoverOf(free), leftoverAt(STEPS)) : leftoverOf(free);
}

/** @inline */
export function leftoverIn(supply: Supply): f64 {
  const devices = supply.devices;
  if (!devices) return leftoverOf(supply.free);
  if (devices.reach <= 0) return 0;
  const alike = devices.untouchedAlike;
  let sum = <f64>popcnt(alike) * leftoverOnDevice(devices, devices.size);
  for (let rest = devices.all & ~alike; rest; rest &= rest - 1) sum += leftoverOf(devices.free(lowestDevice(rest)));
  return sum;
}

/**
 * Makes a new estimate for four gaps from `gap`: each takes the next share that comes, of those that would leave less
 * unused than its last estimate. `shareCount` shares fit the largest. Returns whether any estimate fell.
 * @inline
 */
function estimateFour(gap: i32, shareCount: i32, giveUp: f64, isFirst: bool): bool {
  const address = leftoverAddress(gap);
  const lowGaps = f64x2(gap, gap + 1);
  const highGaps = f64x2(gap + 2, gap + 3);
  const lowLast = v128.load(address);
  const highLast = v128.load(address, 16);
  let lowWeight = f64x2.splat(giveUp);
  let highWeight = lowWeight;
  let lowSum = f64x2.mul(lowWeight, lowGaps);
  let highSum = f64x2.mul(highWeight, highGaps);
  for (let i = 0; i < shareCount; i++) {
    const share = shares.at(i);
    const requests = f64x2.splat(history.requestsFor(share));
    const lowAfter = v128.load(address - <usize>share * sizeof<f64>());
    const highAfter = v128.load(address - <usize>share * sizeof<f64>(), 16);
    const lowTaken = v128.and(requests, f64x2.lt(lowAfter, lowLast));
    const highTaken = v128.and(requests, f64x2.lt(highAfter, highLast));
    lowWeight = f64x2.add(lowWeight, lowTaken);
    highWeight = f64x2.add(highWeight, highTaken);
    lowSum = f64x2.add(lowSum, f64x2.mul(lowTaken, lowAfter));
    highSum = f64x2.add(highSum, f64x2.mul(highTaken, highAfter));
  }
  const low = f64x2.pmin(isFirst ? lowGaps : lowLast, f64x2.div(lowSum, lowWeight));
  const high = f64x2.pmin(isFirst ? highGaps : highLast, f64x2.div(highSum, highWeight));
  v128.store(address, low);
  v128.store(address, high, 16);
  return v128.any_true(v128.or(f64x2.lt(low, lowLast), f64x2.lt(high, highLast)));
}

/** From any first guess, the estimates come down to the same answer. The last forecast is a close one. */
function estimateLeftovers(giveUp: f64): void {
  // Where a share is so small that one of four gaps depends on another, the later one is done again.
  const stride = min(shares.at(0), 4);
  let shareCount = 0;
  for (let gap = 1; gap <= STEPS; gap += stride) {
    while (shareCount < shares.length && shares.at(shareCount) <= gap + OVERHANG) shareCount++;
    estimateFour(gap, shareCount, giveUp, true);
    let hasFallen = true;
    while (hasFallen) hasFallen = estimateFour(gap, shareCount, giveUp, false);
  }
}

function forecastLeftovers(): void {
  let requests: f64 = 0;
  for (let share = 1; share <= STEPS; share++) requests += history.requestsFor(share);
  shares.length = 0;
  for (let share = 1; share <= STEPS; share++) {
    if (history.requestsFor(share) > requests * 1e-6) shares.push(share);
  }
  if (shares.length > 0) estimateLeftovers(requests * GIVE_UP);
  else memory.fill(forecast.leftovers, 0, (STEPS + 1) * sizeof<f64>());
}

function forecastSupport(focusAsked: f64): void {
  while (forecast.supportCount > 0) forecast.support(--forecast.supportCount).resource.release();
  for (let i = 0; i < MAX_TRACKED; i++) {
    const tracked = history.tracked(i);
    const resource = tracked.resource;
    // What has faded to nothing would divide to infinity.
    if (!resource || tracked === history.focus || tracked.askedWithFocus < 1) continue;
    const support = forecast.support(forecast.supportCount++);
    support.resource = resource;
    support.stepsPerUnit = (focusAsked * forecast.stepsPerUnit) / tracked.askedWithFocus;
    resource.retain();
  }
}

function listPricedLabels(): void {
  for (let i = 0; i < priceCount(); i++) priceAt(i).label.release();
  clearPrices();
  for (let c = 0; c < MAX_CHOICES; c++) {
    for (let i = 0; i < history.choice(c).labelCount; i++) {
      const label = history.choice(c).labelAt(i);
      if (findPrice(label)) continue;
      label.retain();
      addPrice(label);
    }
  }
}

/** Adds up what is usable under each label, and returns the sum over all workers. Whole steps add up alike in any order. */
function countUsable(): f64 {
  let total: f64 = 0;
  for (let w = 0; w < workers.length; w++) {
    const worker = workers.at(w);
    const supply = focusSupply(worker);
    const usable = supply ? floor(max(<f64>supply.free * forecast.stepsPerUnit - leftoverIn(supply), 0)) : 0;
    total += usable;
    for (let i = 0; i < <i32>worker.labelCount && usable > 0; i++) {
      const priced = findPrice(worker.labelAt(i).label);
      if (priced) priced.usable += usable;
    }
  }
  return total;
}

/** A label is dear where the tasks that insist on it are a larger part of the demand than it is of what is left. */
function forecastPrices(focusAsked: f64): void {
  listPricedLabels();
  const total = priceCount() > 0 ? countUsable() : 0;
  for (let c = 0; c < MAX_CHOICES && focusAsked > 0; c++) {
    const choice = history.choice(c);
    let usable: f64 = 0;
    for (let i = 0; i < choice.labelCount; i++) usable += knownPrice(choice.labelAt(i)).usable;
    const price = (choice.asked / focusAsked) * (total / max(usable, 1));
    for (let i = 0; i < choice.labelCount; i++) {
      const priced = knownPrice(choice.labelAt(i));
      priced.price = <f32>min(priced.price + price, MAX_PRICE);
    }
  }
}

/** @inline */
export function focusSupply(worker: Worker): Supply | null {
  const resource = focusResource();
  if (!resource) return null;
  const supply = worker.supplyOf(resource);
  return supply && supply.isScored ? supply : null;
}

export function makeForecast(): void {
  const focus = history.focus;
  if (!focus) return;
  forecast.stepsPerUnit = STEPS / history.fullSize;
  const resource = changetype<Resource>(focus.resource);
  const scale = resource.scaleAmount;
  const weight = resource.deviceHolders > 0 ? DEVICE_CROWDING : PLAIN_CROWDING;
  forecast.crowding = focus.askedWithFocus > 0 ? (weight * history.bulk) / focus.askedWithFocus / scale : 0;
  forecastLeftovers();
  forecastSupport(focus.askedWithFocus);
  forecastPrices(focus.askedWithFocus);
}
