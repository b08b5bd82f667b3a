// What has changed since the queue last looked, so that a dispatch costs only as much as that.

import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Worker } from "./worker";

/** Whether the engine has a queue. Nothing is noted or counted for one until it does. */
export let isWatched = false;
/** The workers that may have gained room. It always has the capacity for every worker. */
export const roomier = permanent<List<Worker>>();
/** Rises whenever one may have. */
export let openings: u32 = 0;
/** Rises whenever the list of them is cleared. */
export let clearings: u32 = 0;
/** Rises whenever a worker is added, changed or removed. */
export let poolVersion: u32 = 0;

export function startWatching(): void {
  isWatched = true;
}

export function notePoolChanged(): void {
  poolVersion++;
}

/** Call when there are about to be so many workers. */
export function makeRoomToWatch(workers: i32): void {
  roomier.makeRoom(workers - roomier.length);
}

/** @inline */
export function noteRoomier(worker: Worker): void {
  if (isWatched) addRoomier(worker);
}

function addRoomier(worker: Worker): void {
  openings++;
  if (worker.roomierSeat) return;
  roomier.push(worker);
  worker.roomierSeat = roomier.length;
}

export function clearRoomier(): void {
  clearings++;
  while (roomier.length > 0) roomier.pop().roomierSeat = 0;
}

export function forgetRoomier(worker: Worker): void {
  if (!worker.roomierSeat) return;
  roomier.swapRemove(worker.roomierSeat - 1).roomierSeat = worker.roomierSeat;
  worker.roomierSeat = 0;
}
