// The queue's lists, trees and counts must agree with each other, and no task that could start may count as blocked.

import { freedWorkers, hasQueue } from "../ledger/freed-workers";
import { Hold } from "../ledger/reservations";
import { Tenant } from "../ledger/tenants";
import { rollBackTo, savepoint } from "../ledger/transaction";
import { workers } from "../ledger/workers";
import { Name, names } from "../model/names";
import { NameKind } from "../protocol";
import { waitingCount } from "../queue/backlog";
import { classAt, MAX_CLASSES } from "../queue/classes";
import { clock } from "../queue/clock";
import { eachLine, eachTenantQueue } from "../queue/each";
import { Line, Readiness, Submission } from "../queue/line";
import { Among, Fork, Leaf, TreeNode } from "../queue/line-tree";
import { firstParked, isOverQuota } from "../queue/readiness";
import { Summarised, Summary } from "../queue/summary";
import { findTenantQueue, Level, levels, TenantLink, TenantQueue, tenantQueueOf } from "../queue/tenant-queue";
import { LANES } from "../queue/vector";
import { rewindScratch, scratchMark } from "../support/scratch";

/** Takes a line's submissions off the counts if `sign` is -1, and puts them back if 1. */
function countSubmissions(line: Line, sign: i32): void {
  let submission = line.submissions.first;
  while (submission) {
    line.tenant.waitingCount += sign * submission.ids.length;
    tenantQueueOf(line).submissionCount += sign;
    submission = submission.next<Submission>();
  }
}

function checkSubmissions(line: Line): void {
  let previousKey = -Infinity;
  let submission = line.submissions.first;
  assert(line.first.ticket.key === line.key);
  while (submission) {
    assert(submission.line === line && submission.ticket.key > previousKey);
    assert(submission.ticket.arrival <= clock.arrivals && submission.ids.length === line.shapes.length);
    for (let i = 0; i < submission.ids.length; i++) {
      const id = submission.ids.at(i);
      assert(!id || (id.submission === changetype<usize>(submission) && !id.lease));
    }
    previousKey = submission.ticket.key;
    submission = submission.next<Submission>();
  }
}

/** Nothing would try a blocked task again on a worker that has not been freed, so it must not be able to start there. */
function checkBlocked(line: Line): void {
  // Room that is held everywhere goes by the order of the tenants, which is brought up to date before each start.
  const reservation = line.reservation;
  if (!line.isKnownBlocked || line.isGang || (reservation && reservation.hold === Hold.Everywhere)) return;
  const mark = scratchMark();
  const attempt = line.newAttempt();
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    const start = savepoint();
    attempt.enter(worker);
    assert(worker.freedIndex > 0 || !attempt.accepts(worker, attempt.members.at(0).shape));
    rollBackTo(start);
  }
  rewindScratch(mark);
}

function isOnParkedList(sought: Line): bool {
  let line = firstParked;
  while (line && line !== sought) line = line.nextParked;
  return line !== null;
}

function isEasedFromAbove(queue: TenantQueue): bool {
  let link: TenantLink | null = queue.link;
  while (link && !link.queue.isQuotaEased) link = link.previous<TenantLink>();
  return link !== null;
}

function checkLine(line: Line): void {
  const queue = tenantQueueOf(line);
  assert(line.priority === queue.priority && line.tenant === queue.tenant);
  assert((line.readiness === <u8>Readiness.Parked) === isOnParkedList(line));
  assert(line.readiness !== <u8>Readiness.OverQuota || isEasedFromAbove(queue) || isOverQuota(line));
  checkSubmissions(line);
  checkBlocked(line);
}

function checkLeaf(leaf: Leaf, queue: TenantQueue): void {
  const bit = <i32>leaf.classBit;
  const summary = leaf.line.readiness === <u8>Readiness.OverQuota ? queue.link.own : queue.own;
  assert(tenantQueueOf(leaf.line) === queue && ((summary.word(bit >> 6) >> bit) & 1) === 1);
  assert(bit >= MAX_CLASSES || (classAt(bit).audience === leaf.audience && classAt(bit).isWithin(leaf)));
  for (let among = Among.Untried; among <= Among.Holding; among++) assert(leaf.key(among) === leaf.keyAmong(among));
}

function checkTreeNode(node: TreeNode, queue: TenantQueue): void {
  if (node.isLeaf) {
    checkLeaf(changetype<Leaf>(node), queue);
    return;
  }
  const zero = changetype<Fork>(node).zero;
  const one = changetype<Fork>(node).one;
  assert(zero.parent === node && one.parent === node && node.rank < min(zero.rank, one.rank));
  assert(node.audience === zero.audience);
  for (let among = Among.Untried; among <= Among.Holding; among++) {
    assert(node.key(among) === min(zero.key(among), one.key(among)));
  }
  for (let lane = 0; lane < LANES; lane++) assert(node.at(lane) === min(zero.at(lane), one.at(lane)));
  checkTreeNode(zero, queue);
  checkTreeNode(one, queue);
}

function checkIncludes(whole: Summary, part: Summary): void {
  assert((part.flags & ~whole.flags) === 0 && !v128.any_true(v128.andnot(part.first, whole.first)));
  assert(!v128.any_true(v128.or(v128.andnot(part.second, whole.second), v128.andnot(part.third, whole.third))));
}

function checkSummary(node: Summarised): void {
  checkIncludes(node.total, node.own);
  if (node.parent) checkIncludes(changetype<Summarised>(node.parent).total, node.total);
}

function checkTenantQueue(queue: TenantQueue): void {
  const next = queue.next<TenantQueue>();
  assert(findTenantQueue(queue.tenant, queue.priority) === queue && queue.level.priority === queue.priority);
  assert(queue.own.flags === queue.flags && (!next || !next.precedes(queue)));
  checkSummary(queue);
  checkSummary(queue.link);
  checkIncludes(queue.level.own, queue.total);
  checkTreeNode(changetype<TreeNode>(assert(queue.tree.root)), queue);
}

function checkLevels(): void {
  let level = levels.first;
  while (level) {
    const next = level.next<Level>();
    assert(level.queueCount > 0 && (!next || level.precedes(next)));
    checkSummary(level);
    level = next;
  }
}

let tenantsWaiting = 0;

/** Taking every submission off the counts must leave nothing. */
function checkCounts(): void {
  tenantsWaiting = 0;
  names.each((name: Name): void => {
    if (name.kind === NameKind.Tenant) tenantsWaiting += changetype<Tenant>(name).waitingCount;
  });
  assert(tenantsWaiting === waitingCount);
  eachLine((line: Line): void => countSubmissions(line, -1));
  eachTenantQueue((queue: TenantQueue): void => {
    assert(queue.submissionCount === 0 && queue.tenant.waitingCount === 0);
  });
  eachLine((line: Line): void => countSubmissions(line, 1));
}

function checkFreedWorkers(): void {
  let freed = 0;
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    assert(!worker.freedIndex || freedWorkers.at(worker.freedIndex - 1) === worker);
    freed += <i32>(worker.freedIndex > 0);
  }
  assert(freed === freedWorkers.length && (!hasQueue || freedWorkers.capacity >= workers.length));
}

export function checkQueue(): void {
  checkLevels();
  eachTenantQueue(checkTenantQueue);
  eachLine(checkLine);
  checkCounts();
  checkFreedWorkers();
}
