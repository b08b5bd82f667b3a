// What a policy is. Each has a file in `policies/`, whose one export fills in `policy`.

import { Allocation, allocateOn } from "../ledger/allocation";
import { unsettledScales } from "../ledger/scales";
import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { Archive } from "./archive";
import { LaneSet, Node } from "./index/node";
import { Shortlist } from "./shortlist";

/** Scores one task on any worker. A policy extends this with whatever it has worked out about the task. */
@unmanaged
export class Scorer {
  shape: TaskShape;
  /** The part of the score that depends on the task, on a worker that fits it. */
  taskScore: (scorer: Scorer, worker: Worker) => i64;
}

/** Lower bounds on one task's task scores, by which a search can skip parts of the index. */
@unmanaged
export class Bounds {
  /** Writes, for each of these lanes and any others, an f32 of 0 or more that the task scores under it do not go below. */
  estimateLanes: (bounds: Bounds, node: Node, lanes: LaneSet, estimates: usize) => void;
  /** A bound for the whole node that is tight where its workers are alike, so that ties can be skipped. */
  atLeast: (bounds: Bounds, node: Node) => i64;
}

/**
 * How workers are ranked. A score is a base score plus a task score, and the lowest wins. Both are integers from 0
 * to MAX_SCORE. A policy that needs negative scores adds a constant, and takes it off again in `report`.
 */
@unmanaged
export class Policy {
  /** The part of the score that depends on the worker alone. The index keeps it, and asks again after each change. */
  baseScore: (worker: Worker) => i64;
  /** The number that callers see. */
  report: (score: i64) => f64;

  // The rest is optional.

  /** Makes a task's scorer, in the scratch space. Without it, every task score is 0. */
  scorerFor: ((shape: TaskShape) => Scorer) | null;
  /** The same for its bounds. Without them, a search scores every worker that fits and whose base score could win. */
  boundsFor: ((shape: TaskShape) => Bounds) | null;
  /**
   * Searches in place of the index: it is given a `Decision`, and asks each worker that could join it, once. It may ask
   * none and return false, which leaves the task to the index.
   */
  offerWorkers: ((decision: Shortlist) => bool) | null;
  /** Called before a worker is added, for memory that `baseScore` will need. It may refuse the call. */
  makeRoomForWorker: (() => void) | null;
  /** Told of a worker that is about to go. It must not need memory. */
  forgetWorker: ((worker: Worker) => void) | null;
  /** Whether the base score follows the order added, which the index can then sort by. */
  favoursOldest: bool;
  /** May move an allocation, made for the task's demands, from the fullest devices to others. */
  chooseDevices: ((worker: Worker, shape: TaskShape, allocation: Allocation) => void) | null;
  /** Told of each task once its place has been decided, if it has any. It must not need memory. */
  learn: ((shape: TaskShape) => void) | null;
  /** Passes all that `learn` has changed through an archive, to be saved or restored. */
  archive: ((archive: Archive) => void) | null;
}

/** Two such parts and the index's own marker for a closed worker all fit 63 bits. */
const MAX_SCORE: i64 = ((<i64>1) << 62) - ((<i64>1) << 52);

export const policy = changetype<Policy>(memory.data(offsetof<Policy>(), 8));

/** @inline */
function checked(score: i64): i64 {
  // A score on a scale that is out of date is replaced before anything reads it.
  assert((score >= 0 && score <= MAX_SCORE) || unsettledScales() > 0, "a policy's score is negative or too large");
  return score;
}

/** @inline */
export function findBaseScore(worker: Worker): i64 {
  return checked(policy.baseScore(worker));
}

/** @inline */
export function scorerFor(shape: TaskShape): Scorer | null {
  const make = policy.scorerFor;
  return make ? make(shape) : null;
}

/** @inline */
export function boundsFor(shape: TaskShape): Bounds | null {
  const make = policy.boundsFor;
  return make ? make(shape) : null;
}

/** @inline */
export function scoreOf(worker: Worker, scorer: Scorer | null, baseScore: i64): i64 {
  return scorer ? baseScore + checked(scorer.taskScore(scorer, worker)) : baseScore;
}

/** Lets the policy choose the devices of an allocation that has just been made. @inline */
export function chooseDevices(allocation: Allocation, worker: Worker, shape: TaskShape): void {
  const choose = policy.chooseDevices;
  if (choose) choose(worker, shape, allocation);
}

/** Fills an allocation for a task that fits. */
export function allocateByPolicy(allocation: Allocation, worker: Worker, shape: TaskShape): void {
  allocateOn(allocation, worker, shape.demands);
  chooseDevices(allocation, worker, shape);
}

/** Whether the policy ranks workers by more than their base scores. @inline */
export function scoresByTask(): bool {
  return (changetype<usize>(policy.scorerFor) | changetype<usize>(policy.offerWorkers)) !== 0;
}

/** Returns whether the policy has made the search itself. @inline */
export function searchByPolicy(decision: Shortlist): bool {
  const offerWorkers = policy.offerWorkers;
  return offerWorkers ? offerWorkers(decision) : false;
}

export function makeRoomInPolicy(): void {
  const makeRoomForWorker = policy.makeRoomForWorker;
  if (makeRoomForWorker) makeRoomForWorker();
}

export function removeFromPolicy(worker: Worker): void {
  const forgetWorker = policy.forgetWorker;
  if (forgetWorker) forgetWorker(worker);
}
