// Which lanes of a node may hold a worker that fits a task. The prefilter may let too much through, never too little.
//
// It notes on the shape where to look, so a resident shape pays for that only when the index has changed its form.

import { anyWorkerIsTainted } from "../../ledger/change-labels";
import { times } from "../../model/amounts";
import { Demand } from "../../model/demand";
import { Clause, eachClause, Selector } from "../../model/selector";
import { TaskShape } from "../../model/task-shape";
import { MAX_DEVICES } from "../../protocol";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { codeOf, lanesBelow, NO_CODE, NO_CODES, placeOf } from "./codes";
import { Metric } from "./columns";
import { Need } from "./needs";
import { LaneSet, Node } from "./node";
import { ensureRow, findRows } from "./rows";
import { columnFor } from "./upkeep";
import { indexedVacancies } from "./vacancies";

/** Most pools have three resources or fewer. Every search tests so many columns, which is quicker than asking which. */
const LEADING_COLUMNS = 3;

/** What the prefilter applies to a shape besides those columns, one bit each. */
enum Filter {
  LaterColumns = 1,
  Rows = 2,
}

/** Says which reading a worker must have for a demand. Without a column, it asks for nothing. @inline */
function setProbe(demand: Demand, metric: i32, amount: i64): void {
  const column = columnFor(demand.resource, metric);
  demand.probeAmount = column ? amount : 0;
  demand.probeColumn = column ? <u16>column.index : 0;
  demand.probeCode = <i16>codeOf(demand.probeAmount);
}

function probeDevices(demand: Demand): void {
  const resource = demand.resource;
  // Where every holder has devices of size 1, a plain quantity asks for the same, and needs no column more.
  const allUnits = resource.unitDeviceHolders === resource.holders.length;
  const allDevices = resource.deviceHolders === resource.holders.length;
  const isWhole = demand.amount === 0 || (allUnits && demand.amount === resource.unit);
  let metric = <i32>min(demand.devices, MAX_DEVICES + 1);
  let amount = demand.amount;
  if (isWhole) {
    metric = allUnits ? Metric.Reach : Metric.Untouched;
    amount = allUnits ? times(resource.unit, demand.devices) : demand.devices;
  } else if (demand.devices === 1 && allDevices) {
    metric = Metric.Reach;
  }
  setProbe(demand, metric, amount);
}

/** Notes on a shape which columns and rows bear on it. It may add some to the index. */
export function preparePrefilter(shape: TaskShape): void {
  const demands = shape.demands;
  let leadingCodes = NO_CODES;
  let hasLaterColumns = false;
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    if (demand.devices) probeDevices(demand);
    else setProbe(demand, Metric.Reach, demand.amount);
    const column = <i32>demand.probeColumn;
    if (column < LEADING_COLUMNS) leadingCodes ^= <u64>(<i32>demand.probeCode - NO_CODE) * placeOf(column);
    else hasLaterColumns = true;
  }
  const hasRules = shape.selector !== null || shape.spreads.length > 0 || anyWorkerIsTainted();
  if (hasRules) eachRuleClause(shape, findRows);
  shape.leadingCodes = leadingCodes;
  shape.filters = <u8>(select(Filter.LaterColumns, 0, hasLaterColumns) | select(Filter.Rows, 0, hasRules));
}

/** What holds for one search alone: the domains that have a vacancy now, a gate's needs, and a preference to insist on. */
@unmanaged
class Narrowing {
  vacancies: Span<Clause>;
  needs: Span<Need>;
  preferred: Selector | null;

  lanesOf(node: Node): LaneSet {
    const preferred = this.preferred;
    let lanes = lanesPassingAll(node, this.vacancies);
    for (let i = 0; i < this.needs.length; i++) lanes &= this.needs.at(i).lanesOf(node);
    return preferred ? lanes & lanesSelected(node, preferred) : lanes;
  }
}

/** For a shape that has options, before each search. */
export function narrowPrefilter(shape: TaskShape, needs: Span<Need>, preferred: Selector | null): void {
  const vacancies = shape.spreads.length > 0 ? indexedVacancies(shape) : Span.empty<Clause>();
  shape.narrowing = 0;
  if (vacancies.length + needs.length === 0 && !preferred) return;
  const narrowing = scratchRecord<Narrowing>();
  narrowing.vacancies = vacancies;
  narrowing.needs = needs;
  narrowing.preferred = preferred;
  shape.narrowing = changetype<usize>(narrowing);
  shape.filters |= <u8>Filter.Rows;
}

/** Whether the node's ceilings leave any hope. */
export function reaches(node: Node, shape: TaskShape): bool {
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (demand.probeAmount > 0 && node.ceiling(demand.probeColumn) < demand.probeAmount) return false;
  }
  return true;
}

