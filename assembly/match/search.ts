// Finding the best workers for one task.

import { Allocation, allocateOn, tryAllocateOn } from "../ledger/allocation";
import { firstShortage } from "../ledger/room";
import { Worker } from "../ledger/worker";
import { isPoolLarge, workers } from "../ledger/workers";
import { eachClause, Selector } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { List } from "../support/list";
import { rewindScratch, scratchMark } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { askHolders, askPreferred, namesSomethingRare, selectsFew, soleHolder } from "./ask-holders";
import { Decision, Gate } from "./decision";
import { isAllowed, matchingTerm } from "./fit";
import { frontRunner } from "./front-runner";
import { noteAsked } from "./index/ladder-upkeep";
import { Need } from "./index/needs";
import { addMissingRows, narrowPrefilter, preparePrefilter } from "./index/prefilter";
import { findRows } from "./index/rows";
import { FEW_WORKERS, limitChanged, reindexChangedWorkers, updateIndex, updateScales } from "./index/upkeep";
import { indexVersion } from "./index/version";
import { boundsFor, scoresByTask, searchByPolicy } from "./policy";
import { noteRefusals } from "./refusals";
import { Candidate } from "./shortlist";
import { brokenRule } from "./spread";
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

/** How the search for a shape's worker starts. */
enum Route {
  /** Base scores alone rank the workers, so the front-runner is tried before any walk. */
  FrontRunner = 0,
  Walk = 1,
  /** It names something rare, whose holders are asked. */
  Holders = 2,
}

/** Any worker that meets it and fits beats all that do not meet it. Several preferences may contradict each other. */
function solePreference(shape: TaskShape): Selector | null {
  return shape.preferences.length === 1 ? shape.preferences.at(0).selector : null;
}

function takeNotes(shape: TaskShape): void {
  if (namesSomethingRare(shape)) {
    shape.route = <u8>Route.Holders;
  } else {
    preparePrefilter(shape);
    const preferred = solePreference(shape);
    const hasFrontRunner =
      !scoresByTask() && !shape.minimized && (preferred ? !selectsFew(preferred) : shape.preferences.length === 0);
    if (hasFrontRunner && preferred) eachClause(preferred, findRows);
    shape.route = <u8>(hasFrontRunner ? Route.FrontRunner : Route.Walk);
  }
  shape.indexVersion = indexVersion;
}

/** Brings the scales up to date, and the shape's notes on the index. @inline */
function findRoute(shape: TaskShape): void {
  updateScales();
  if (shape.indexVersion !== indexVersion) takeNotes(shape);
}

function walk(decision: Decision): void {
  const shape = decision.shape;
  const bounds = boundsFor(shape);
  // The bounds may have needed a new column.
  if (shape.indexVersion !== indexVersion) preparePrefilter(shape);
  const gate = decision.gate;
  const selector: Selector | null = gate ? gate.selector : null;
  const hasOptions = shape.hasOptions;
  // The prefilter heeds a narrowing only for a shape that has options.
  if (selector) shape.hasOptions = true;
  if (shape.hasOptions) narrowPrefilter(shape, decision.needs, selector);
  if (shape.preferences.length > 0) askPreferred(decision);
  walkIndex(decision, bounds);
  shape.hasOptions = hasOptions;
  if (decision.wastedOnRules > 0) noteWaste(decision);
  if (decision.refusals > FEW_WORKERS) noteRefusals(decision);
  if (shape.minimized) noteAsked(shape.minimized, decision.outranked);
}

/** It leaves the decision in the scratch space. */
function decide(shape: TaskShape, limit: i32, gate: Gate | null): Decision {
  reindexChangedWorkers();
  const decision = Decision.of(shape, limit, gate);
  const among: List<Worker> | null = gate ? gate.among : null;
  if (among) for (let i = 0; i < among.length; i++) decision.ask(among.at(i));
  else if (shape.route === <u8>Route.Holders) askHolders(decision);
  else if (!searchByPolicy(decision)) walk(decision);
  return decision;
}

function keepsRules(worker: Worker, shape: TaskShape, preferred: Selector | null): bool {
  if (preferred && matchingTerm(preferred, worker) < 0) return false;
  return isAllowed(worker, shape) && !brokenRule(worker, shape);
}

/** The same as `likelyWinner`, for a shape that has a front-runner and may have rules. */
function likelyWinnerByRules(shape: TaskShape): Worker | null {
  const preferred = solePreference(shape);
  reindexChangedWorkers();
  if (shape.hasOptions) narrowPrefilter(shape, Span.empty<Need>(), preferred);
  const worker = frontRunner(shape);
  const isSettled = worker ? keepsRules(worker, shape, preferred) : !preferred;
  return isSettled ? worker : decide(shape, 1, null).winner;
}

/** The same with a gate, or with no front-runner. A worker that has no rivals needs no score, and so no index. */
function likelyWinnerBySearch(shape: TaskShape, gate: Gate | null): Worker | null {
  const holder: Worker | null = shape.route === <u8>Route.Holders && !gate ? soleHolder(shape) : null;
  if (!holder) return decide(shape, 1, gate).winner;
  limitChanged();
  return holder.isSearchable && keepsRules(holder, shape, null) ? holder : null;
}

/** The best worker unless it is short of room, which the prefilter seldom lets it be. Null if none fits. @inline */
function likelyWinner(shape: TaskShape): Worker | null {
  findRoute(shape);
  if (shape.route !== <u8>Route.FrontRunner) return likelyWinnerBySearch(shape, null);
  if (<i32>shape.hasOptions | shape.filters) return likelyWinnerByRules(shape);
  reindexChangedWorkers();
  return frontRunner(shape);
}

/** The best worker that fits a task, and passes the gate if there is one. */
export function bestWorker(shape: TaskShape, gate: Gate | null): Worker | null {
  const mark = scratchMark();
  findRoute(shape);
  let worker =
    gate || shape.route !== <u8>Route.FrontRunner ? likelyWinnerBySearch(shape, gate) : likelyWinnerByRules(shape);
  if (worker && firstShortage(worker, shape.demands)) worker = decide(shape, 1, gate).winner;
  rewindScratch(mark);
  return worker;
}

/** The same with no gate, and it fills an allocation there. It may use the scratch space. @inline */
export function allocateOnBest(allocation: Allocation, shape: TaskShape): Worker | null {
  const worker = likelyWinner(shape);
  if (!worker) return null;
  if (isPoolLarge()) worker.prefetch();
  return tryAllocateOn(allocation, worker, shape.demands) ? worker : allocateOnWinner(allocation, shape);
}

function allocateOnWinner(allocation: Allocation, shape: TaskShape): Worker | null {
  const worker = decide(shape, 1, null).winner;
  if (worker) allocateOn(allocation, worker, shape.demands);
  return worker;
}

/** Up to `limit` of them, best first. */
export function bestWorkers(shape: TaskShape, limit: i32, gate: Gate | null): Slice<Candidate> {
  findRoute(shape);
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
