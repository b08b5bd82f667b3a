// The worker, and the device, where a task adds least to what future tasks will be unable to use.
//
// A worker's waste is the larger of two forecasts: the gaps on its devices that no mix of shares will fill, and the part
// of the focus that its other resources are too short to support. Room under a scarce label is charged for as well.

import { Demand } from "../../../pool/demand";
import { DeviceSet, Devices, deviceBit } from "../../../pool/devices";
import { Grant } from "../../../pool/grant";
import { Request } from "../../../pool/request";
import { Stock } from "../../../pool/stock";
import { Worker } from "../../../pool/worker";
import { workers } from "../../../pool/workers";
import { permanent } from "../../../support/heap";
import { reindex, settle } from "../../index/upkeep";
import { Policy, Surcharge } from "../../policy";
import {
  focusStock,
  forecast,
  leftoverIn,
  leftoverOf,
  leftoverOnDevice,
  makeForecast,
  startForecast,
} from "./forecast";
import { chooseFocus, fade, focusResource, history, noteTask, startHistory } from "./history";

/** Scores are rounded to this part of a step, so that nearly equal ones tie and go to the earliest worker. */
const POINTS_PER_STEP = 1000.0;
/** A rise in waste may be negative, and a score may not. */
const ZERO: i64 = 1 << 40;
const MOST_WASTE = 1e8;
/** The forecast is made anew after this many tasks, or after more in a large pool, since it touches every worker. */
const REFRESH_TASKS = 128;
/** The history reaches back about this many refreshes. */
const MEMORY = 64.0;

/** What the task being scored asks of the focus. */
let wanted: Demand | null = null;

function prepare(request: Request): void {
  wanted = request.demandFor(focusResource());
  for (let i = 0; i < forecast.supportCount; i++) {
    const demand = request.demandFor(forecast.support(i).resource);
    forecast.support(i).taken = demand ? <f64>demand.leastTotal : 0;
  }
}

/** `isAfter` takes the task being scored out of the other resources. @inline */
function wasteOf(worker: Worker, free: i64, leftover: f64, isAfter: bool): f64 {
  let supported = Infinity;
  for (let i = 0; i < forecast.supportCount; i++) {
    const support = forecast.support(i);
    const stock = worker.stockOf(support.resource);
    const left = stock ? <f64>stock.free - (isAfter ? support.taken : 0) : Infinity;
    supported = lesser(supported, left * support.stepsPerUnit);
  }
  return lesser(greater(leftover, <f64>free * forecast.stepsPerUnit - greater(supported, 0)), MOST_WASTE);
}

/** Wasm's own min and max are slow, for the sake of NaN. @inline */
function lesser(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmin(f64x2.splat(a), f64x2.splat(b)), 0);
}

/** @inline */
function greater(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(a), f64x2.splat(b)), 0);
}

/** Unused device workers all count as the largest. Otherwise the small ones would fill first, and with them their labels. */
function emptiness(stock: Stock): f64 {
  if (stock.devices !== null && stock.free === stock.capacity) return 1;
  return <f64>max(stock.free, 0) / stock.resource.scaleAmount;
}

/** It leaves on the worker the figures that every score of it starts from. */
function standing(worker: Worker): i64 {
  const stock = focusStock(worker);
  let price: f32 = 0;
  for (let i = 0; i < <i32>worker.labelCount; i++) price += worker.tagAt(i).label.price;
  worker.price = price + (stock ? <f32>(emptiness(stock) * forecast.crowding) : 0);
  worker.leftover = stock ? leftoverIn(stock) : 0;
  worker.waste = stock ? wasteOf(worker, stock.free, worker.leftover, false) : 0;
  return ZERO - <i64>ceil(worker.waste * POINTS_PER_STEP);
}

/** The change in leftover if a share goes on a device. @inline */
function changeOn(devices: Devices, free: i64, share: i64): f64 {
  return leftoverOf(free - share) - leftoverOnDevice(devices, free);
}

/** Of the devices that have room, the one where a share does least harm, then the fullest. */
function bestDevice(devices: Devices, among: DeviceSet, share: i64): i32 {
  let best = 0;
  let least = Infinity;
  for (let rest = among; rest; rest &= rest - 1) {
    const device = <i32>ctz(rest);
    const change = changeOn(devices, devices.free(device), share);
    if (change > least || (change === least && devices.free(device) >= devices.free(best))) continue;
    best = device;
    least = change;
  }
  return best;
}

