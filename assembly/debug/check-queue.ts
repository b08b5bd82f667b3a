// The queue's lists, trees and counts must agree with each other, and no task that could start may count as blocked.

import { freedWorkers, hasQueue } from "../ledger/freed-workers";
import { tenantOf } from "../ledger/tenants";
import { workers } from "../ledger/workers";
import { fits } from "../match/spread";
import { nextArrival, waitingCount } from "../queue/backlog";
import { DIMENSIONS } from "../queue/demand-vector";
import { firstParked } from "../queue/next";
import { Readiness, ShapeQueue, Submission } from "../queue/shape-queue";
import { Among, LEAF, TreeNode } from "../queue/shape-tree";
import { TenantQueue, tenantQueueOf, tenantQueues } from "../queue/tenant-queue";

/** Returns how many tasks it has. */
function checkSubmissions(queue: ShapeQueue): i32 {
  let tasks = 0;
  let previous: Submission | null = null;
  let submission = queue.first;
  assert(submission !== null && submission.arrival === queue.arrival);
  while (submission) {
    assert(submission.queue === queue && submission.previous === previous);
    assert(submission.arrival > (previous ? previous.arrival : 0) && submission.arrival < nextArrival);
    assert(submission.arrival <= tenantQueueOf(queue).lastArrival && submission.ids.length === queue.shapes.length);
    for (let i = 0; i < submission.ids.length; i++) {
      const id = submission.ids.at(i);
      assert(!id || (id.submission === changetype<usize>(submission) && !id.lease));
    }
    tasks += submission.ids.length;
    previous = submission;
    submission = submission.next;
  }
  assert(queue.last === previous);
  return tasks;
}

/** Nothing would try a blocked task again on a worker that has not been freed, so it must not fit there. */
function checkBlocked(queue: ShapeQueue): void {
  const isBlocked = queue.readiness === Readiness.Blocked || queue.readiness === Readiness.Parked;
  if (!isBlocked || queue.isGang || queue.tenant.hasQuota) return;
  for (let i = 0; i < workers.length; i++) {
    const worker = workers.at(i);
    assert(worker.freedIndex > 0 || worker.reservation !== 0 || !fits(worker, queue.shapes.at(0)));
  }
}

function checkLeaf(leaf: TreeNode, tenantQueue: TenantQueue): i32 {
  const queue = changetype<ShapeQueue>(leaf.low);
  assert(queue.leaf === changetype<usize>(leaf) && tenantQueueOf(queue) === tenantQueue);
  assert(queue.priority === tenantQueue.priority && queue.tenant === tenantQueue.tenant);
  for (let i = 0; i < queue.shapes.length; i++) {
    const shape = queue.shapes.at(i);
    assert(shape.isResident && shape.priority === queue.priority && tenantOf(shape) === queue.tenant);
  }
  const isBlocked = queue.readiness === Readiness.Blocked;
  const isOpen = !isBlocked && queue.readiness !== Readiness.Parked;
  assert(leaf.arrival(Among.Open) === (isOpen ? queue.arrival : Infinity));
  assert(leaf.arrival(Among.Blocked) === (isBlocked ? queue.arrival : Infinity));
  assert(leaf.arrival(Among.Reserving) === (queue.isBackingOff ? Infinity : queue.arrival));
  assert(queue.readiness !== Readiness.Parked || isOnParkedList(queue));
  checkBlocked(queue);
  return checkSubmissions(queue);
}

/** Returns how many tasks are under it. */
function checkTreeNode(node: TreeNode, tenantQueue: TenantQueue): i32 {
  if (node.rank === LEAF) return checkLeaf(node, tenantQueue);
  const low = node.low;
  const high = node.high;
  assert(low.parent === node && high.parent === node && node.rank < min(low.rank, high.rank));
  for (let among = Among.Open; among <= Among.ReservingGangs; among++) {
    assert(node.arrival(among) === min(low.arrival(among), high.arrival(among)));
  }
  for (let i = 0; i < DIMENSIONS; i++) assert(node.vector.at(i) === min(low.vector.at(i), high.vector.at(i)));
  return checkTreeNode(low, tenantQueue) + checkTreeNode(high, tenantQueue);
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

function isOnParkedList(sought: ShapeQueue): bool {
  let queue = firstParked;
  while (queue && queue !== sought) queue = queue.nextParked;
  return queue !== null;
}

/** A queue that had been freed would fail this, since the debug heap overwrites what is freed. */
function checkParked(): void {
  let queue = firstParked;
  while (queue) {
    assert(queue.readiness === Readiness.Parked && queue.first !== null);
    queue = queue.nextParked;
  }
}

export function checkQueue(): void {
  let tasks = 0;
  for (let i = 0; i < tenantQueues.length; i++) {
    const tenantQueue = tenantQueues.at(i);
    assert(i === 0 || tenantQueues.at(i - 1).priority >= tenantQueue.priority);
    tasks += checkTreeNode(changetype<TreeNode>(assert(tenantQueue.tree.root)), tenantQueue);
  }
  assert(tasks === waitingCount);
  checkFreedWorkers();
  checkParked();
}
