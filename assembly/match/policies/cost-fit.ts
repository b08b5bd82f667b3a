// Best fit, plus 1 / floor(free / request) for each requested resource: a task costs more
// where fewer like it would fit.

import { totalTaken } from "../../ledger/room";
import { Worker } from "../../ledger/worker";
import { TaskShape } from "../../model/task-shape";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { amountsAbove } from "../index/codes";
import { Metric } from "../index/columns";
import { afterFirstEight, firstOfEight, LaneSet, Node } from "../index/node";
import { columnFor } from "../index/upkeep";
import { fromPoints, roomLeft, toPoints } from "../points";
import { Bounds, policy, Scorer } from "../policy";

/** Covers the rounding of a few f32 operations. */
const F32_SLACK: f32 = 1.00001;

function cost(free: i64, amount: i64): f64 {
  return 1.0 / <f64>max(free / amount, 1);
}

function taskScore(scorer: Scorer, worker: Worker): i64 {
  const demands = scorer.shape.demands;
  let sum: f64 = 0;
  for (let i = 0; i < demands.length; i++) {
    const demand = demands.at(i);
    const supply = worker.knownSupply(demand.resource);
    if (supply.isScored) sum += cost(supply.free, totalTaken(demand, supply));
  }
  return toPoints(sum);
}

function makeScorer(shape: TaskShape): Scorer {
  const scorer = scratchRecord<Scorer>();
  scorer.shape = shape;
  scorer.taskScore = taskScore;
  return scorer;
}

/** A demand whose cost the index can bound. */
@unmanaged
class BoundedDemand {
  /** The least that it takes on any worker. */
  amount: i64;
  /** Holds how much is free in all. */
  column: i32;
  /** Just above 1 / amount. */
  perAmount: f32;
}

@unmanaged
class CostBounds extends Bounds {
  demands: Span<BoundedDemand>;
}

/** The least that a demand costs under each of four lanes. @inline */
function leastCosts(codes: usize, perAmount: v128, one: v128): v128 {
  const copies = f32x4.floor(f32x4.mul(amountsAbove(codes), perAmount));
  return f32x4.div(one, f32x4.pmax(copies, one));
}

function estimateLanes(bounds: Bounds, node: Node, lanes: LaneSet, estimates: usize): void {
  const demands = changetype<CostBounds>(bounds).demands;
  const one = f32x4.splat(1);
  for (let rest = lanes; rest; rest = afterFirstEight(rest)) {
    const lane = <usize>firstOfEight(rest);
    let low = f32x4.splat(0);
    let high = low;
    for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
      const codes = node.codes(demand.column) + lane * sizeof<i16>();
      const perAmount = f32x4.splat(demand.perAmount);
      low = f32x4.add(low, leastCosts(codes, perAmount, one));
      high = f32x4.add(high, leastCosts(codes + 4 * sizeof<i16>(), perAmount, one));
    }
    v128.store(estimates + lane * sizeof<f32>(), low);
    v128.store(estimates + lane * sizeof<f32>(), high, sizeof<v128>());
  }
}

function atLeast(bounds: Bounds, node: Node): i64 {
  const demands = changetype<CostBounds>(bounds).demands;
  let sum: f64 = 0;
  for (let i = 0; i < demands.length; i++) sum += cost(node.ceiling(demands.at(i).column), demands.at(i).amount);
  return toPoints(sum);
}

function makeBounds(shape: TaskShape): Bounds {
  const bounds = scratchRecord<CostBounds>();
  bounds.estimateLanes = estimateLanes;
  bounds.atLeast = atLeast;
  bounds.demands = Span.inScratch<BoundedDemand>(shape.demands.length);
  for (let i = 0; i < shape.demands.length; i++) {
    const resource = shape.demands.at(i).resource;
    if (resource.infiniteHolders > 0) continue;
    const column = columnFor(resource, resource.deviceHolders > 0 ? Metric.Total : Metric.Reach);
    if (!column) continue;
    const added = bounds.demands.append();
    added.amount = shape.demands.at(i).leastTotal;
    added.column = column.index;
    added.perAmount = F32_SLACK / <f32>added.amount;
  }
  return bounds;
}

export function useCostFit(): void {
  policy.baseScore = roomLeft;
  policy.report = fromPoints;
  policy.scorerFor = makeScorer;
  policy.boundsFor = makeBounds;
}
