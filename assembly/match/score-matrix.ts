// Scores many tasks on every worker. What the rows have in common is first copied into dense arrays,
// so that most rows are one SIMD pass that touches no worker.

import { anyWorkerIsTainted } from "../ledger/change-labels";
import { workers, workersInOrder } from "../ledger/workers";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { Task, TaskShape } from "../model/task-shape";
import { rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { baseScoreOf, updateIndex } from "./index/upkeep";
import { policy, scoreOf, scorerFor } from "./policy";
import { paddedWidth, RANK_BLOCK, ReachRanks, vectorScratch } from "./reach-ranks";
import { fits } from "./spread";

const MAX_RANKED_RESOURCES = 16;
/** So few that testing each costs less than ranking. */
const FEW_SCORES = 16;
/** So many workers stay in the cache from one pass over them to the next. */
const RUN_LENGTH = 256;
const VECTOR: usize = sizeof<v128>();

/** One demand of the task whose row is being written. */
@unmanaged
class RankTest {
  /** The workers' ranks. */
  ranks: usize;
  least: i32;
}

function hasRules(shape: TaskShape): bool {
  return shape.selector !== null || shape.workerId !== null || shape.spreads.length > 0 || anyWorkerIsTainted();
}

/** Whether every worker whose reach covers a plain quantity has room for it. Several devices add up only to a whole number. */
function reachDecides(demand: Demand): bool {
  const unit = demand.resource.unit;
  if (demand.resource.mixedHolders > 0) return demand.amount <= unit;
  return demand.resource.deviceHolders === 0 || demand.amount < unit || demand.amount % unit === 0;
}

/** Writes four scores, less their penalties, of which `tops` has the leading 32 bits. @inline */
function copyFour<Score>(to: usize, from: usize, tops: v128): void {
  const zero = i32x4.splat(0);
  if (sizeof<Score>() === sizeof<f32>()) {
    v128.store(to, f32x4.sub(v128.load(from), tops));
  } else {
    v128.store(to, f64x2.sub(v128.load(from), v128.shuffle<i32>(zero, tops, 0, 4, 1, 5)));
    v128.store(to, f64x2.sub(v128.load(from, VECTOR), v128.shuffle<i32>(zero, tops, 2, 6, 3, 7)), VECTOR);
  }
}

/**
 * Writes eight scores, with Infinity in the lanes that are short. It subtracts a penalty of 0 or -Infinity, which
 * is cheaper than a select: past their leading 16 bits both are all zeros.
 * @inline
 */
function copyEight<Score>(to: usize, from: usize, isShort: v128): void {
  const zero = i16x8.splat(0);
  const fractionBitsOnTop = sizeof<Score>() === sizeof<f32>() ? 7 : 4;
  const tops = i16x8.shl(isShort, fractionBitsOnTop);
  const half = 4 * sizeof<Score>();
  copyFour<Score>(to, from, v128.shuffle<i16>(zero, tops, 0, 8, 1, 9, 2, 10, 3, 11));
  copyFour<Score>(to + half, from + half, v128.shuffle<i16>(zero, tops, 4, 12, 5, 13, 6, 14, 7, 15));
}

/** Writes the base scores of the workers that pass every test, and Infinity for the rest. It writes whole blocks. */
function copyPassing<Score>(row: usize, baseScores: usize, tests: Span<RankTest>): void {
  const eight = 8 * sizeof<Score>();
  for (let first: usize = 0, end = <usize>workers.length; first < end; first += RANK_BLOCK) {
    let short0 = i16x8.splat(0);
    let short1 = short0;
    let short2 = short0;
    let short3 = short0;
    for (let i = 0; i < tests.length; i++) {
      const ranks = tests.at(i).ranks + first * sizeof<i16>();
      const least = i16x8.splat(<i16>tests.at(i).least);
      short0 = v128.or(short0, i16x8.gt_s(least, v128.load(ranks)));
      short1 = v128.or(short1, i16x8.gt_s(least, v128.load(ranks, VECTOR)));
      short2 = v128.or(short2, i16x8.gt_s(least, v128.load(ranks, 2 * VECTOR)));
      short3 = v128.or(short3, i16x8.gt_s(least, v128.load(ranks, 3 * VECTOR)));
    }
    const to = row + first * sizeof<Score>();
    const from = baseScores + first * sizeof<Score>();
    copyEight<Score>(to, from, short0);
    copyEight<Score>(to + eight, from + eight, short1);
    copyEight<Score>(to + 2 * eight, from + 2 * eight, short2);
    copyEight<Score>(to + 3 * eight, from + 3 * eight, short3);
  }
}

function scoreAt<Score>(row: usize, position: i32): Score {
  return load<Score>(row + <usize>position * sizeof<Score>());
}

function setScore<Score>(row: usize, position: i32, score: f64): void {
  store<Score>(row + <usize>position * sizeof<Score>(), <Score>score);
}

/** Gives each worker that is still in the row the whole test of fit, and its whole score. */
function scoreSurvivors<Score>(row: usize, shape: TaskShape): void {
  const mark = scratchMark();
  const scorer = scorerFor(shape);
  for (let i = 0; i < workers.length; i++) {
    if (scoreAt<Score>(row, i) === <Score>Infinity) continue;
    const worker = workers.at(i);
    if (!fits(worker, shape)) setScore<Score>(row, i, Infinity);
    else if (scorer) setScore<Score>(row, i, policy.report(scoreOf(worker, scorer, baseScoreOf(worker))));
  }
  rewindScratch(mark);
}

function findBaseScores<Score>(scores: usize, first: i32, count: i32): void {
  for (let i = first; i < first + count; i++) {
    const worker = workers.at(i);
    setScore<Score>(scores, i, worker.isOpen ? policy.report(baseScoreOf(worker)) : Infinity);
  }
}

/** @inline */
function findRanks(ranked: Span<ReachRanks>, resource: Resource): ReachRanks | null {
  for (let i = 0; i < ranked.length; i++) {
    if (ranked.at(i).resource === resource) return ranked.at(i);
  }
  return null;
}

/** One for each of the first few resources that the tasks ask for as plain quantities. */
function startRanks(tasks: Span<Task>): Span<ReachRanks> {
  const ranked = Span.inScratch<ReachRanks>(MAX_RANKED_RESOURCES);
  for (let t = 0; t < tasks.length; t++) {
    const demands = tasks.at(t).shape.demands;
    for (let d = 0; d < demands.length && ranked.length < MAX_RANKED_RESOURCES; d++) {
      const demand = demands.at(d);
      if (demand.devices === 0 && !findRanks(ranked, demand.resource)) ranked.append().init(demand.resource, tasks);
    }
  }
  return ranked;
}

/** It lasts until the scratch space is reset, and is true until the pool changes. */
@unmanaged
export class ScoreMatrix {
  private tasks: Span<Task>;
  private ranked: Span<ReachRanks>;
  private tests: Span<RankTest>;
  /** Each worker's base score as callers see it, or Infinity if it takes no tasks. */
  private baseScores: usize;
  /** That of an f32 or of an f64. */
  private scoreBytes: usize;

  static of(tasks: Span<Task>, scoreBytes: usize): ScoreMatrix {
    const matrix = scratchRecord<ScoreMatrix>();
    updateIndex();
    workersInOrder();
    matrix.tasks = tasks;
    matrix.ranked = tasks.length * workers.length > FEW_SCORES ? startRanks(tasks) : Span.empty<ReachRanks>();
    matrix.tests = Span.inScratch<RankTest>(matrix.ranked.length);
    matrix.baseScores = vectorScratch(<usize>paddedWidth() * scoreBytes);
    matrix.scoreBytes = scoreBytes;
    matrix.readWorkers();
    return matrix;
  }

  private readWorkers(): void {
    const run = Slice.inScratch<i64>(min(workers.length, RUN_LENGTH));
    for (let first = 0; first < workers.length; first += RUN_LENGTH) {
      run.length = min(workers.length - first, RUN_LENGTH);
      if (this.scoreBytes === sizeof<f32>()) findBaseScores<f32>(this.baseScores, first, run.length);
      else findBaseScores<f64>(this.baseScores, first, run.length);
      for (let i = 0; i < this.ranked.length; i++) this.ranked.at(i).rankWorkers(first, run);
    }
  }

  /** The room that `fillRows` needs, which is a little more than its scores take. */
  bytesFor(rows: i32): usize {
    return <usize>(rows * workers.length + RANK_BLOCK) * this.scoreBytes;
  }

  /** Writes each task's score on each worker, in the order added, with Infinity for no fit. There must be a worker. */
  fillRows(to: usize, firstTask: i32, rows: i32): void {
    for (let i = 0; i < rows; i++) {
      const row = to + <usize>(i * workers.length) * this.scoreBytes;
      const shape = this.tasks.at(firstTask + i).shape;
      if (this.scoreBytes === sizeof<f32>()) this.fillRow<f32>(row, shape);
      else this.fillRow<f64>(row, shape);
    }
  }

  private fillRow<Score>(row: usize, shape: TaskShape): void {
    const testsDecide = this.chooseTests(shape.demands);
    copyPassing<Score>(row, this.baseScores, this.tests);
    if (!testsDecide || hasRules(shape) || policy.scorerFor) scoreSurvivors<Score>(row, shape);
  }

  /** Returns whether every worker that passes them has room for the demands. */
  private chooseTests(demands: Span<Demand>): bool {
    let testsDecide = true;
    this.tests.length = 0;
    for (let i = 0; i < demands.length; i++) {
      const demand = demands.at(i);
      const reaches = demand.devices === 0 ? findRanks(this.ranked, demand.resource) : null;
      testsDecide = testsDecide && reaches !== null && reachDecides(demand);
      if (!reaches) continue;
      const test = this.tests.append();
      test.ranks = reaches.ranks;
      test.least = reaches.rankOf(demand.amount);
    }
    return testsDecide;
  }
}
