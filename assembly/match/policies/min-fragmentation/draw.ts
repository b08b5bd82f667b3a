// Drawing a worker's sketch. Every figure is rounded in the worker's favour, so it never looks worse than it is.

import { Devices, lowestDevice } from "../../../ledger/devices";
import { Supply } from "../../../ledger/supply";
import { Worker } from "../../../ledger/worker";
import { focusSupply, forecast, leftoverOnDevice } from "./forecast";
import { focusResource } from "./history";
import { bitsOfLabels, priceCount } from "./prices";
import { MOST_WASTE, updateFigures, WorkerFigures } from "./score";
import { bandOf, Figure, LEAST_SUPPORTS, placeInBand, REQUEST_RELIEF, requestCount, Sketch } from "./sketch";

/** A relative margin that covers the rounding of a few f32 operations. */
const MARGIN = 5e-7;
/** Amounts of more steps than this are too near MOST_WASTE, where the score stops rising, to rule anything out. */
export const MOST_STEPS = MOST_WASTE / 10;

/** @inline */
export function roundedUp(value: f64): f32 {
  return <f32>(value + abs(value) * MARGIN);
}

/** @inline */
export function roundedDown(value: f64): f32 {
  return <f32>(value - abs(value) * MARGIN);
}

/** One device's debt takes no room from another. @inline */
function roomIn(supply: Supply): f64 {
  const devices = supply.devices;
  if (!devices) return <f64>max(supply.free, 0);
  let room: i64 = 0;
  for (let device = 0; device < devices.count; device++) room += max(devices.free(device), 0);
  return <f64>room;
}

/** @inline */
function drawSupports(sketch: Sketch, worker: Worker): void {
  for (let i = forecast.supportCount; i < LEAST_SUPPORTS; i++) sketch.set(Figure.Supported + i, Infinity);
  for (let i = 0; i < forecast.supportCount; i++) {
    const support = forecast.support(i);
    const supply = worker.supplyOf(support.resource);
    sketch.set(Figure.Supported + i, supply ? roundedUp(roomIn(supply) * support.stepsPerUnit) : Infinity);
  }
}

/** The most that is free on a device that is in use. @inline */
function largestGap(devices: Devices): i64 {
  if (!devices.untouched) return devices.reach;
  let largest: i64 = 0;
  for (let rest = devices.all & ~devices.untouched; rest; rest &= rest - 1)
    largest = max(largest, devices.free(lowestDevice(rest)));
  return largest;
}

/** @inline */
function drawFocus(sketch: Sketch, supply: Supply | null, figures: WorkerFigures): void {
  const found = supply ? supply.devices : null;
  // Mixed devices get the bounds of a plain amount, which hold whatever their sizes.
  const devices = found && !found.isMixed ? found : null;
  const free = supply ? <f64>supply.free * forecast.stepsPerUnit : 0;
  const isInRange = free < MOST_STEPS && figures.waste < MOST_STEPS;
  const relief = roundedUp(figures.leftover);
  sketch.set(Figure.Usable, roundedDown(free - figures.leftover));
  sketch.set(Figure.Stranded, isInRange ? roundedUp(figures.waste - figures.leftover) : Infinity);
  sketch.set(Figure.Price, supply ? roundedDown(figures.price) : 0);
  sketch.set(Figure.Relief, relief);
  sketch.set(Figure.WholeRelief, devices ? roundedUp(leftoverOnDevice(devices, devices.size)) : relief);
  sketch.set(Figure.LargestGap, devices ? <f32>largestGap(devices) : Infinity);
  for (let i = 0; i < requestCount; i++) sketch.set(REQUEST_RELIEF + i, relief);
}

/** Brings the worker's figures and its sketch up to date. */
export function drawWorker(worker: Worker): void {
  const figures = worker.policyStorage<WorkerFigures>();
  const focus = focusResource();
  const supply = focus ? worker.supplyOf(focus) : null;
  const scored = supply && supply.isScored ? supply : null;
  const reach = supply ? max(supply.reach, -1) : -1;
  const sketch = placeInBand(worker, bandOf(reach));
  updateFigures(worker, scored);
  sketch.worker = worker;
  sketch.setBits(Figure.Order, worker.order);
  sketch.setBits(Figure.Labels, priceCount() > 0 ? bitsOfLabels(worker) : 0);
  sketch.set(Figure.Reach, <f32>reach);
  drawFocus(sketch, scored, figures);
  drawSupports(sketch, worker);
}

/** For the debug build: whether the sketch is the worker's, and its figures are those that it would get now. */
export function isDrawn(worker: Worker, sketch: Sketch): bool {
  const figures = worker.policyStorage<WorkerFigures>();
  const leftover = figures.leftover;
  const waste = figures.waste;
  const price = figures.price;
  updateFigures(worker, focusSupply(worker));
  if (figures.sketch !== changetype<usize>(sketch) || sketch.bits(Figure.Order) !== worker.order) return false;
  return figures.leftover === leftover && figures.waste === waste && figures.price === price;
}
