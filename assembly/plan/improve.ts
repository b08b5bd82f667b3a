// Makes a plan better by trades: give up a few workers, buy others for less or none at all, and look for a place for
// every task among a part of the fleet. While tasks are left out, a trade may instead pay anything to get one more in.

import { allocate, permanent } from "../support/heap";
import { List } from "../support/list";
import { Bin, Fleet, NOBODY } from "./bin";
import { TOLERANCE } from "./prices";
import { Problem, TaskClass } from "./problem";
import { repack } from "./repack";
import { Vector, ZERO_VECTOR } from "./vectors";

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

function costOf(bins: List<Bin>): f64 {
  let cost: f64 = 0;
  for (let i = 0; i < bins.length; i++) cost += bins.at(i).type.cost;
  return cost;
}

@unmanaged
class Trader {
  private problem: Problem;
  /** The workers that may be traded. */
  private fleet: List<Bin>;
  /** One entry for each task that some type could take, and that has no worker. */
  private leftOut: List<TaskClass>;

  /** What the present trade has taken from those two, to put back if it fails. */
  private takenBins: List<Bin>;
  private takenTasks: List<TaskClass>;
  /** The workers that it would have instead, and the tasks that it would leave out instead. */
  private newBins: List<Bin>;
  private droppedTasks: List<TaskClass>;
  /** The tasks that it has yet to find a place for. */
  private unassigned: List<TaskClass>;
  /** The room on its workers, less the needs of those tasks. */
  private balance: Vector;

  static of(problem: Problem, fleet: List<Bin>): Trader {
    const trader = permanent<Trader>();
    trader.problem = problem;
    trader.fleet = fleet;
    trader.leftOut = listLeftOut(problem.classes);
    trader.takenBins = permanent<List<Bin>>();
    trader.takenTasks = permanent<List<TaskClass>>();
    trader.newBins = permanent<List<Bin>>();
    trader.droppedTasks = permanent<List<TaskClass>>();
    trader.unassigned = permanent<List<TaskClass>>();
    trader.balance = allocate(problem.space.bytes);
    return trader;
  }

  isGoodEnough(goal: f64): bool {
    return this.leftOut.length === 0 && (this.fleet.length === 0 || costOf(this.fleet) <= goal);
  }

  /** Moves each worker's tasks to the cheapest type that can be had and takes them. */
  downsize(): void {
    const types = this.problem.types;
    for (let i = 0; i < this.fleet.length; i++) {
      for (let t = 0; t < types.length; t++) {
        const bin = this.fleet.at(i);
        const type = types.at(t);
        if (type.cost >= bin.type.cost || type.spare === 0) continue;
        const copy = bin.copyAs(type);
        const hasRoom = this.problem.space.add(this.balance, copy.room, ZERO_VECTOR, 0);
        const takesAll = hasRoom && copy.refusals(NOBODY, null) === 0;
        if (takesAll) this.fleet.set(i, copy);
        (takesAll ? bin : copy).close();
      }
    }
  }

  /** Tasks come before cost, so what one trade has freed, the next tries to use for a task that is left out. */
  trade(steps: f64, workLimit: i64, followsSuccess: bool): bool {
    const problem = this.problem;
    const gain = <i32>(this.leftOut.length > 0 && (followsSuccess || this.fleet.length === 0 || this.draw(2) === 0));
    this.takeBins();
    const saved = this.giveUp(1 - gain);
    this.exchangeTasks(gain);
    const isDone =
      this.buy(gain ? Infinity : saved) && repack(problem, this.newBins, this.unassigned, steps, workLimit);
    this.endTrade(isDone);
    problem.spend(50 + problem.types.length + this.fleet.length);
    return isDone;
  }

  private draw(limit: i32): i32 {
    return this.problem.random.below(limit);
  }

  /** Takes workers from the fleet, with a poor one first. Until the trade ends they do not count against `max`. */
  private takeBins(): void {
    const taken = this.takenBins;
    const compared = this.draw(this.fleet.length);
    let taskCount = 0;
    while (this.fleet.length > 0 && (taskCount < TRADE_TASKS || taken.length < TRADE_BINS)) {
      const bin = this.problem.drawFrom(this.fleet);
      const isPoorest = taken.length > 0 && taken.length <= compared && bin.worth < taken.at(0).worth;
      taken.push(isPoorest ? taken.at(0) : bin);
      if (isPoorest) taken.set(0, bin);
      bin.type.spare++;
      taskCount += bin.length;
    }
  }

