// Best fit, plus 1 / floor(free / request) for each requested resource: a task costs more
// where fewer like it would fit.

import { Request } from "../../pool/request";
import { Worker } from "../../pool/worker";
import { permanent } from "../../support/heap";
import { Span } from "../../support/span";
import { amountsAbove } from "../index/codes";
import { Gauge } from "../index/columns";
import { LANES, Node } from "../index/node";
import { columnFor } from "../index/upkeep";
import { Bounds, Policy, Surcharge } from "../policy";
import { roomLeft } from "./best-fit";
import { fromPoints, toPoints } from "./points";

/** Covers the rounding of a few f32 operations. */
const F32_SLACK: f32 = 1.00001;

/** A demand whose cost the index can bound. */
@unmanaged
class Bounded {
  /** The least that it takes on any worker. */
  amount: i64;
  /** Holds how much is free in all. */
  column: i32;
  /** Just above 1 / amount. */
  perAmount: f32;
}

let bounded = changetype<Span<Bounded>>(0);

function cost(free: i64, amount: i64): f64 {
  return 1.0 / <f64>max(free / amount, 1);
}

function exact(worker: Worker, request: Request): i64 {
  let sum: f64 = 0;
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    const stock = worker.heldStock(demand.resource);
    if (stock.isScored) sum += cost(stock.free, demand.totalOn(stock));
  }
  return toPoints(sum);
}

function prepare(request: Request): void {
  bounded = Span.inScratch<Bounded>(request.demands.length);
  for (let i = 0; i < request.demands.length; i++) {
    const resource = request.demands.at(i).resource;
    if (resource.infiniteHolders > 0) continue;
    const column = columnFor(resource, resource.deviceHolders > 0 ? Gauge.Total : Gauge.Reach);
    if (!column) continue;
    const added = bounded.append();
    added.amount = request.demands.at(i).leastTotal;
    added.column = column.index;
    added.perAmount = F32_SLACK / <f32>added.amount;
  }
}

/** Adds to four lanes' estimates. @inline */
function addCosts(sums: usize, codes: usize, perAmount: v128): void {
  const one = f32x4.splat(1);
  const copies = f32x4.floor(f32x4.mul(amountsAbove(codes), perAmount));
  v128.store(sums, f32x4.add(v128.load(sums), f32x4.div(one, f32x4.pmax(copies, one))));
}

function estimateLanes(node: Node, estimates: usize): void {
  for (let at: usize = 0; at < <usize>LANES * sizeof<f32>(); at += sizeof<v128>())
    v128.store(estimates + at, f32x4.splat(0));
  for (let i = 0; i < bounded.length; i++) {
    const codes = node.codes(bounded.at(i).column);
    const perAmount = f32x4.splat(bounded.at(i).perAmount);
    for (let lane: usize = 0; lane < <usize>LANES; lane += 4)
      addCosts(estimates + lane * sizeof<f32>(), codes + lane * sizeof<i16>(), perAmount);
  }
}

function atLeast(node: Node): i64 {
  let sum: f64 = 0;
  for (let i = 0; i < bounded.length; i++) sum += cost(node.ceiling(bounded.at(i).column), bounded.at(i).amount);
  return toPoints(sum);
}

export function costFit(policy: Policy): void {
  const surcharge = permanent<Surcharge>();
  surcharge.exact = exact;
  const bounds = permanent<Bounds>();
  bounds.prepare = prepare;
  bounds.estimateLanes = estimateLanes;
  bounds.atLeast = atLeast;
  surcharge.prepare = (_request: Request): void => {};
  surcharge.bounds = bounds;
  policy.standing = roomLeft;
  policy.surcharge = surcharge;
  policy.report = fromPoints;
}
