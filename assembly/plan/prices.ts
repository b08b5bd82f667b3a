// What each task is worth: the dual of the linear program in which tasks and workers may be cut up.
//
// A type's price is shared out over its limits. Whatever the shares, a worker's tasks then pay no more than its price,
// so what all tasks pay, each on its cheapest type, is a lower bound. The shares are learned by moving them towards
// the limits that are used most, and a type that is wanted past its `max` gets dearer.

import { devicesSpanned, shareOfEach, totalTaken } from "../ledger/room";
import { Supply } from "../ledger/supply";
import { INFINITE } from "../model/amounts";
import { allocateZeroed } from "../support/heap";
import { Problem, TaskClass, WorkerType } from "./problem";

/** Something that one worker has 1 of. */
@unmanaged
class Limit {
  share: f64;
  /** How much of it this round's tasks use. */
  load: f64;
  /** For the last limit of a resource: how many of the smallest task seen fit. */
  slots: f64;
}

/**
 * A type's first limit is `maxTasks`. Each resource then has these: the amount; that no two tasks over a half, and no
 * three over a third, share a device; and the same for as many of the smallest task as fit.
 */
const LIMITS_PER_SUPPLY = 4;
const ROUNDS = 400;
const FIRST_STEP = 4.0;
const STEP_DECAY = 0.985;
/** A share can come back from this. */
const LEAST_SHARE = 1e-9;
/** Tasks times types, in one round. */
const ROUND_SIZE = 2048;
/** What leaving a task out costs. Past it, prices would rise for ever when the types cannot hold all the tasks. */
export const PENALTY = 1e4;
/** How much of its value a task owes to its size alone. */
const BULK_VALUE = 0.1;
/** Keeps rounding from raising the bound. */
export const TOLERANCE = 1e-9;

function limitCount(type: WorkerType): i32 {
  return 1 + type.worker.supplyCount * LIMITS_PER_SUPPLY;
}

function limitAt(type: WorkerType, index: i32): Limit {
  return changetype<Limit>(type.limits + index * offsetof<Limit>());
}

/** A part of a whole, counted in `slots` equal slots. Parts that fit together never count more than the whole. */
function inSlots(part: f64, slots: f64): f64 {
  return floor(part * (slots + 1) * (1 - TOLERANCE)) / slots;
}

function charge(type: WorkerType, index: i32, use: f64, count: f64): f64 {
  const limit = limitAt(type, index);
  limit.load += use * count;
  return use * limit.share;
}

/** The part of `maxTasks` that one task takes. */
function slotShare(problem: Problem, type: WorkerType): f64 {
  return 1 / min(type.worker.maxTasks, problem.tasks.length);
}

/** The largest part of anything that one task takes on a type that it fits. */
function bulkOn(problem: Problem, type: WorkerType, taskClass: TaskClass): f64 {
  const demands = taskClass.shape.demands;
  let bulk = slotShare(problem, type);
  for (let i = 0; i < demands.length; i++) {
    const supply = type.worker.knownSupply(demands.at(i).resource);
    if (supply.capacity !== INFINITE) bulk = max(bulk, <f64>totalTaken(demands.at(i), supply) / <f64>supply.free);
  }
  return bulk;
}

/** What one task pays on a type that it fits. Adds `count` such tasks to the type's loads. */
function priceOn(problem: Problem, type: WorkerType, taskClass: TaskClass, count: f64): f64 {
  const worker = type.worker;
  const demands = taskClass.shape.demands;
  let paid = charge(type, 0, slotShare(problem, type), count);
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = worker.knownSupply(demand.resource);
    if (supply.capacity === INFINITE) continue;
    const devices = supply.devices;
    const first = 1 + <i32>((changetype<usize>(supply) - worker.supplies) / offsetof<Supply>()) * LIMITS_PER_SUPPLY;
    const part = <f64>totalTaken(demand, supply) / <f64>supply.free;
    const partOfDevice = devices ? <f64>shareOfEach(demand, devices) / <f64>devices.size : part;
    const spanned = devices ? <f64>devicesSpanned(demand, devices) / devices.count : 1;
    const finest = limitAt(type, first + 3);
    if (count > 0) finest.slots = max(finest.slots, floor((1 + TOLERANCE) / part));
    paid += charge(type, first, part, count);
    paid += charge(type, first + 1, spanned * inSlots(partOfDevice, 1), count);
    paid += charge(type, first + 2, spanned * inSlots(partOfDevice, 2), count);
    paid += charge(type, first + 3, inSlots(part, max(finest.slots, 1)), count);
  }
  return paid * type.price;
}

