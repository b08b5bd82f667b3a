// Scores many tasks on every worker. What the rows have in common is first copied into dense arrays,
// so that most rows are a few SIMD passes that touch no worker.

import { Demand } from "../pool/demand";
import { Request } from "../pool/request";
import { Resource } from "../pool/resource";
import { anyWorkerIsTainted } from "../pool/retag";
import { workers, workersInOrder } from "../pool/workers";
import { scratch } from "../support/scratch";
import { Span } from "../support/span";
import { fits } from "./consider";
import { settle, standingOf } from "./index/upkeep";
import { policy, prepareToScore, scoreOf } from "./policy";
import { prepareSpread } from "./spread";

const MAX_STRIPS = 16;

/** Every worker's reach of one resource. */
@unmanaged
class Strip {
  resource: Resource;
  reaches: usize;
}

let strips = changetype<Span<Strip>>(0);
/** Each worker's standing as callers see it, or Infinity if it takes no tasks. */
let standings: usize = 0;

/** Each array has room for a whole number of vectors. */
export function rowWords(): i32 {
  return workers.length + (workers.length & 1);
}

function offsetOf(position: i32): usize {
  return <usize>position * sizeof<f64>();
}

/** The sheet lasts until the scratch space is reset. */
export function startSheet(): void {
  settle();
  workersInOrder();
  strips = Span.inScratch<Strip>(MAX_STRIPS);
  standings = scratch(offsetOf(rowWords()));
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    store<f64>(standings + offsetOf(i), worker.isOpen ? policy.report(standingOf(worker)) : Infinity);
  }
}

/** 0 if the tasks name too many resources for this one to have a strip. */
function reachesOf(resource: Resource): usize {
  for (let i = 0; i < strips.length; i++) {
    if (strips.at(i).resource === resource) return strips.at(i).reaches;
  }
  if (strips.length === MAX_STRIPS) return 0;
  const strip = strips.append();
  strip.resource = resource;
  strip.reaches = scratch(offsetOf(rowWords()));
  for (let i = 0; i < workers.length; i++) {
    const stock = workers.at(i).stockOf(resource);
    store<i64>(strip.reaches + offsetOf(i), stock ? stock.reach : 0);
  }
  return strip.reaches;
}

/** Rules out the workers whose reach is too short. Returns whether all the others have room for the demand. */
function ruleOut(row: usize, demand: Demand): bool {
  const reaches = demand.devices === 0 ? reachesOf(demand.resource) : 0;
  if (!reaches) return false;
  const amount = i64x2.splat(demand.amount);
  const noFit = f64x2.splat(Infinity);
  for (let at: usize = 0, end = offsetOf(rowWords()); at < end; at += sizeof<v128>()) {
    const isShort = i64x2.gt_s(amount, v128.load(reaches + at));
    v128.store(row + at, v128.bitselect(noFit, v128.load(row + at), isShort));
  }
  // Several devices add up only to a whole number.
  const unit = demand.resource.unit;
  return demand.resource.deviceHolders === 0 || demand.amount < unit || demand.amount % unit === 0;
}

function hasRules(request: Request): bool {
  return request.selector !== null || request.pin !== null || request.spreads.length > 0 || anyWorkerIsTainted();
}

function scoreEachSurvivor(row: usize, request: Request): void {
  prepareSpread(request);
  prepareToScore(request);
  for (let i = 0; i < workers.length; i++) {
    if (load<f64>(row + offsetOf(i)) === Infinity) continue;
    const worker = workers.at(i);
    const score = fits(worker, request) ? policy.report(scoreOf(worker, request, standingOf(worker))) : Infinity;
    store<f64>(row + offsetOf(i), score);
  }
}

/** Writes the task's score on each worker, in the order added, with Infinity for no fit. */
export function fillRow(row: usize, request: Request): void {
  memory.copy(row, standings, offsetOf(workers.length));
  let isFinal = !policy.surcharge && !hasRules(request);
  for (let i = 0; i < request.demands.length; i++) isFinal = ruleOut(row, request.demands.at(i)) && isFinal;
  if (!isFinal) scoreEachSurvivor(row, request);
}
