// Scores many tasks on every worker. What the rows have in common is first copied into dense arrays,
// so that most rows are a few SIMD passes that touch no worker.

import { anyWorkerIsTainted } from "../ledger/change-labels";
import { workers, workersInOrder } from "../ledger/workers";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { Task, TaskShape } from "../model/task-shape";
import { rewindScratch, scratch, scratchMark, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { baseScoreOf, updateIndex } from "./index/upkeep";
import { policy, scoreOf, scorerFor } from "./policy";
import { fits } from "./spread";

const MAX_DENSE_RESOURCES = 16;

/** Every worker's reach of one resource. */
@unmanaged
class Reaches {
  resource: Resource;
  amounts: usize;
}

/** Each array has room for a whole number of vectors. */
export function rowWords(): i32 {
  return workers.length + (workers.length & 1);
}

function offsetOf(position: i32): usize {
  return <usize>position * sizeof<f64>();
}

function hasRules(shape: TaskShape): bool {
  return shape.selector !== null || shape.workerId !== null || shape.spreads.length > 0 || anyWorkerIsTainted();
}

function scoreEachSurvivor(row: usize, shape: TaskShape): void {
  const mark = scratchMark();
  const scorer = scorerFor(shape);
  for (let i = 0; i < workers.length; i++) {
    if (load<f64>(row + offsetOf(i)) === Infinity) continue;
    const worker = workers.at(i);
    const score = fits(worker, shape) ? policy.report(scoreOf(worker, scorer, baseScoreOf(worker))) : Infinity;
    store<f64>(row + offsetOf(i), score);
  }
  rewindScratch(mark);
}

/** It lasts until the scratch space is reset, and is true until the pool changes. */
@unmanaged
export class ScoreMatrix {
  private tasks: Span<Task>;
  private reaches: Span<Reaches>;
  /** Each worker's base score as callers see it, or Infinity if it takes no tasks. */
  private baseScores: usize;

  static of(tasks: Span<Task>): ScoreMatrix {
    const matrix = scratchRecord<ScoreMatrix>();
    updateIndex();
    workersInOrder();
    matrix.tasks = tasks;
    matrix.reaches = Span.inScratch<Reaches>(MAX_DENSE_RESOURCES);
    matrix.baseScores = scratch(offsetOf(rowWords()));
    for (let i = 0; i < workers.length; i++) {
      const worker = workers.at(i);
      store<f64>(matrix.baseScores + offsetOf(i), worker.isOpen ? policy.report(baseScoreOf(worker)) : Infinity);
    }
    return matrix;
  }

  /** Writes one task's score on each worker, in the order added, with Infinity for no fit. */
  fillRow(row: usize, task: i32): void {
    const shape = this.tasks.at(task).shape;
    memory.copy(row, this.baseScores, offsetOf(workers.length));
    let isFinal = !policy.scorerFor && !hasRules(shape);
    for (let i = 0; i < shape.demands.length; i++) isFinal = this.ruleOut(row, shape.demands.at(i)) && isFinal;
    if (!isFinal) scoreEachSurvivor(row, shape);
  }

  /** 0 if the tasks name too many resources for this one to have an array. */
  private reachesOf(resource: Resource): usize {
    for (let i = 0; i < this.reaches.length; i++) {
      if (this.reaches.at(i).resource === resource) return this.reaches.at(i).amounts;
    }
    if (this.reaches.length === MAX_DENSE_RESOURCES) return 0;
    const amounts = scratch(offsetOf(rowWords()));
    for (let i = 0; i < workers.length; i++) {
      const supply = workers.at(i).supplyOf(resource);
      store<i64>(amounts + offsetOf(i), supply ? supply.reach : 0);
    }
    const added = this.reaches.append();
    added.resource = resource;
    added.amounts = amounts;
    return amounts;
  }

  /** Rules out the workers whose reach is too short. Returns whether all the others have room for the demand. */
  private ruleOut(row: usize, demand: Demand): bool {
    const reaches = demand.devices === 0 ? this.reachesOf(demand.resource) : 0;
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
}