/** It leaves out, too, lanes whose base score has a code above `highestScoreCode`. @inline */
export function prefilter(node: Node, shape: TaskShape, highestScoreCode: i32): LaneSet {
  assert(shape.indexVersion > 0);
  const lanes = lanesWithRoom(node, shape, highestScoreCode);
  if (!shape.filters) return lanes;
  return lanes ? applyFilters(lanes, node, shape) : 0;
}

/** Which of eight lanes score too high, or are short in one of the first three columns. @inline */
function failingLanes(node: Node, offset: usize, highest: v128, first: v128, second: v128, third: v128): v128 {
  const isDear = i16x8.gt_s(v128.load(node.rankCodes + offset), highest);
  const fails = v128.or(isDear, i16x8.gt_s(first, v128.load(node.codes(0) + offset)));
  const lacksSecond = i16x8.gt_s(second, v128.load(node.codes(1) + offset));
  return v128.or(fails, v128.or(lacksSecond, i16x8.gt_s(third, v128.load(node.codes(2) + offset))));
}

/** @inline */
function failingHalf(node: Node, offset: usize, highest: v128, first: v128, second: v128, third: v128): LaneSet {
  const low = failingLanes(node, offset, highest, first, second, third);
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, failingLanes(node, offset + 16, highest, first, second, third)));
}

/** @inline */
function lanesWithRoom(node: Node, shape: TaskShape, highestScoreCode: i32): LaneSet {
  const highest = i16x8.splat(<i16>highestScoreCode);
  const first = v128.load16_splat(shape.leadingCodeAt(0));
  const second = v128.load16_splat(shape.leadingCodeAt(1));
  const third = v128.load16_splat(shape.leadingCodeAt(2));
  const occupied = node.occupied;
  // Lanes fill from the first, so the upper half is often empty.
  const high = occupied >> 16 ? failingHalf(node, 32, highest, first, second, third) : 0;
  return occupied & ~((high << 16) | failingHalf(node, 0, highest, first, second, third));
}

function applyFilters(candidates: LaneSet, node: Node, shape: TaskShape): LaneSet {
  let lanes = candidates;
  if (shape.filters & Filter.LaterColumns) lanes &= ~lanesShortOfLater(node, shape.demands);
  return shape.filters & Filter.Rows ? lanes & lanesAllowed(node, shape) : lanes;
}

function lanesShortOfLater(node: Node, demands: Span<Demand>): LaneSet {
  let short: LaneSet = 0;
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    if (demand.probeColumn >= <u16>LEADING_COLUMNS)
      short |= lanesBelow(node.codes(demand.probeColumn), demand.probeCode);
  }
  return short;
}

/** @inline */
function lanesAllowed(node: Node, shape: TaskShape): LaneSet {
  const selector = shape.selector;
  let selected = selector ? lanesSelected(node, selector) : node.occupied;
  if (shape.hasOptions && shape.narrowing !== 0) selected &= changetype<Narrowing>(shape.narrowing).lanesOf(node);
  return anyWorkerIsTainted() ? selected & lanesPassing(node, shape.tolerations) : selected;
}

/** The clauses that a worker must pass. */
function eachRuleClause(shape: TaskShape, visit: (clause: Clause) => void): void {
  const selector = shape.selector;
  if (selector) eachClause(selector, visit);
  if (anyWorkerIsTainted()) visit(shape.tolerations);
}

/** Makes rows for the task's clauses that the index could not apply. */
export function addMissingRows(shape: TaskShape): void {
  eachRuleClause(shape, ensureRow);
  for (let i = 0; i < shape.preferences.length; i++) eachClause(shape.preferences.at(i).selector, ensureRow);
}

/** @inline */
export function lanesSelected(node: Node, selector: Selector): LaneSet {
  let any: LaneSet = 0;
  for (let term = selector.first, end = selector.end; term !== end; term = selector.after(term)) {
    any |= lanesPassingAll(node, term.clauses);
  }
  return any;
}

/** @inline */
function lanesPassingAll(node: Node, clauses: Span<Clause>): LaneSet {
  let all = node.occupied;
  for (let clause = clauses.first, end = clauses.end; clause !== end; clause = clauses.after(clause)) {
    all &= lanesPassing(node, clause);
  }
  return all;
}

/** @inline */
function lanesPassing(node: Node, clause: Clause): LaneSet {
  if (!clause.isIndexed) return node.occupied;
  let lanes: LaneSet = 0;
  for (let rest = clause.rows; rest; rest &= rest - 1) lanes |= node.row(<i32>ctz(rest));
  return lanes;
}
