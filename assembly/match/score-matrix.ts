// Scores many tasks on every worker. What the rows have in common is first copied into dense arrays,
// so that most rows are one SIMD pass that touches no worker.

import { anyWorkerIsTainted } from "../ledger/change-labels";
import { workers, workersInOrder } from "../ledger/workers";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { Task, TaskShape } from "../model/task-shape";
import { rewindScratch, scratch, scratchMark, scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { baseScoreOf, updateIndex } from "./index/upkeep";
import { policy, scoreOf, scorerFor } from "./policy";
import { paddedWidth, RANK_BLOCK, ReachRanks } from "./reach-ranks";
import { fits } from "./spread";

const MAX_RANKED_RESOURCES = 16;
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
  return demand.resource.deviceHolders === 0 || demand.amount < unit || demand.amount % unit === 0;
}

/** Copies one vector of scores, with Infinity in the lanes that are short. @inline */
function copyVector<Score>(to: usize, from: usize, isShort: v128): void {
  v128.store(to, v128.bitselect(v128.splat<Score>(<Score>Infinity), v128.load(from), isShort));
}

/** The same for four scores, given a 32-bit lane for each. @inline */
function copyFour<Score>(to: usize, from: usize, isShort: v128): void {
  if (sizeof<Score>() === sizeof<f32>()) {
    copyVector<Score>(to, from, isShort);
  } else {
    copyVector<Score>(to, from, v128.shuffle<i32>(isShort, isShort, 0, 0, 1, 1));
    copyVector<Score>(to + VECTOR, from + VECTOR, v128.shuffle<i32>(isShort, isShort, 2, 2, 3, 3));
  }
}

/** The same for eight, given a 16-bit lane for each. @inline */
function copyEight<Score>(to: usize, from: usize, isShort: v128): void {
  const half = 4 * sizeof<Score>();
  copyFour<Score>(to, from, i32x4.extend_low_i16x8_s(isShort));
  copyFour<Score>(to + half, from + half, i32x4.extend_high_i16x8_s(isShort));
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

function findBaseScores<Score>(): usize {
  const scores = scratch(<usize>paddedWidth() * sizeof<Score>());
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    setScore<Score>(scores, i, worker.isOpen ? policy.report(baseScoreOf(worker)) : Infinity);
  }
  return scores;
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
    matrix.ranked = Span.inScratch<ReachRanks>(MAX_RANKED_RESOURCES);
    matrix.tests = Span.inScratch<RankTest>(MAX_RANKED_RESOURCES);
    matrix.baseScores = scoreBytes === sizeof<f32>() ? findBaseScores<f32>() : findBaseScores<f64>();
    matrix.scoreBytes = scoreBytes;
    return matrix;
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
      const reaches = demand.devices === 0 ? this.ranksOf(demand.resource) : null;
      testsDecide = testsDecide && reaches !== null && reachDecides(demand);
      if (!reaches) continue;
      const test = this.tests.append();
      test.ranks = reaches.ranks;
      test.least = reaches.rankOf(demand.amount);
    }
    return testsDecide;
  }

  /** Null if the tasks name too many resources for this one to be ranked. @inline */
  private ranksOf(resource: Resource): ReachRanks | null {
    for (let i = 0; i < this.ranked.length; i++) {
      if (this.ranked.at(i).resource === resource) return this.ranked.at(i);
    }
    if (this.ranked.length === MAX_RANKED_RESOURCES) return null;
    const added = this.ranked.append();
    added.init(resource, this.tasks);
    return added;
  }
}
