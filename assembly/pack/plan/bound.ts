// A cost below which the tasks cannot be held.

import { permanent } from "../../support/heap";
import { List } from "../../support/list";
import { learnPrices, TOLERANCE } from "./prices";
import { dearestCost, mayRunOut, Shape, shapes, types } from "./problem";

const MAX_SUMS = 20_000;
/** The search over sums goes this deep. */
const MAX_COSTS = 100;

/** Those of the types, each once, without 0. */
const costs = permanent<List<f64>>();
let sumsLeft = 0;

/** The least sum of the costs from `first` on that is at least `wanted`. Once it has tried too many, `wanted` itself. */
function leastSum(wanted: f64, first: i32): f64 {
  if (wanted <= 0) return 0;
  if (first >= MAX_COSTS || first >= costs.length) return wanted;
  const cost = costs.at(first);
  const enough = ceil(wanted / cost);
  let least = enough * cost;
  for (let count = 0; count < enough && first + 1 < costs.length; count++) {
    if (--sumsLeft < 0) return wanted;
    least = min(least, count * cost + leastSum(wanted - count * cost, first + 1));
  }
  return least;
}

/** A shape needs a whole worker, or as many as its spread rules call for. */
function costAlone(shape: Shape): f64 {
  let cheapest = dearestCost;
  for (let i = 0; i < types.length; i++) {
    if (shape.fits(types.at(i))) cheapest = min(cheapest, types.at(i).cost);
  }
  return shape.favourite ? cheapest * ceil(<f64>shape.placed / shape.mostOnWorker) : 0;
}

/** For the tasks that are not `left`. It prices them on the way. */
export function findLowerBound(): f64 {
  let bound = max(learnPrices(false) * dearestCost, 0);
  // Prices that are held up say better which tasks to leave out, but may overshoot and spoil the bound.
  if (mayRunOut) bound = max(bound, learnPrices(true) * dearestCost);
  for (let i = 0; i < shapes.length; i++) bound = max(bound, costAlone(shapes.at(i)) * (1 - TOLERANCE));
  for (let i = 0; i < types.length; i++) {
    const cost = types.at(i).cost;
    if (cost > 0 && !costs.includes(cost)) costs.push(cost);
  }
  sumsLeft = MAX_SUMS;
  return leastSum(bound, 0);
}
