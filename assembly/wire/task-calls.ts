import { TaskId } from "../ledger/lease";
import { checkRoomForLeases, leaseNumbered } from "../ledger/leases";
import { findId, takeId } from "../ledger/task-ids";
import { commit, isTransactionOpen, openLease } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { adoptTask, placeTask, releaseLoneLease, resizeLease } from "../match/changes";
import { shapesOf, TaskShape } from "../model/task-shape";
import { Released, Strategy } from "../protocol";
import { Attempt } from "../search/attempt";
import { carryOut, planGroup } from "../search/group";
import { optimize } from "../search/optimize";
import { Slice } from "../support/slice";
import { beginCall, beginCallInline } from "./call";
import { positionAfter, readText, rewindInbox, skipTo } from "./inbox";
import {
  makeRoomInOutbox,
  namedPlacementWords,
  placementWords,
  writeNamedPlacement,
  writePlacement,
  writePlacementInline,
} from "./outbox";
import { readDemands, readId, readNamedDevices, readPassingShape, readShape, readTasks } from "./read-task";

/** In, unless its shape is resident and it has no id: a task. Out: a placement. */
export function place(resident: TaskShape | null): void {
  beginCallInline();
  const shape = resident ? resident : readPassingShape();
  writePlacementInline(placeTask(shape, resident ? null : takeId(readId())));
  commit();
}

function makeRoomForPlacements(shapes: Slice<TaskShape>): void {
  let words = 0;
  for (let i = 0; i < shapes.length; i++) words += placementWords(shapes.at(i).demands.length);
  makeRoomInOutbox(words);
}

/** In: tasks whose ids are known to be free. Out: a placement for each, of as many as it can place in any order. */
export function placeAllOptimized(count: i32): void {
  beginCall();
  const tasks = readTasks(count);
  const shapes = shapesOf(tasks);
  checkRoomForLeases(count);
  makeRoomForPlacements(shapes);
  const members = optimize(shapes);
  for (let i = 0; i < count; i++) {
    const member = members.records.at(i);
    const worker = member.worker;
    writePlacement(worker ? openLease(worker, member.allocation, member.shape, takeId(tasks.at(i).id), false) : null);
  }
  commit();
}

/** In: tasks whose ids are known to be free, then any topology. Out, if it returns true: a placement for each. */
export function placeGroup(count: i32, strategy: Strategy, hasTopology: bool): bool {
  beginCall();
  const tasks = readTasks(count);
  const shapes = shapesOf(tasks);
  const attempt = Attempt.of(shapes, strategy, null, hasTopology && count > 0 ? readShape() : null);
  if (!planGroup(attempt)) return false;
  makeRoomForPlacements(shapes);
  const ids = Slice.inScratch<TaskId | null>(count);
  for (let i = 0; i < count; i++) ids.push(takeId(tasks.at(i).id));
  const leases = carryOut(attempt, ids);
  for (let i = 0; i < count; i++) writePlacement(leases.at(i));
  commit();
  return true;
}

/** In: a task, then the devices that it is on. Out: a placement. */
export function adopt(worker: Worker): void {
  beginCall();
  const shape = readShape();
  const id = takeId(readId());
  writePlacement(adoptTask(shape, id, worker, readNamedDevices()));
  commit();
}

/** In: demands. Out, if it returns true: a named placement. */
export function resize(number: f64): bool {
  beginCall();
  const demands = readDemands();
  const lease = leaseNumbered(number);
  if (!lease) return false;
  makeRoomInOutbox(namedPlacementWords(demands.length, lease.id));
  const resized = resizeLease(lease, demands);
  if (resized) writeNamedPlacement(resized);
  commit();
  return resized !== null;
}

/** Returns a Released. It leaves the inbox and the outbox as they are. */
export function release(number: f64): Released {
  if (isTransactionOpen()) return Released.NotNow;
  const lease = leaseNumbered(number);
  if (!lease) return Released.NotHeld;
  releaseLoneLease(lease);
  return Released.Yes;
}

/** In, from a word on: a task's id. Returns its lease, or -1 if it waits, or 0. */
export function holderOfId(word: i32): f64 {
  rewindInbox();
  skipTo(positionAfter(word));
  const id = findId(readText());
  if (!id) return 0;
  const lease = id.lease;
  return lease ? <f64>(<i64>lease.number) : -1;
}
