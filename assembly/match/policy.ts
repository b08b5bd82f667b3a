import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { permanent } from "../support/heap";
import { Node } from "./index/node";

/** The part of a score that depends on the task. It is never negative. */
@unmanaged
export class Surcharge {
  exact: (worker: Worker, request: Request) => i64;
  /** Called once before a search, to ask for the columns that the bounds read. */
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
  /** The number that callers see. */
  report: (score: i64) => f64;
}

export const policy = permanent<Policy>();

/** @inline */
export function scoreOf(worker: Worker, request: Request, standing: i64): i64 {
  const surcharge = policy.surcharge;
  return surcharge ? standing + surcharge.exact(worker, request) : standing;
}