  /** Returns whether the balance is free of debt. */
  private addToBalance(vector: Vector, sign: f32): bool {
    return this.problem.space.add(this.balance, this.balance, vector, sign);
  }

  private get hasRoomInAll(): bool {
    return this.addToBalance(this.balance, 0);
  }

  private addNewBin(bin: Bin): void {
    this.newBins.push(bin);
    this.addToBalance(bin.room, 1);
  }

  /** Gives up the first workers, and copies the rest. Returns the relative cost saved. */
  private giveUp(least: i32): f64 {
    let count = least;
    let saved: f64 = 0;
    while (this.draw(2)) count++;
    memory.fill(this.balance, 0, this.problem.space.bytes);
    for (let i = 0; i < this.takenBins.length; i++) {
      const bin = this.takenBins.at(i);
      if (i >= count) {
        this.addNewBin(bin.copyAs(bin.type));
        continue;
      }
      saved += bin.type.relativeCost;
      this.unassigned.pushAll(bin);
    }
    return saved;
  }

  /** Adds left-out tasks to the unassigned ones: `gain` more than it takes away. */
  private exchangeTasks(gain: i32): void {
    const problem = this.problem;
    const unassigned = this.unassigned;
    while (this.leftOut.length > gain && unassigned.length > 0 && this.draw(2)) {
      this.droppedTasks.push(problem.drawFrom(unassigned));
      this.takenTasks.push(problem.drawFrom(this.leftOut));
    }
    if (gain) this.takenTasks.push(problem.drawFrom(this.leftOut));
    unassigned.pushAll(this.takenTasks);
    for (let i = 0; i < unassigned.length; i++) this.addToBalance(unassigned.at(i).need, -1);
  }

  /** Buys workers at random for less than the budget. Returns whether there is then room enough in all. */
  private buy(budget: f64): bool {
    const types = this.problem.types;
    const unassigned = this.unassigned;
    let left = budget * (1 - TOLERANCE);
    for (let tries = 8 + types.length + unassigned.length; tries > 0; tries--) {
      if (this.hasRoomInAll && this.draw(4) === 0) break;
      const type = types.at(this.draw(types.length));
      if (type.spare === 0 || type.relativeCost >= left) continue;
      if (!unassigned.at(this.draw(unassigned.length)).fits(type)) continue;
      left -= type.relativeCost;
      this.addNewBin(Bin.open(this.problem, type));
    }
    return this.hasRoomInAll;
  }

  private endTrade(isDone: bool): void {
    const winners = isDone ? this.newBins : this.takenBins;
    const losers = isDone ? this.takenBins : this.newBins;
    for (let i = 0; i < this.takenBins.length; i++) this.takenBins.at(i).type.spare--;
    while (losers.length > 0) losers.pop().close();
    while (winners.length > 0) {
      const bin = winners.pop();
      if (bin.length > 0) this.fleet.push(bin);
      else bin.close();
    }
    this.leftOut.pushAll(isDone ? this.droppedTasks : this.takenTasks);
    this.droppedTasks.length = 0;
    this.unassigned.length = 0;
    this.takenTasks.length = 0;
  }
}

function listLeftOut(classes: List<TaskClass>): List<TaskClass> {
  const leftOut = permanent<List<TaskClass>>();
  for (let i = 0; i < classes.length; i++) {
    const taskClass = classes.at(i);
    for (let copy = 0; copy < taskClass.left && taskClass.favourite && !taskClass.isFixed; copy++)
      leftOut.push(taskClass);
  }
  return leftOut;
}

/** `bound` is for all the tasks that some type takes. */
export function improveFleet(problem: Problem, fleet: Fleet, bound: f64): void {
  const taskCount = <i64>problem.tasks.length;
  const typeCount = problem.types.length;
  const workLimit = problem.work + min(taskCount * taskCount * WORK_PER_PAIR, BASE_WORK + taskCount * WORK_PER_TASK);
  const goal = bound * CLOSE_ENOUGH - costOf(fleet.fixed);
  const trader = Trader.of(problem, fleet.others);
  let steps: f64 = 20;
  let failures = 0;
  trader.downsize();
  while (problem.work < workLimit && failures < MAX_FAILURES && !trader.isGoodEnough(goal)) {
    failures = trader.trade(steps, workLimit, failures === 0) ? 0 : failures + 1;
    // With few types there are few trades to try, so each is worth more steps.
    steps = failures ? steps * (1 + 2.0 / typeCount / typeCount) : max(steps * 0.8, 20);
  }
  trader.downsize();
}
