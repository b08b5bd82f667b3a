// Which lanes of a node may hold a worker that fits the task being searched for.

import { times } from "../../pool/amounts";
import { Clause, Selector } from "../../pool/clause";
import { Demand } from "../../pool/demand";
import { eachClause, Request } from "../../pool/request";
import { anyWorkerIsTainted } from "../../pool/retag";
import { MAX_DEVICES } from "../../protocol";
import { codeOf, toBits } from "./codes";
import { Gauge, MAX_COLUMNS } from "./columns";
import { Lanes, Node } from "./node";
import { buildRow, findRows } from "./rows";
import { columnFor } from "./upkeep";

/** A reading that a worker must have. */
@unmanaged
class Probe {
  amount: i64;
  column: i32;
  /** The highest code that is certainly too low. */
  tooLow: i16;
}

const PROBE_BYTES: usize = 16;
const probes = memory.data(MAX_COLUMNS * <i32>PROBE_BYTES, 16);
let probesEnd = probes;
let hasRules = false;
let selector: Selector | null = null;
let tolerations: Clause | null = null;

/** @inline */
function addProbe(demand: Demand, gauge: i32, amount: i64): void {
  const column = columnFor(demand.resource, gauge);
  if (!column) return;
  const probe = changetype<Probe>(probesEnd);
  probe.amount = amount;
  probe.column = column.index;
  probe.tooLow = <i16>(codeOf(amount) - 1);
  probesEnd += PROBE_BYTES;
}

function probeDevices(demand: Demand): void {
  const resource = demand.resource;
  // Where every holder has devices of size 1, a plain quantity asks for the same, and needs no column more.
  const allUnits = resource.unitDeviceHolders === resource.holders.length;
  const isWhole = demand.amount === 0 || (allUnits && demand.amount === resource.unit);
  if (allUnits && isWhole) addProbe(demand, Gauge.Reach, times(resource.unit, demand.devices));
  else if (isWhole) addProbe(demand, Gauge.Untouched, demand.devices);
  else if (demand.devices === 1 && resource.deviceHolders === resource.holders.length)
    addProbe(demand, Gauge.Reach, demand.amount);
  else addProbe(demand, <i32>min(demand.devices, MAX_DEVICES + 1), demand.amount);
}

/** May rebuild the index. */
export function setSieve(request: Request): void {
  probesEnd = probes;
  for (let i = 0; i < request.demands.length; i++) {
    const demand = request.demands.at(i);
    if (demand.devices) probeDevices(demand);
    else addProbe(demand, Gauge.Reach, demand.amount);
  }
  selector = request.selector;
  tolerations = anyWorkerIsTainted() ? request.tolerations : null;
  hasRules = selector !== null || tolerations !== null;
  if (hasRules || request.preferences.length > 0) eachSievedClause(request, findRows);
}

function eachSievedClause(request: Request, visit: (clause: Clause) => void): void {
  const terms = selector;
  const tolerated = tolerations;
  if (terms) eachClause(terms, visit);
  if (tolerated) visit(tolerated);
  for (let i = 0; i < request.preferences.length; i++) {
    if (!request.preferences.at(i).isExhausted) eachClause(request.preferences.at(i).selector, visit);
  }
}

/** Makes rows for the clauses that the sieve could not apply. */
export function refineSieve(request: Request): void {
  eachSievedClause(request, (clause: Clause): void => {
    findRows(clause);
    if (!clause.isIndexed) buildRow(clause);
  });
}

/** Whether the node's ceilings leave any hope. */
export function reaches(node: Node): bool {
  for (let address = probes; address < probesEnd; address += PROBE_BYTES) {
    const probe = changetype<Probe>(address);
    if (node.ceiling(probe.column) < probe.amount) return false;
  }
  return true;
}

/** Leaves out, too, lanes whose standing has a code above `highestRank`. @inline */
export function sieve(node: Node, highestRank: i32): Lanes {
  const lanes = lanesWithRoom(node, highestRank);
  return lanes && hasRules ? lanes & lanesAllowed(node) : lanes;
}

/** @inline */
function lanesWithRoom(node: Node, highestRank: i32): Lanes {
  const tooHigh = i16x8.splat(<i16>(highestRank + 1));
  let first = i16x8.gt_s(tooHigh, v128.load(node.rankCodes));
  let second = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 16));
  let third = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 32));
  let fourth = i16x8.gt_s(tooHigh, v128.load(node.rankCodes, 48));
  for (let address = probes; address < probesEnd; address += PROBE_BYTES) {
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

function lanesAllowed(node: Node): Lanes {
  const terms = selector;
  const tolerated = tolerations;
  return (
    (terms ? lanesSelected(node, terms) : node.occupied) & (tolerated ? lanesPassing(node, tolerated) : node.occupied)
  );
}

export function lanesSelected(node: Node, terms: Selector): Lanes {
  let any: Lanes = 0;
  for (let t = 0; t < terms.length; t++) {
    const clauses = terms.at(t).clauses;
    let all = node.occupied;
    for (let c = 0; c < clauses.length; c++) all &= lanesPassing(node, clauses.at(c));
    any |= all;
  }
  return any;
}

function lanesPassing(node: Node, clause: Clause): Lanes {
  if (!clause.isIndexed) return node.occupied;
  let lanes: Lanes = 0;
  for (let rest = clause.rows; rest; rest &= rest - 1) lanes |= node.row(<i32>ctz(rest));
  return lanes;
}
