// A worker asks for work: the first single task in order that may start there.

import { Worker } from "../ledger/worker";
import { Attempt } from "../search/attempt";
import { planOne } from "../search/group";
import { List } from "../support/list";
import { resetScratch, rewindScratch, scratchMark, scratchRecord } from "../support/scratch";
import { bringHoldsUpToDate, Start } from "./dispatch";
import { Line, Readiness } from "./line";
import { Among, TreeQuery } from "./line-tree";
import { firstBackUnderQuota } from "./next";
import { Passing } from "./passing";
import { isOverQuota, setReadiness, unparkAll } from "./readiness";
import { oneWorker } from "./sieves";
import { Flag } from "./summary";
import { TenantQueue } from "./tenant-queue";
import { Walk } from "./walk";

function planHere(line: Line): Attempt | null {
  const attempt = line.newAttempt();
  return planOne(attempt, changetype<List<Worker>>(oneWorker.workers)) ? attempt : null;
}

function mayStartHere(_query: TreeQuery, line: Line): bool {
  if (isOverQuota(line)) {
    setReadiness(line, Readiness.OverQuota);
    return false;
  }
  const mark = scratchMark();
  const mayStart = !line.isGang && planHere(line) !== null;
  rewindScratch(mark);
  return mayStart;
}

function firstAmong(walk: Walk, queue: TenantQueue, among: Among, first: Line | null): Line | null {
  walk.accepts = mayStartHere;
  const earlier = queue.tree.findFirst(walk, among, oneWorker, first ? first.key : Infinity);
  return earlier ? earlier : first;
}

function firstIn(walk: Walk, queue: TenantQueue): Line | null {
  const first = firstAmong(walk, queue, Among.Untried, firstAmong(walk, queue, Among.Blocked, null));
  let eased = firstBackUnderQuota(walk, queue, first ? first.key : Infinity);
  while (eased) {
    setReadiness(eased, Readiness.Untried);
    if (mayStartHere(walk, eased)) return eased;
    eased = firstBackUnderQuota(walk, queue, first ? first.key : Infinity);
  }
  return first;
}

function firstFor(worker: Worker): Line | null {
  const walk = scratchRecord<Walk>();
  oneWorker.aimAt(worker, null);
  walk.aim(Flag.Eased, Flag.Untried | Flag.Blocked, oneWorker);
  walk.visit = firstIn;
  return walk.run();
}

/** It evicts nobody. */
export function planStartOn(worker: Worker): Start | null {
  bringHoldsUpToDate();
  unparkAll();
  for (let line = firstFor(worker); line; line = firstFor(worker)) {
    const start = scratchRecord<Start>();
    start.line = line;
    start.attempt = changetype<Attempt>(planHere(line));
    start.makesRoom = false;
    const passing = Passing.of(line, start.attempt.members, true);
    start.passing = changetype<Passing>(passing);
    if (passing) return start;
    resetScratch();
  }
  return null;
}
