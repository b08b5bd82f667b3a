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
import { codeOf, toBits } from "./codes";
import { Metric } from "./columns";
import { Need } from "./needs";
import { LaneSet, Node } from "./node";
import { ensureRow, findRows } from "./rows";
import { columnFor } from "./upkeep";
import { indexedVacancies } from "./vacancies";
import { indexVersion } from "./version";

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

/** Notes on a shape which columns and rows bear on it. It may add some to the index. @inline */
export function preparePrefilter(shape: TaskShape): void {
  const demands = shape.demands;
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    if (demand.devices) probeDevices(demand);
    else setProbe(demand, Metric.Reach, demand.amount);
  }
  shape.hasRowRules = shape.selector !== null || anyWorkerIsTainted();
  if (shape.hasRowRules) eachRuleClause(shape, findRows);
  shape.indexVersion = indexVersion;
}

/** What holds for one search alone: the domains that have a vacancy now, and a gate's needs. */
@unmanaged
class Narrowing {
  vacancies: Span<Clause>;
  needs: Span<Need>;

  lanesOf(node: Node): LaneSet {
    let lanes = lanesPassingAll(node, this.vacancies);
    for (let i = 0; i < this.needs.length; i++) lanes &= this.needs.at(i).lanesOf(node);
    return lanes;
  }
}

/** For a shape that has options, before each search. */
export function narrowPrefilter(shape: TaskShape, needs: Span<Need>): void {
  const vacancies = shape.spreads.length > 0 ? indexedVacancies(shape) : Span.empty<Clause>();
  shape.narrowing = 0;
  if (vacancies.length + needs.length === 0) return;
  const narrowing = scratchRecord<Narrowing>();
  narrowing.vacancies = vacancies;
  narrowing.needs = needs;
  shape.narrowing = changetype<usize>(narrowing);
  shape.hasRowRules = true;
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
  const lanes = lanesWithRoom(node, shape.demands, highestScoreCode);
  if (!shape.hasRowRules) return lanes;
  return lanes ? lanes & lanesAllowed(node, shape) : 0;
}

/** @inline */
function lanesWithRoom(node: Node, demands: Span<Demand>, highestScoreCode: i32): LaneSet {
  const highest = i16x8.splat(<i16>highestScoreCode);
  let first = i16x8.gt_s(v128.load(node.rankCodes), highest);
  let second = i16x8.gt_s(v128.load(node.rankCodes, 16), highest);
  let third = i16x8.gt_s(v128.load(node.rankCodes, 32), highest);
  let fourth = i16x8.gt_s(v128.load(node.rankCodes, 48), highest);
  for (let demand = demands.first, end = demands.end; demand !== end; demand = demands.after(demand)) {
    const codes = node.codes(demand.probeColumn);
    const needed = i16x8.splat(demand.probeCode);
    first = v128.or(first, i16x8.gt_s(needed, v128.load(codes)));
    second = v128.or(second, i16x8.gt_s(needed, v128.load(codes, 16)));
    third = v128.or(third, i16x8.gt_s(needed, v128.load(codes, 32)));
    fourth = v128.or(fourth, i16x8.gt_s(needed, v128.load(codes, 48)));
  }
  return node.occupied & ~toBits(first, second, third, fourth);
}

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

export function lanesSelected(node: Node, selector: Selector): LaneSet {
  let any: LaneSet = 0;
  for (let t = 0; t < selector.length; t++) any |= lanesPassingAll(node, selector.at(t).clauses);
  return any;
}

/** @inline */
function lanesPassingAll(node: Node, clauses: Span<Clause>): LaneSet {
  let all = node.occupied;
  for (let c = 0; c < clauses.length; c++) all &= lanesPassing(node, clauses.at(c));
  return all;
}

function lanesPassing(node: Node, clause: Clause): LaneSet {
  if (!clause.isIndexed) return node.occupied;
  let lanes: LaneSet = 0;
  for (let rest = clause.rows; rest; rest &= rest - 1) lanes |= node.row(<i32>ctz(rest));
  return lanes;
}
