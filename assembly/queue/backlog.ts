// Tasks joining the queue and leaving it.

import { TaskId } from "../ledger/lease";
import { takeId } from "../ledger/task-ids";
import { tenantOf } from "../ledger/tenants";
import { releaseAtEnd } from "../ledger/transaction";
import { createName, findName, nameSize, scratchText } from "../model/names";
import { retainShape } from "../model/resident-shapes";
import { Task, TaskShape } from "../model/task-shape";
import { NameKind, Strategy } from "../protocol";
import { allocate, endGuarantee, free, guarantee, isGuaranteed } from "../support/heap";
import { scratchRecord } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";
import { giveUpRoom } from "./back-off";
import { addDimensions } from "./demand-vector";
import { unparkAll } from "./next";
import { Readiness, ShapeQueue, Submission } from "./shape-queue";
import { setFirstArrival, TREE_NODE_BYTES } from "./shape-tree";
import { closeIfEmpty, openTenantQueue, TENANT_QUEUE_BYTES, tenantQueueOf, tenantQueues } from "./tenant-queue";

export let waitingCount = 0;
/** Later than the arrival of every task so far. */
export let nextArrival: f64 = 1;

/** A task or a gang that is about to wait. Its shapes are resident. It lies in the scratch space. */
@unmanaged
export class Newcomer {
  arrival: f64;
  ids: Slice<TaskId | null>;
  /** The text of its shape queue. */
  private key: usize;

  static of(taskCount: i32, strategy: Strategy, arrival: f64): Newcomer {
    const newcomer = scratchRecord<Newcomer>();
    const shapeBytes = Slice.bytes<TaskShape>(taskCount);
    newcomer.arrival = arrival;
    newcomer.ids = Slice.inScratch<TaskId | null>(taskCount);
    newcomer.key = scratchText(shapeBytes + sizeof<Strategy>());
    newcomer.shapes.length = 0;
    store<Strategy>(newcomer.key + shapeBytes, taskCount > 1 ? strategy : Strategy.Pack);
    return newcomer;
  }

  get shapes(): Slice<TaskShape> {
    return changetype<Slice<TaskShape>>(this.key);
  }

  /** The most memory that `enqueue` takes. The heap rounds each block up. */
  get mostBytes(): u64 {
    const queueBytes = nameSize<ShapeQueue>(this.key) + 2 * TREE_NODE_BYTES + TENANT_QUEUE_BYTES;
    return <u64>(queueBytes + Submission.bytes(this.ids.length)) * 2;
  }

  add(shape: TaskShape, id: TaskId | null): void {
    this.shapes.push(shape);
    this.ids.push(id);
  }

  findQueue(): ShapeQueue | null {
    return changetype<ShapeQueue | null>(findName(NameKind.ShapeQueue, null, this.key));
  }

  openQueue(): ShapeQueue {
    assert(isGuaranteed());
    const queue = createName<ShapeQueue>(NameKind.ShapeQueue, null, this.key);
    const first = this.shapes.at(0);
    const tenantQueue = openTenantQueue(first.priority, tenantOf(first));
    queue.shapes = changetype<Slice<TaskShape>>(queue.text);
    queue.strategy = load<Strategy>(queue.text + Slice.bytes<TaskShape>(queue.shapes.length));
    queue.arrival = this.arrival;
    queue.priority = tenantQueue.priority;
    queue.tenant = tenantQueue.tenant;
    queue.tenantQueue = changetype<usize>(tenantQueue);
    for (let i = 0; i < queue.shapes.length; i++) queue.shapes.at(i).retain();
    addDimensions(first);
    tenantQueue.tree.add(queue);
    return queue;
  }
}

function closeQueue(queue: ShapeQueue): void {
  if (queue.readiness === Readiness.Parked) unparkAll();
  giveUpRoom(queue, null);
  tenantQueueOf(queue).tree.remove(queue);
  closeIfEmpty(tenantQueueOf(queue));
  for (let i = 0; i < queue.shapes.length; i++) queue.shapes.at(i).release();
  queue.release();
}

/** Room is reserved for one task, so the next in a shape queue does not inherit it. */
function noteNewFirst(queue: ShapeQueue): void {
  const first = queue.first;
  if (!first) {
    closeQueue(queue);
    return;
  }
  giveUpRoom(queue, null);
  setFirstArrival(queue, first.arrival);
}

/** Refuses the call now unless so many newcomers, which take so many bytes, can be enqueued before `endGuarantee`. */
export function guaranteeEnqueuing(count: i32, bytes: u64): void {
  tenantQueues.makeRoom(count);
  guarantee(bytes);
}

/** `found` is its shape queue. If it has none yet, the caller has guaranteed the memory. */
export function enqueue(newcomer: Newcomer, found: ShapeQueue | null): Submission {
  const submission = changetype<Submission>(allocate(Submission.bytes(newcomer.ids.length)));
  const queue = found ? found : newcomer.openQueue();
  submission.arrival = newcomer.arrival;
  submission.ids.length = 0;
  for (let i = 0; i < newcomer.ids.length; i++) {
    const id = newcomer.ids.at(i);
    submission.ids.push(id);
    if (!id) continue;
    id.retain();
    id.submission = changetype<usize>(submission);
  }
  queue.insert(submission);
  tenantQueueOf(queue).lastArrival = max(tenantQueueOf(queue).lastArrival, newcomer.arrival);
  if (found && queue.first === submission) noteNewFirst(queue);
  waitingCount += newcomer.ids.length;
  return submission;
}

/** Adds a task, or a gang of one priority and one tenant, at the back. */
export function submitTasks(tasks: Span<Task>, strategy: Strategy): Submission {
  const newcomer = Newcomer.of(tasks.length, strategy, nextArrival);
  for (let i = 0; i < tasks.length; i++) {
    const shape = retainShape(tasks.at(i).shape);
    releaseAtEnd(shape);
    newcomer.add(shape, takeId(tasks.at(i).id));
  }
  const queue = newcomer.findQueue();
  if (!queue) guaranteeEnqueuing(1, newcomer.mostBytes);
  const submission = enqueue(newcomer, queue);
  endGuarantee();
  nextArrival++;
  return submission;
}

/** For one that has started or is cancelled. It needs no memory. */
export function dequeue(submission: Submission): void {
  const queue = submission.queue;
  const ids = submission.ids;
  const wasFirst = queue.first === submission;
  queue.remove(submission);
  if (wasFirst) noteNewFirst(queue);
  for (let i = 0; i < ids.length; i++) {
    const id = ids.at(i);
    if (!id) continue;
    id.submission = 0;
    id.release();
  }
  waitingCount -= ids.length;
  free(changetype<usize>(submission), Submission.bytes(ids.length));
}

export function eachShapeQueue(visit: (queue: ShapeQueue) => void): void {
  for (let i = 0; i < tenantQueues.length; i++) tenantQueues.at(i).tree.each(visit);
}
