// A cost below which the tasks cannot be held.

import { permanent } from "../support/heap";
import { List } from "../support/list";
import { learnPrices, TOLERANCE } from "./prices";
import { Problem, TaskClass, WorkerType } from "./problem";

const MAX_SUMS = 20_000;
/** The search over sums goes this deep. */
const MAX_COSTS = 100;

/** A search for the least sum of the types' costs that reaches a bound. */
@unmanaged
class SumSearch {
  /** Each once, without 0. */
  costs: List<f64>;
  sumsLeft: i32;

  static of(types: List<WorkerType>): SumSearch {
    const search = permanent<SumSearch>();
    search.costs = permanent<List<f64>>();
    search.sumsLeft = MAX_SUMS;
    for (let i = 0; i < types.length; i++) {
      const cost = types.at(i).cost;
      if (cost > 0 && !search.costs.includes(cost)) search.costs.push(cost);
    }
    return search;
  }

  /** Of the costs from `first` on, and at least `wanted`. Once it has tried too many, `wanted` itself. */
  leastSum(wanted: f64, first: i32): f64 {
    if (wanted <= 0) return 0;
    if (first >= MAX_COSTS || first >= this.costs.length) return wanted;
    const cost = this.costs.at(first);
    const enough = ceil(wanted / cost);
    let least = enough * cost;
    for (let count = 0; count < enough && first + 1 < this.costs.length; count++) {
      if (--this.sumsLeft < 0) return wanted;
      least = min(least, count * cost + this.leastSum(wanted - count * cost, first + 1));
    }
    return least;
  }
}

/** A class needs a whole worker, or as many as its spread rules call for. */
function costAlone(problem: Problem, taskClass: TaskClass): f64 {
  let cheapest = problem.dearestCost;
  for (let i = 0; i < problem.types.length; i++) {
    if (taskClass.fits(problem.types.at(i))) cheapest = min(cheapest, problem.types.at(i).cost);
  }
  return taskClass.favourite ? cheapest * ceil(<f64>taskClass.placed / taskClass.mostOnWorker) : 0;
}

/** For the tasks that are not `left`. It prices them on the way. */
export function findLowerBound(problem: Problem): f64 {
  const classes = problem.classes;
  let bound = max(learnPrices(problem, false) * problem.dearestCost, 0);
  // Prices that are held up say better which tasks to leave out, but may overshoot and spoil the bound.
  if (problem.mayRunOut) bound = max(bound, learnPrices(problem, true) * problem.dearestCost);
  for (let i = 0; i < classes.length; i++) bound = max(bound, costAlone(problem, classes.at(i)) * (1 - TOLERANCE));
  return SumSearch.of(problem.types).leastSum(bound, 0);
}