/** Sets the class's favourite and its value, and returns what a task pays there. */
function appraise(problem: Problem, taskClass: TaskClass): f64 {
  let least = Infinity;
  taskClass.value = Infinity;
  for (let i = 0; i < problem.types.length; i++) {
    const type = problem.types.at(i);
    if (!taskClass.fits(type)) continue;
    const paid = priceOn(problem, type, taskClass, 0);
    // A task that pays nothing still takes room that another might have had.
    taskClass.value = min(taskClass.value, paid + BULK_VALUE * bulkOn(problem, type, taskClass) * type.price);
    if (paid < least) taskClass.favourite = type;
    least = min(least, paid);
  }
  return least;
}

/**
 * Moves the shares and the price a step towards this round's loads, and clears those.
 * Returns how many more workers were wanted than there are, weighted by the type's markup.
 */
function adjust(type: WorkerType, step: f64, mayFall: bool): f64 {
  let wanted = f64.MIN_NORMAL_VALUE;
  let total: f64 = 0;
  for (let i = 0; i < limitCount(type); i++) wanted = max(wanted, limitAt(type, i).load);
  for (let i = 0; i < limitCount(type); i++) {
    const limit = limitAt(type, i);
    limit.share = limit.share / (1 + step * (1 - limit.load / wanted)) + LEAST_SHARE;
    limit.load = 0;
    total += limit.share;
  }
  for (let i = 0; i < limitCount(type); i++) limitAt(type, i).share /= total;
  const excess = (wanted - type.max) / (wanted + type.max);
  type.price = max(type.price * (1 + min(step, 0.9) * excess), mayFall ? type.relativeCost : type.price);
  return (type.price - type.relativeCost) * (wanted - type.max);
}

/** Loads each task's favourite type. Of many classes, a sample stands for all. */
function loadFavourites(problem: Problem): void {
  const sample = min(problem.classes.length, 16 + ROUND_SIZE / (problem.types.length + 4));
  const isSampled = sample < problem.classes.length;
  for (let i = 0; i < sample; i++) {
    const taskClass = isSampled ? problem.tasks.at(problem.random.below(problem.tasks.length)) : problem.classes.at(i);
    const scale = isSampled ? <f64>problem.tasks.length / sample / taskClass.tasks.length : 1;
    if (appraise(problem, taskClass) < PENALTY)
      priceOn(problem, changetype<WorkerType>(taskClass.favourite), taskClass, taskClass.placed * scale);
  }
}

/**
 * Prices the tasks that are not `left`. Returns a relative cost below which they cannot be held.
 * Tasks flock to one type at a time while the others get cheaper, so in a shortage prices rise only with `holdsUp`.
 */
export function learnPrices(problem: Problem, holdsUp: bool): f64 {
  for (let i = 0; i < problem.types.length; i++) {
    const type = problem.types.at(i);
    type.limits = allocateZeroed(limitCount(type) * offsetof<Limit>());
    // A price falls quickly if the type is not wanted, but would take too long to rise from a cost of 0.
    type.price = holdsUp && type.max < problem.tasks.length ? 1 : type.relativeCost;
  }
  let step = FIRST_STEP;
  let shortage: f64 = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const mayFall = !holdsUp || shortage <= 0;
    shortage = 0;
    loadFavourites(problem);
    for (let i = 0; i < problem.types.length; i++) shortage += adjust(problem.types.at(i), step, mayFall);
    step *= STEP_DECAY;
  }
  let paid: f64 = 0;
  for (let i = 0; i < problem.classes.length; i++) {
    const taskClass = problem.classes.at(i);
    const price = appraise(problem, taskClass);
    if (taskClass.favourite) paid += min(price, PENALTY) * taskClass.placed * (1 - TOLERANCE);
  }
  for (let i = 0; i < problem.types.length; i++) {
    const type = problem.types.at(i);
    paid -= (type.price - type.cost / problem.dearestCost) * type.max;
  }
  return paid;
}