function bestDevices(devices: Devices, demand: Demand): DeviceSet {
  const share = demand.shareOf(devices);
  const roomy = devices.withRoomFor(share);
  let chosen: DeviceSet = 0;
  for (let left = demand.countOn(devices); left > 0; left--)
    chosen |= deviceBit(bestDevice(devices, roomy & ~chosen, share));
  return chosen;
}

/** @inline */
function leftoverChange(stock: Stock, demand: Demand): f64 {
  const devices = stock.devices;
  if (!devices) return leftoverOf(stock.free - demand.amount) - leftoverOf(stock.free);
  const share = demand.shareOf(devices);
  const count = demand.countOn(devices);
  if (share === devices.size) return <f64>count * changeOn(devices, share, share);
  return count === 1 ? leastChange(devices, share) : changeOnSeveral(devices, demand);
}

/** @inline */
function leastChange(devices: Devices, share: i64): f64 {
  let least = devices.untouched > 0 ? changeOn(devices, devices.size, share) : Infinity;
  for (let device = 0; device < devices.count && devices.untouched < devices.count; device++) {
    const free = devices.free(device);
    if (<u64>(free - share) < <u64>(devices.size - share)) least = lesser(least, changeOn(devices, free, share));
  }
  return least;
}

function changeOnSeveral(devices: Devices, demand: Demand): f64 {
  let change: f64 = 0;
  for (let rest = bestDevices(devices, demand); rest; rest &= rest - 1) {
    change += changeOn(devices, devices.free(<i32>ctz(rest)), demand.shareOf(devices));
  }
  return change;
}

/** With the standing, this makes ZERO plus the rise in waste. */
function exact(worker: Worker, _request: Request): i64 {
  const stock = focusStock(worker);
  if (!stock) return 0;
  const demand = wanted;
  const taken = demand ? demand.totalOn(stock) : 0;
  const leftover = demand ? worker.leftover + leftoverChange(stock, demand) : worker.leftover;
  const rise = wasteOf(worker, stock.free - taken, leftover, true) - worker.waste;
  const charge = lesser(<f64>worker.price * <f64>taken * forecast.stepsPerUnit, MOST_WASTE);
  return max(<i64>nearest((rise + charge) * POINTS_PER_STEP) + <i64>ceil(worker.waste * POINTS_PER_STEP), 0);
}

function chooseDevices(worker: Worker, request: Request, grant: Grant): void {
  for (let i = 0; i < grant.length; i++) {
    const portion = grant.at(i);
    if (!portion.devices || portion.resource !== focusResource()) continue;
    portion.devices = bestDevices(
      changetype<Devices>(worker.heldStock(portion.resource).devices),
      request.demands.at(i),
    );
  }
}

/** A task that no worker could ever hold says nothing of how the pool will fill. */
function isOutlandish(request: Request): bool {
  for (let i = 0; i < request.demands.length; i++) {
    const resource = request.demands.at(i).resource;
    const isTooLarge = <f64>request.demands.at(i).leastTotal > resource.scaleAmount && resource.infiniteHolders === 0;
    if (isTooLarge || resource.holders.length === 0) return true;
  }
  return false;
}

function learn(request: Request): void {
  settle();
  if (isOutlandish(request)) return;
  noteTask(request);
  const seen = <u64>history.tasksSeen;
  const interval = <u64>max(REFRESH_TASKS, 1 << (28 - clz(workers.length | 8)));
  // At first each doubling of the history is worth a new forecast.
  if (seen & (min(interval, (<u64>1) << (63 - clz(seen))) - 1)) return;
  chooseFocus();
  makeForecast();
  for (let i = 0; i < workers.length; i++) reindex(workers.at(i));
  if (seen >= interval) fade(1 - 1 / MEMORY, false);
}

function report(score: i64): f64 {
  const focus = focusResource();
  return focus ? <f64>(score - ZERO) / POINTS_PER_STEP / forecast.stepsPerUnit / <f64>focus.unit : 0;
}

export function minFragmentation(policy: Policy): void {
  const surcharge = permanent<Surcharge>();
  startHistory();
  startForecast();
  surcharge.exact = exact;
  surcharge.prepare = prepare;
  policy.standing = standing;
  policy.surcharge = surcharge;
  policy.report = report;
  policy.learn = learn;
  policy.chooseDevices = chooseDevices;
}
