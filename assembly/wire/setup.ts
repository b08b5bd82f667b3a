// Calls that set the engine up, and say where names and the message boxes are.

import { Worker } from "../ledger/worker";
import { checkRoomToRebuild, rebuild } from "../match/index/upkeep";
import { policy } from "../match/policy";
import { findName, Name, onForget } from "../model/names";
import { cachedShapeBytes, cacheShape, releaseCachedShapes } from "../model/resident-shapes";
import { Resource } from "../model/resource";
import { TaskShape, WorkerId } from "../model/task-shape";
import { LEAST_BOX_WORDS, NameKind } from "../protocol";
import { expect } from "../snapshot/stream";
import { resetScratch } from "../support/scratch";
import { growInbox, inbox, positionAfter, rewindInbox, skipTo } from "./inbox";
import { makeRoomInOutbox, outbox } from "./outbox";
import { readShape } from "./read-task";
import { clearRecentShapes } from "./recent-shapes";

/** For a core that has been given its policy. */
export function start(): void {
  assert(policy.baseScore && policy.report && (policy.archive || !policy.learn), "the policy is incomplete");
  growInbox(0, LEAST_BOX_WORDS);
  makeRoomInOutbox(LEAST_BOX_WORDS);
  checkRoomToRebuild();
  rebuild();
}

/** The resource is kept for good. */
export function setDecimals(resource: Resource, decimals: i32): void {
  resource.retain();
  resource.setDecimals(decimals);
}

/** Says which worker has an id now, if any task names that id. */
export function bindWorkerId(text: usize, worker: Worker | null): void {
  const id = changetype<WorkerId | null>(findName(NameKind.WorkerId, null, text));
  // A restored queue may hold room on the worker for a task that names another.
  if (worker && worker.idName) expect(worker.idName === changetype<usize>(id));
  if (!id) return;
  id.worker = changetype<usize>(worker);
  if (worker) worker.idName = changetype<usize>(id);
}

onForget(NameKind.WorkerId, (name: Name): void => {
  const worker = changetype<Worker | null>(changetype<WorkerId>(name).worker);
  if (worker) worker.idName = 0;
});

export function textOf(name: Name): usize {
  return name.text;
}

/** In, from a word on: a shape. Returns it resident, until `clearShapeCache`. */
export function cacheShapeAt(word: i32): TaskShape {
  resetScratch();
  rewindInbox();
  skipTo(positionAfter(word));
  return cacheShape(readShape());
}

export function clearShapeCache(): void {
  releaseCachedShapes();
  clearRecentShapes();
}

export function shapeCacheBytes(): f64 {
  return cachedShapeBytes;
}

export function inboxAddress(): usize {
  return inbox.data;
}

export function inboxCapacity(): i32 {
  return inbox.capacity;
}

export function outboxAddress(): usize {
  return outbox.data;
}

export function outboxCapacity(): i32 {
  return outbox.capacity;
}
