// Which lanes of a node may hold a worker that fits a task. The prefilter may let too much through, never too little.

import { anyWorkerIsTainted } from "../../ledger/change-labels";
import { times } from "../../model/amounts";
import { Demand } from "../../model/demand";
import { Resource } from "../../model/resource";
import { Clause, eachClause, Selector } from "../../model/selector";
import { TaskShape } from "../../model/task-shape";
import { MAX_DEVICES } from "../../protocol";
import { alignedSize, scratch } from "../../support/scratch";
import { codeOf, toBits } from "./codes";
import { Metric } from "./columns";
import { LaneSet, Node } from "./node";
import { ensureRow, findRows } from "./rows";
import { columnFor } from "./upkeep";

/** A reading that a worker must have. */
@unmanaged
class Probe {
  amount: i64;
  column: i32;
  /** The highest code that is certainly too low. */
  tooLow: i16;
  private padding: u16;
}

/** One task's conditions, in the index's terms. Its probes follow the record. */
@unmanaged
export class Prefilter {
  private probesEnd: usize;
  private selector: Selector | null;
  /** Null if no worker is tainted. */
  private tolerations: Clause | null;
  private hasRules: bool;
  private padding: u16;

  /** It may add columns and rows to the index. @inline */
  static of(shape: TaskShape): Prefilter {
    const demands = shape.demands;
    const filter = changetype<Prefilter>(
      scratch(alignedSize(offsetof<Prefilter>()) + <usize>demands.length * offsetof<Probe>()),
    );
    filter.probesEnd = filter.probes;
    for (let i = 0; i < demands.length; i++) {
      const demand = demands.at(i);
      if (demand.devices) filter.probeDevices(demand);
      else filter.addProbe(demand.resource, Metric.Reach, demand.amount);
    }
    filter.selector = shape.selector;
    filter.tolerations = anyWorkerIsTainted() ? shape.tolerations : null;
    filter.hasRules = filter.selector !== null || filter.tolerations !== null;
    if (filter.hasRules) eachRuleClause(shape, findRows);
    return filter;
  }

  /** Whether the node's ceilings leave any hope. */
  reaches(node: Node): bool {
    for (let address = this.probes; address < this.probesEnd; address += offsetof<Probe>()) {
      const probe = changetype<Probe>(address);
      if (node.ceiling(probe.column) < probe.amount) return false;
    }
    return true;
  }

  /** Leaves out, too, lanes whose base score has a code above `highestScoreCode`. @inline */
  lanesOf(node: Node, highestScoreCode: i32): LaneSet {
    const lanes = this.lanesWithRoom(node, highestScoreCode);
    return lanes && this.hasRules ? lanes & this.lanesAllowed(node) : lanes;
  }

  private get probes(): usize {
    return changetype<usize>(this) + alignedSize(offsetof<Prefilter>());
  }

  /** @inline */
  private addProbe(resource: Resource, metric: i32, amount: i64): void {
    const column = columnFor(resource, metric);
    if (!column) return;
    const probe = changetype<Probe>(this.probesEnd);
    probe.amount = amount;
    probe.column = column.index;
    probe.tooLow = <i16>(codeOf(amount) - 1);
    this.probesEnd += offsetof<Probe>();
  }

  private probeDevices(demand: Demand): void {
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
    this.addProbe(resource, metric, amount);
  }

  /** @inline */
  private lanesWithRoom(node: Node, highestScoreCode: i32): LaneSet {
    const tooHigh = i16x8.splat(<i16>(highestScoreCode + 1));
    let first = i16x8.gt_s(tooHigh, v128.load(node.rankCodes));
    let second = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 16));
    let third = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 32));
    let fourth = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 48));
    for (let address = this.probes, end = this.probesEnd; address < end; address += offsetof<Probe>()) {
      const probe = changetype<Probe>(address);
      const codes = node.codes(probe.column);
      const tooLow = i16x8.splat(probe.tooLow);
      first = v128.and(first, i16x8.gt_s(v128.load(codes), tooLow));
      second = v128.and(second, i16x8.gt_s(v128.load(codes, 16), tooLow));
      third = v128.and(third, i16x8.gt_s(v128.load(codes, 32), tooLow));
      fourth = v128.and(fourth, i16x8.gt_s(v128.load(codes, 48), tooLow));
    }
    return toBits(first, second, third, fourth) & node.occupied;
  }

  private lanesAllowed(node: Node): LaneSet {
    const selector = this.selector;
    const tolerations = this.tolerations;
    const selected = selector ? lanesSelected(node, selector) : node.occupied;
    return tolerations ? selected & lanesPassing(node, tolerations) : selected;
  }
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
  for (let t = 0; t < selector.length; t++) {
    const clauses = selector.at(t).clauses;
    let all = node.occupied;
    for (let c = 0; c < clauses.length; c++) all &= lanesPassing(node, clauses.at(c));
    any |= all;
  }
  return any;
}

function lanesPassing(node: Node, clause: Clause): LaneSet {
  if (!clause.isIndexed) return node.occupied;
  let lanes: LaneSet = 0;
  for (let rest = clause.rows; rest; rest &= rest - 1) lanes |= node.row(<i32>ctz(rest));
  return lanes;
}
