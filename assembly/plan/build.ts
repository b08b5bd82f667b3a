// The first plan, a worker at a time: take the hardest task left, fill a worker of each type around it, and keep the
// one that gives the most value for money.

import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { sort } from "../support/sort";
import { Bin, Fleet } from "./bin";
import { holdInGroups, holdOnType, standInFor, takesExactly } from "./exact-fit";
import { PENALTY } from "./prices";
import { Problem, TaskClass, WorkerType } from "./problem";

/** How many classes compete for a worker's room at a time. */
const WINDOW = 192;
/** Counted against every task, so that of two that are as good for their size, the larger goes first. */
const SMALL_SHARE = 0.02;
/** Every type is tried only while the work stays within these. */
const BASE_WORK = 10_000_000;
const WORK_PER_TASK = 1500;

enum Rank {
  /** Only types that can run out take it. */
  Needy = 0,
  Ordinary = 1,
  /** There is too little for everyone, and it would take the most. */
  PricedOut = 2,
}

function rank(problem: Problem, taskClass: TaskClass): void {
  taskClass.rank = Rank.Needy;
  for (let i = 0; i < problem.types.length; i++) {
    const type = problem.types.at(i);
    if (taskClass.fits(type) && type.max === problem.tasks.length) taskClass.rank = Rank.Ordinary;
  }
  if (taskClass.value > PENALTY) {
    taskClass.rank = Rank.PricedOut;
    // It is worth so little that it gets only the room that the others cannot use, and the smallest goes first.
    taskClass.value = PENALTY / taskClass.value;
  }
  taskClass.left = taskClass.tasks.length;
}

function choosesFirst(a: TaskClass, b: TaskClass): bool {
  return a.rank === b.rank ? a.value > b.value : a.rank < b.rank;
}

/** Adds a filled worker to the plan. Its fixed tasks stay in their spread groups from then on. */
function keep(bin: Bin, fleet: Fleet): void {
  let standIn: Worker | null = null;
  for (let i = 0; i < bin.length; i++) {
    const taskClass = bin.at(i);
    taskClass.left--;
    if (!taskClass.isFixed) continue;
    if (!standIn) standIn = standInFor(bin.type);
    holdInGroups(standIn, taskClass);
  }
  (standIn ? fleet.fixed : fleet.others).push(bin);
}

@unmanaged
class Filler {
  problem: Problem;
  /** The classes that compete for the room of the worker being filled. */
  window: List<TaskClass>;

  /** In a hurry it tries only the seed's favourite and the type that won last. */
  bestAround(seed: TaskClass, lastType: WorkerType | null, isHurried: bool): Bin | null {
    const types = this.problem.types;
    const first = changetype<WorkerType>(seed.favourite).worker.slot;
    let best: Bin | null = null;
    for (let i = 0; i < types.length; i++) {
      const type = types.at((first + i) % types.length);
      if (type.spare === 0 || (best && isHurried && type !== lastType)) continue;
      if (!takesExactly(this.problem, type, seed)) continue;
      const bin = this.fillAround(seed, type);
      if (best && best.worth >= bin.worth) {
        bin.close();
        continue;
      }
      if (best) best.close();
      best = bin;
    }
    return best;
  }

  private fillAround(seed: TaskClass, type: WorkerType): Bin {
    const bin = Bin.open(this.problem, type);
    const start = savepoint();
    let before = 0;
    this.put(bin, seed);
    while (bin.length > before) {
      before = bin.length;
      this.drawWindow(type);
      for (let next = this.bestInWindow(bin); next; next = this.bestInWindow(bin)) this.put(bin, next);
    }
    for (let i = 0; i < bin.length; i++) bin.at(i).beingTried = 0;
    rollBackTo(start);
    return bin;
  }

  private put(bin: Bin, taskClass: TaskClass): void {
    holdOnType(this.problem, bin.type, taskClass);
    bin.add(taskClass);
    taskClass.beingTried++;
  }

  private drawWindow(type: WorkerType): void {
    const window = this.window;
    while (window.length < WINDOW && type.classes.length > 0) {
      const taskClass = this.problem.drawFrom(type.classes);
      if (taskClass.left > 0) window.push(taskClass);
    }
    type.classes.pushAll(window);
    this.problem.spend(window.length * 4);
  }

  /** The task that would give the most value if its like filled the room. Those that no longer fit leave the window. */
  private bestInWindow(bin: Bin): TaskClass | null {
    const problem = this.problem;
    const window = this.window;
    let best: TaskClass | null = null;
    let bestScore: f64 = -1;
    problem.spend(window.length);
    for (let i = window.length - 1; i >= 0; i--) {
      const taskClass = window.at(i);
      const share = problem.space.largestShare(taskClass.need, bin.room);
      const score = taskClass.value / (share + SMALL_SHARE);
      const mayFit = share <= 1 && taskClass.beingTried < taskClass.left;
      if (mayFit && score <= bestScore) continue;
      if (mayFit && takesExactly(problem, bin.type, taskClass)) {
        best = taskClass;
        bestScore = score;
      } else {
        window.swapRemove(i);
      }
    }
    return best;
  }
}

/** For a problem whose tasks have been priced. It leaves the fixed tasks held in the transaction. */
export function buildFleet(problem: Problem): Fleet {
  const classes = problem.classes;
  const fleet = permanent<Fleet>();
  const filler = permanent<Filler>();
  fleet.fixed = permanent<List<Bin>>();
  fleet.others = permanent<List<Bin>>();
  filler.problem = problem;
  filler.window = permanent<List<TaskClass>>();
  for (let i = 0; i < classes.length; i++) rank(problem, classes.at(i));
  sort<TaskClass>(classes.data, classes.length, choosesFirst);

  let allowance = problem.work + BASE_WORK;
  let lastType: WorkerType | null = null;
  for (let i = 0; i < classes.length; i++) {
    const seed = classes.at(i);
    while (seed.left > 0 && seed.favourite) {
      const bin = filler.bestAround(seed, lastType, problem.work > allowance);
      if (!bin) break;
      keep(bin, fleet);
      lastType = bin.type;
      allowance += <i64>bin.length * WORK_PER_TASK;
    }
  }
  return fleet;
}
