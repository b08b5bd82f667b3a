// No name may have fewer references than there are uses of it. Too many show as names that outlast the pool.

import { Lease } from "../ledger/lease";
import { eachLease } from "../ledger/leases";
import { keepsStakes, returningStakes, Stake, stakeOf } from "../ledger/stakes";
import { workers } from "../ledger/workers";
import { factColumns } from "../match/cohorts/fact-columns";
import { cachedNames, Name, names } from "../model/names";
import { cachedShapes } from "../model/resident-shapes";
import { Resource } from "../model/resource";
import { Clause, eachClause } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { NameKind } from "../protocol";
import { Audience } from "../queue/audience";
import { Line, Submission } from "../queue/line";

export function nameCount(): i32 {
  return names.size;
}

function tally(name: Name | null): void {
  if (name) name.mark++;
}

function tallyLease(lease: Lease): void {
  const details = lease.details;
  tally(lease.id);
  if (!lease.hasDetails) return;
  tally(details.tenant);
  tally(details.shape);
  if (keepsStakes) tally(stakeOf(lease).shape);
  if (keepsStakes) tally(stakeOf(lease).topology);
  for (let i = 0; i < <i32>details.groupCount; i++) tally(details.membership(i).group);
}

function tallyShape(shape: TaskShape): void {
  const selector = shape.selector;
  tally(shape.tenant);
  tally(shape.workerId);
  tally(shape.minimized);
  for (let i = 0; i < shape.demands.length; i++) tally(shape.demands.at(i).resource);
  for (let i = 0; i < shape.spreads.length; i++) tally(shape.spreads.at(i).group);
  if (selector) eachClause(selector, (clause: Clause): void => tally(clause.key));
}

function tallyLine(line: Line): void {
  let submission = line.submissions.first;
  for (let i = 0; i < line.shapes.length; i++) tally(line.shapes.at(i));
  tally(line.request.topology);
  while (submission) {
    for (let i = 0; i < submission.ids.length; i++) tally(submission.ids.at(i));
    submission = submission.next<Submission>();
  }
}

function tallyReturning(): void {
  let stake = returningStakes.first;
  while (stake) {
    tally(stake.id);
    tally(stake.shape);
    tally(stake.topology);
    tally(stake.tenant);
    stake = stake.next<Stake>();
  }
}

function tallyUsesBy(name: Name): void {
  tally(name.scope);
  if (name.kind === NameKind.Resource && changetype<Resource>(name).supplyCount > 0) tally(name);
  if (name.kind === NameKind.Shape) tallyShape(changetype<TaskShape>(name));
  if (name.kind === NameKind.Line) tallyLine(changetype<Line>(name));
  if (name.kind === NameKind.Audience) tally(changetype<Audience>(name).sample);
}

function checkCount(name: Name): void {
  // Every use of these two kinds is tallied.
  const isExact = name.kind === NameKind.TaskId || name.kind === NameKind.Shape;
  assert(isExact ? name.references === <u32>name.mark : name.references >= <u32>max(name.mark, 1));
}

export function checkReferences(): void {
  names.each((name: Name): void => {
    name.mark = 0;
  });
  names.each(tallyUsesBy);
  eachLease(tallyLease);
  tallyReturning();
  for (let i = 0; i < cachedNames.length; i++) tally(cachedNames.at(i));
  for (let i = 0; i < cachedShapes.length; i++) tally(cachedShapes.at(i));
  for (let i = 0; i < factColumns.length; i++) tally(factColumns.at(i).subject);
  for (let w = 0; w < workers.length; w++) {
    const worker = workers.at(w);
    for (let i = 0; i < <i32>worker.labelAndTaintCount; i++) tally(worker.labelAt(i).label);
  }
  names.each(checkCount);
}
