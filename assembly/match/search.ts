// Finding the best workers for one task.

import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { TaskShape } from "../model/task-shape";
import { List } from "../support/list";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { askHolders, askPreferred } from "./ask-holders";
import { Decision, Gate } from "./decision";
import { addMissingRows, narrowPrefilter, preparePrefilter } from "./index/prefilter";
import { FEW_WORKERS, updateIndex } from "./index/upkeep";
import { indexVersion } from "./index/version";
import { searchByPolicy } from "./policy";
import { noteRefusals } from "./refusals";
import { Candidate } from "./shortlist";
import { walkIndex } from "./walk";

/** How many workers have been turned down for rules that the index has no row for, since it last made any. */
let wastedOnRules = 0;

/** A new row costs a visit to every worker, so one is made only when the lack of it has cost as much. */
function noteWaste(decision: Decision): void {
  wastedOnRules += decision.wastedOnRules;
  if (wastedOnRules <= workers.length + FEW_WORKERS) return;
  addMissingRows(decision.shape);
  wastedOnRules = 0;
}

/** It leaves the decision in the scratch space. */
export function decide(shape: TaskShape, limit: i32, gate: Gate | null): Decision {
  updateIndex();
  const decision = Decision.of(shape, limit, gate);
  // A shape has the index's notes only if asking the holders of something rare would not serve it better.
  const hasNotes = shape.indexVersion === indexVersion;
  if (!hasNotes && askHolders(decision)) return decision;
  if (searchByPolicy(decision)) return decision;
  if (!hasNotes) preparePrefilter(shape);
  if (shape.hasOptions) narrowPrefilter(shape, decision.needs);
  if (shape.preferences.length > 0) askPreferred(decision);
  walkIndex(decision);
  if (decision.wastedOnRules > 0) noteWaste(decision);
  if (decision.refusals > FEW_WORKERS) noteRefusals(decision);
  return decision;
}

/** The best worker that fits a task, and passes the gate if there is one. @inline */
export function bestWorker(shape: TaskShape, gate: Gate | null): Worker | null {
  const mark = scratchMark();
  const worker = decide(shape, 1, gate).winner;
  rewindScratch(mark);
  return worker;
}

/** Up to `limit` of them, best first. */
export function bestWorkers(shape: TaskShape, limit: i32, gate: Gate | null): Slice<Candidate> {
  // A search for one worker keeps no list.
  const candidates = decide(shape, max(limit, 2), gate).ranked();
  candidates.length = min(candidates.length, limit);
  return candidates;
}

/** For a caller that knows that no other worker will do. */
export function bestWorkerAmong(listed: List<Worker>, shape: TaskShape, gate: Gate | null): Worker | null {
  updateIndex();
  const decision = Decision.of(shape, 1, gate);
  for (let i = 0; i < listed.length; i++) decision.ask(listed.at(i));
  return decision.winner;
}
