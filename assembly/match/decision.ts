import { anyWorkerIsTainted } from "../ledger/change-labels";
import { firstShortage } from "../ledger/room";
import { Worker } from "../ledger/worker";
import { Selector } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { List } from "../support/list";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { isAllowed, matchingTerm } from "./fit";
import { numberUnder } from "./index/ladders";
import { Need } from "./index/needs";
import { baseScoreOf } from "./index/upkeep";
import { Scorer, scoreOf, scorerFor } from "./policy";
import { Shortlist } from "./shortlist";
import { brokenRule } from "./spread";

/**
 * The caller's own test, in place of the spread rules, for workers that otherwise fit. The caller extends this record
 * with what the test needs. It may try things in the transaction and roll them back, but it may not search.
 */
@unmanaged
export class Gate {
  admits: (gate: Gate, worker: Worker, shape: TaskShape) => bool;
  /** It admits no worker that fails one of these, or the task's spread rules, so the index may pass over such. */
  needs: Span<Need>;
  /** If not null, it admits no other workers, and these are asked in place of the index. */
  among: List<Worker> | null;
  /** If not null, it admits no worker that fails this, which has its rows. */
  selector: Selector | null;
}

/** One search for one task's workers: what is asked, and the best found so far. */
@unmanaged
export class Decision extends Shortlist {
  shape: TaskShape;
  gate: Gate | null;
  scorer: Scorer | null;
  /** For each preference, whether every worker that meets it has been considered already. */
  exhausted: Slice<bool>;
  /** How many workers were turned down for their labels or taints, which the index might have known. */
  wastedOnRules: i32;
  /** How many had the room and were allowed, but did not clear the bar. */
  outranked: i32;
  /** How many the gate or the spread rules turned down, and the last of those. */
  refusals: i32;
  lastRefused: Worker;
  /** Whether room and the base score alone decide. */
  private isPlain: bool;

  /** It looks for the best `limit` workers. @inline */
  static of(shape: TaskShape, limit: i32, gate: Gate | null): Decision {
    const decision = scratchRecord<Decision>();
    decision.start(limit);
    decision.shape = shape;
    decision.gate = gate;
    decision.scorer = scorerFor(shape);
    decision.wastedOnRules = 0;
    decision.outranked = 0;
    decision.refusals = 0;
    decision.isPlain =
      (changetype<usize>(gate) | changetype<usize>(decision.scorer) | <usize>anyWorkerIsTainted()) === 0;
    if (shape.hasOptions) decision.takeOptions();
    return decision;
  }

  get needs(): Span<Need> {
    const gate = this.gate;
    return gate ? gate.needs : Span.empty<Need>();
  }

  /** The exact check of a worker that takes tasks. Returns false if it had too little room, or cost too much. @inline */
  consider(worker: Worker, baseScore: i64): bool {
    if (firstShortage(worker, this.shape.demands)) return false;
    if (!this.isPlain) return this.considerFurther(worker, baseScore);
    if (!this.clearsBar(baseScore, worker.order)) return false;
    this.add(worker, 0, Infinity, baseScore);
    return true;
  }

  /** The same for any worker. */
  ask(worker: Worker): void {
    if (worker.isSearchable) this.consider(worker, baseScoreOf(worker));
  }

  /** The sum of the preferences that the worker meets, or -1 if one of them has had it considered already. */
  private weightOf(worker: Worker): f64 {
    const preferences = this.shape.preferences;
    let weight: f64 = 0;
    for (let i = 0; i < preferences.length; i++) {
      if (matchingTerm(preferences.at(i).selector, worker) < 0) continue;
      if (this.exhausted.at(i)) return -1;
      weight += preferences.at(i).weight;
    }
    return weight;
  }

  private takeOptions(): void {
    const shape = this.shape;
    const preferenceCount = shape.preferences.length;
    if (shape.selector || shape.workerId || shape.isChoosy || shape.spreads.length > 0) this.isPlain = false;
    if (preferenceCount > 0) this.exhausted = noneExhausted(preferenceCount);
  }

  private considerFurther(worker: Worker, baseScore: i64): bool {
    const shape = this.shape;
    const gate = this.gate;
    if (!isAllowed(worker, shape)) {
      this.wastedOnRules++;
      return true;
    }
    const score = scoreOf(worker, this.scorer, baseScore);
    const weight = this.weightOf(worker);
    const value = shape.minimized ? numberUnder(worker, shape.minimized) : Infinity;
    if (!this.clearsWeighedBar(weight, value, score, worker.order)) {
      if (shape.preferences.length > 0) this.wastedOnRules++;
      this.outranked++;
      return false;
    }
    if (gate ? gate.admits(gate, worker, shape) : !brokenRule(worker, shape)) this.add(worker, weight, value, score);
    else this.refuse(worker);
    return true;
  }

  private refuse(worker: Worker): void {
    this.refusals++;
    this.lastRefused = worker;
  }
}

function noneExhausted(count: i32): Slice<bool> {
  const exhausted = Slice.inScratch<bool>(count);
  for (let i = 0; i < count; i++) exhausted.push(false);
  return exhausted;
}
