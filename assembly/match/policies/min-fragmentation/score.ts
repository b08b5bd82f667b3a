// The exact score.
//
// A worker's waste is the larger of two forecasts: the gaps on its devices that no mix of shares will fill, and the part
// of the focus that its other resources are too short to support. Room under a scarce label is charged for as well.

import { fullestWithRoom } from "../../../ledger/allocation";
import { DeviceSet, Devices, deviceBit, lowestDevice } from "../../../ledger/devices";
import { devicesSpanned, shareOfEach, suitedDevices, totalTaken } from "../../../ledger/room";
import { Supply } from "../../../ledger/supply";
import { Worker } from "../../../ledger/worker";
import { Demand } from "../../../model/demand";
import { TaskShape } from "../../../model/task-shape";
import { scratch } from "../../../support/scratch";
import { Scorer } from "../../policy";
import { greater, lesser } from "./extremes";
import { focusSupply, forecast, leftoverIn, leftoverOf, leftoverOnDevice } from "./forecast";
import { focusResource, MAX_TRACKED } from "./history";
import { priceOfLabels } from "./prices";

/** Scores are rounded to this part of a step, so that nearly equal ones tie and go to the earliest worker. */
export const POINTS_PER_STEP = 1000.0;
/** A rise in waste may be negative, and a score may not. */
export const ZERO: i64 = 1 << 40;
export const MOST_WASTE = 1e8;

/** Kept on each worker as of its last change: the figures that every score of it starts from. */
@unmanaged
export class WorkerFigures {
  leftover: f64;
  waste: f64;
  price: f32;
  /** The address of its sketch, or 0 before the first is drawn, and the band that this is in. */
  sketch: usize;
  band: i32;
  private padding: u32;
}

/** What the task takes of each of the forecast's supports follows the record. */
@unmanaged
export class WasteScorer extends Scorer {
  /** What the task asks of the focus. */
  wanted: Demand | null;
  private padding: u32;

  get taken(): usize {
    return changetype<usize>(this) + offsetof<WasteScorer>();
  }

  takenOf(support: i32): f64 {
    return load<f64>(this.taken + <usize>support * sizeof<f64>());
  }
}

const NOTHING_TAKEN = memory.data(MAX_TRACKED * sizeof<f64>(), 8);

export function makeScorer(shape: TaskShape): Scorer {
  const scorer = changetype<WasteScorer>(scratch(offsetof<WasteScorer>() + MAX_TRACKED * sizeof<f64>()));
  scorer.shape = shape;
  scorer.taskScore = taskScore;
  scorer.wanted = shape.demandFor(focusResource());
  for (let i = 0; i < forecast.supportCount; i++) {
    const demand = shape.demandFor(forecast.support(i).resource);
    store<f64>(scorer.taken + <usize>i * sizeof<f64>(), demand ? <f64>demand.leastTotal : 0);
  }
  return scorer;
}

/** `taken` has an amount to take out of each support. @inline */
function wasteOf(worker: Worker, free: i64, leftover: f64, taken: usize): f64 {
  let supported = Infinity;
  for (let i = 0; i < forecast.supportCount; i++) {
    const support = forecast.support(i);
    const supply = worker.supplyOf(support.resource);
    const left = supply ? <f64>supply.free - load<f64>(taken + <usize>i * sizeof<f64>()) : Infinity;
    supported = lesser(supported, left * support.stepsPerUnit);
  }
  return lesser(greater(leftover, <f64>free * forecast.stepsPerUnit - greater(supported, 0)), MOST_WASTE);
}

/** Unused device workers all count as the largest. Otherwise the small ones would fill first, and with them their labels. @inline */
function emptiness(supply: Supply): f64 {
  if (supply.devices !== null && supply.free === supply.capacity) return 1;
  return <f64>max(supply.free, 0) / supply.resource.scaleAmount;
}

/** `supply` is the worker's `focusSupply`. @inline */
export function updateFigures(worker: Worker, supply: Supply | null): void {
  const figures = worker.policyStorage<WorkerFigures>();
  figures.price = priceOfLabels(worker) + (supply ? <f32>(emptiness(supply) * forecast.crowding) : 0);
  figures.leftover = supply ? leftoverIn(supply) : 0;
  figures.waste = supply ? wasteOf(worker, supply.free, figures.leftover, NOTHING_TAKEN) : 0;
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

export function bestDevices(devices: Devices, demand: Demand): DeviceSet {
  if (demand.amount === 0) return fullestWithRoom(demand, devices);
  const share = shareOfEach(demand, devices);
  const withRoom = suitedDevices(demand, devices, true);
  let chosen: DeviceSet = 0;
  for (let left = devicesSpanned(demand, devices); left > 0; left--)
    chosen |= deviceBit(bestDevice(devices, withRoom & ~chosen, share));
  return chosen;
}

/** @inline */
export function leftoverChange(supply: Supply, demand: Demand): f64 {
  const devices = supply.devices;
  if (!devices) return leftoverOf(supply.free - demand.amount) - leftoverOf(supply.free);
  if (devices.isMixed) return changeOnSeveral(devices, demand);
  const share = shareOfEach(demand, devices);
  const count = devicesSpanned(demand, devices);
  if (share === devices.size) return <f64>count * changeOn(devices, share, share);
  return count === 1 ? leastChange(devices, share) : changeOnSeveral(devices, demand);
}

/** @inline */
function leastChange(devices: Devices, share: i64): f64 {
  let least = devices.untouched ? changeOn(devices, devices.size, share) : Infinity;
  for (let rest = devices.all & ~devices.untouched; rest; rest &= rest - 1) {
    const free = devices.free(lowestDevice(rest));
    if (free >= share) least = lesser(least, changeOn(devices, free, share));
  }
  return least;
}

function changeOnSeveral(devices: Devices, demand: Demand): f64 {
  let change: f64 = 0;
  for (let rest = bestDevices(devices, demand); rest; rest &= rest - 1) {
    change += changeOn(devices, devices.free(<i32>ctz(rest)), shareOfEach(demand, devices));
  }
  return change;
}

/** ZERO, plus the rise in waste and the charge. */
function taskScore(scorer: Scorer, worker: Worker): i64 {
  const supply = focusSupply(worker);
  if (!supply) return ZERO;
  const own = changetype<WasteScorer>(scorer);
  const figures = worker.policyStorage<WorkerFigures>();
  const demand = own.wanted;
  const taken = demand ? totalTaken(demand, supply) : 0;
  // Rounding may take a leftover that should be 0 just below it.
  const leftover = demand ? greater(figures.leftover + leftoverChange(supply, demand), 0) : figures.leftover;
  const rise = wasteOf(worker, supply.free - taken, leftover, own.taken) - figures.waste;
  const charge = lesser(<f64>figures.price * <f64>taken * forecast.stepsPerUnit, MOST_WASTE);
  return <i64>nearest((rise + charge) * POINTS_PER_STEP) + ZERO;
}
