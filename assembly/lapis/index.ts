// LAPIS's drones, clusters and cost, in a binary of their own. They count in doubles, as LAPIS does, and share
// only the allocator with the engine. `bindings/compat/lapis/pool.ts` types these calls.
//
// A call that takes a `count` reads so many amounts from the inbox. Only `growInbox` and `register` need memory.

import { cheapestHead } from "./choice";
import { join, leave } from "./clusters";
import { Drone } from "./drone";
import { headAfter, makeRoomForHeads } from "./heads";
import { amountAt } from "./inbox";

export { growInbox } from "./inbox";

let droneCount = 0;

export function register(count: i32): Drone {
  makeRoomForHeads(droneCount + 1);
  const drone = Drone.create(count);
  for (let i = 0; i < count; i++) {
    drone.levelAt(i).name = amountAt(i).name;
    drone.levelAt(i).free = amountAt(i).value;
  }
  droneCount++;
  joinAsItIs(drone);
  return drone;
}

export function unregister(drone: Drone): void {
  leave(drone);
  drone.destroy();
  droneCount--;
}

/** Clusters a drone again, which moves it to the back even if nothing has changed. */
export function refresh(drone: Drone): void {
  leave(drone);
  joinAsItIs(drone);
}

/** Sets the levels that the drone has, of those given, and refreshes it. */
export function overwrite(drone: Drone, count: i32): void {
  for (let i = 0; i < count; i++) {
    const level = drone.find(amountAt(i).name, i);
    if (level) level.free = amountAt(i).value;
  }
  refresh(drone);
}

/** The drone for a job, if any fits. */
export function choose(count: i32): Drone | null {
  return cheapestHead(count);
}

/** Takes a job's request from a drone. LAPIS then clusters it as if the request had been taken twice. */
export function claim(drone: Drone, count: i32): void {
  leave(drone);
  drone.reportTruly();
  for (let i = 0; i < count; i++) {
    const level = drone.find(amountAt(i).name, i);
    if (!level) continue;
    level.free -= amountAt(i).value;
    level.reported = level.free - amountAt(i).value;
  }
  join(drone);
}

/** Returns a job's request to a drone, and refreshes it. */
export function giveBack(drone: Drone, count: i32): void {
  for (let i = 0; i < count; i++) {
    const level = drone.find(amountAt(i).name, i);
    if (level) level.free += amountAt(i).value;
  }
  refresh(drone);
}

/** Positions are in the order registered. */
export function levelAt(drone: Drone, position: i32): f64 {
  return drone.levelAt(position).free;
}

/** The head of the next cluster, or given null, of the first. */
export function nextHead(head: Drone | null): Drone | null {
  return headAfter(head ? head.lane : -1);
}

/** The last member leads back to the head. */
export function nextMember(drone: Drone): Drone {
  return drone.next;
}

function joinAsItIs(drone: Drone): void {
  drone.reportTruly();
  join(drone);
}
