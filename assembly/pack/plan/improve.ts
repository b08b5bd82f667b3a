// Makes a plan better by trades: give up a few workers, buy others for less or none at all, and look for a seat for
// every task among a part of the fleet. While tasks are left out, a trade may instead pay anything to get one more in.

import { allocate, permanent } from "../../support/heap";
import { List } from "../../support/list";
import { randomBelow } from "../../support/random";
import { appendAll, Bin, drawFrom, fixedBins, fleet, NOBODY } from "./bin";
import { spend, work } from "./effort";
import { addLanes, Lanes, laneBytes, NOTHING } from "./lanes";
import { TOLERANCE } from "./prices";
import { Shape, shapes, tasks, types } from "./problem";
import { bins, reseat, standing } from "./reseat";

/** A trade takes in workers until it has both of these. */
const TRADE_TASKS = 600;
const TRADE_BINS = 8;
/** The work allowed grows with the square of the tasks up to the first of these, and by the second from there. */
const BASE_WORK = 60_000_000;
const WORK_PER_TASK = 600;
const WORK_PER_PAIR = 8000;
const MAX_FAILURES = 1000;
/** A plan this close to the bound is not worth more work. */
const CLOSE_ENOUGH = 1.001;

/** One entry for each task that some type could take, and that has no seat. */
const leftOut = permanent<List<Shape>>();
/** What a trade has taken from the fleet and from `leftOut`, to put back if it fails. */
const takenBins = permanent<List<Bin>>();
const takenTasks = permanent<List<Shape>>();
/** The tasks that it would leave out instead. */
const droppedTasks = permanent<List<Shape>>();
/** The room on a trade's workers, less the needs of the tasks that they must seat. */
let balance: Lanes = 0;

function costOf(list: List<Bin>): f64 {
  let cost: f64 = 0;
  for (let i = 0; i < list.length; i++) cost += list.at(i).type.cost;
  return cost;
}

/** Moves each worker's tasks to the cheapest type that can be had and takes them. */
function downsizeFleet(): void {
  for (let i = 0; i < fleet.length; i++) {
    for (let t = 0; t < types.length; t++) {
      const bin = fleet.at(i);
      const type = types.at(t);
      if (type.cost >= bin.type.cost || type.spare === 0) continue;
      const copy = bin.copyAs(type);
      const fits = addLanes(balance, copy.room, NOTHING, 0) && copy.refusals(NOBODY, null) === 0;
      if (fits) fleet.set(i, copy);
      (fits ? bin : copy).close();
    }
  }
}

/** Takes workers from the fleet, with a poor one first. Until the trade ends they do not count against `max`. */
function takeBins(): void {
  const contest = randomBelow(fleet.length);
  let taskCount = 0;
  while (fleet.length > 0 && (taskCount < TRADE_TASKS || takenBins.length < TRADE_BINS)) {
    const bin = drawFrom(fleet);
    const isPoorest = takenBins.length > 0 && takenBins.length <= contest && bin.worth < takenBins.at(0).worth;
    takenBins.push(isPoorest ? takenBins.at(0) : bin);
    if (isPoorest) takenBins.set(0, bin);
    bin.type.spare++;
    taskCount += bin.length;
  }
}

/** Returns whether the balance is free of debt. */
function addToBalance(lanes: Lanes, sign: f32): bool {
  return addLanes(balance, balance, lanes, sign);
}

function join(bin: Bin): void {
  bins.push(bin);
  addToBalance(bin.room, 1);
}

/** Gives up the first workers, and copies the rest. Returns the relative cost saved. */
function giveUp(least: i32): f64 {
  let count = least;
  let saved: f64 = 0;
  while (randomBelow(2)) count++;
  memory.fill(balance, 0, laneBytes);
  for (let i = 0; i < takenBins.length; i++) {
    const bin = takenBins.at(i);
    if (i >= count) {
      join(bin.copyAs(bin.type));
      continue;
    }
    saved += bin.type.relativeCost;
    appendAll<Shape>(standing, bin);
  }
  return saved;
}

/** Buys workers at random for less than the budget. Returns whether there is then room enough in all. */
function buy(budget: f64): bool {
  let left = budget * (1 - TOLERANCE);
  for (let tries = 8 + types.length + standing.length; tries > 0; tries--) {
    if (addToBalance(balance, 0) && randomBelow(4) === 0) break;
    const type = types.at(randomBelow(types.length));
    if (type.spare === 0 || type.relativeCost >= left || !standing.at(randomBelow(standing.length)).fits(type))
      continue;
    left -= type.relativeCost;
    join(Bin.open(type));
  }
  return addToBalance(balance, 0);
}

function endTrade(isDone: bool): void {
  const winners = isDone ? bins : takenBins;
  const losers = isDone ? takenBins : bins;
  for (let i = 0; i < takenBins.length; i++) takenBins.at(i).type.spare--;
  while (losers.length > 0) losers.pop().close();
  while (winners.length > 0) {
    const bin = winners.pop();
    if (bin.length > 0) fleet.push(bin);
    else bin.close();
  }
  appendAll(leftOut, isDone ? droppedTasks : takenTasks);
  droppedTasks.length = 0;
  standing.length = 0;
  takenTasks.length = 0;
}

/** Adds left-out tasks to the standing ones: `gain` more than it takes away. */
function exchangeTasks(gain: i32): void {
  while (leftOut.length > gain && standing.length > 0 && randomBelow(2)) {
    droppedTasks.push(drawFrom(standing));
    takenTasks.push(drawFrom(leftOut));
  }
  if (gain) takenTasks.push(drawFrom(leftOut));
  appendAll(standing, takenTasks);
  for (let i = 0; i < standing.length; i++) addToBalance(standing.at(i).need, -1);
}

/** Tasks come before cost, so what one trade has freed, the next tries to use for a task that is left out. */
function trade(patience: f64, limit: i64, followsSuccess: bool): bool {
  const gain = <i32>(leftOut.length > 0 && (followsSuccess || fleet.length === 0 || randomBelow(2) === 0));
  takeBins();
  const saved = giveUp(1 - gain);
  exchangeTasks(gain);
  const isDone = buy(gain ? Infinity : saved) && reseat(patience, limit);
  endTrade(isDone);
  spend(50 + types.length + fleet.length);
  return isDone;
}

function isGoodEnough(goal: f64): bool {
  return leftOut.length === 0 && (fleet.length === 0 || costOf(fleet) <= goal);
}

/** `bound` is for all the tasks that some type takes. */
export function improveFleet(bound: f64): void {
  const count = <i64>tasks.length;
  const limit = work + min(count * count * WORK_PER_PAIR, BASE_WORK + count * WORK_PER_TASK);
  const goal = bound * CLOSE_ENOUGH - costOf(fixedBins);
  let patience: f64 = 20;
  let failures = 0;
  balance = allocate(laneBytes);
  for (let i = 0; i < shapes.length; i++) {
    const shape = shapes.at(i);
    for (let copy = 0; copy < shape.left && shape.favourite && !shape.isFixed; copy++) leftOut.push(shape);
  }
  downsizeFleet();
  while (work < limit && failures < MAX_FAILURES && !isGoodEnough(goal)) {
    failures = trade(patience, limit, failures === 0) ? 0 : failures + 1;
    // With few types there are few trades to try, so each is worth more patience.
    patience = failures ? patience * (1 + 2.0 / types.length / types.length) : max(patience * 0.8, 20);
  }
  downsizeFleet();
}
