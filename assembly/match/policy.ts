import { fillGrant, Grant } from "../pool/grant";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { Node } from "./index/node";

/** The part of a score that depends on the task. It is never negative. */
@unmanaged
export class Surcharge {
  exact: (worker: Worker, request: Request) => i64;
  /** Called before a task is scored. */
  prepare: (request: Request) => void;
  /** Null if nothing but 0 is known to be below it. */
  bounds: Bounds | null;
}

@unmanaged
export class Bounds {
  /** Called once before a search, to ask for the columns that the others read. */
  prepare: (request: Request) => void;
  /** Writes, for each lane of the node, an f32 that the surcharges under it do not go below. */
  estimateLanes: (node: Node, estimates: usize) => void;
  /** A bound for the whole node that is tight where its workers are alike, so that ties can be skipped. */
  atLeast: (node: Node) => i64;
}

/** How workers are ranked. Scores are integers, and the lowest wins. */
@unmanaged
export class Policy {
  /** The part of the score that depends on the worker alone. The index keeps it. */
  standing: (worker: Worker) => i64;
  surcharge: Surcharge | null;
  /** Whether the standing follows the order added, which the index can then sort by. */
  favoursOldest: bool;
  /** The number that callers see. */
  report: (score: i64) => f64;
  /** Told of each task, once its place has been decided. It may reindex, and cannot fail. */
  learn: ((request: Request) => void) | null;
  /** May move a grant, made for the task's demands, from the fullest devices to others. */
  chooseDevices: ((worker: Worker, request: Request, grant: Grant) => void) | null;
}

export const policy = permanent<Policy>();

/** @inline */
export function scoreOf(worker: Worker, request: Request, standing: i64): i64 {
  const surcharge = policy.surcharge;
  return surcharge ? standing + surcharge.exact(worker, request) : standing;
}

/** @inline */
export function prepareToScore(request: Request): void {
  const surcharge = policy.surcharge;
  if (surcharge) surcharge.prepare(request);
}

/** Fills a grant for a task that fits. @inline */
export function grantByPolicy(grant: Grant, worker: Worker, request: Request): void {
  const chooseDevices = policy.chooseDevices;
  fillGrant(grant, worker, request.demands);
  if (chooseDevices) chooseDevices(worker, request, grant);
}

/** @inline */
export function learnFrom(request: Request): void {
  const learn = policy.learn;
  if (learn) learn(request);
}
