// Which cluster a drone is in.

import { Drone, NO_LANE } from "./drone";
import { appendHead, GROUP, headAt, laneCount, lanesNear, putHead, termOf, vacate } from "./heads";

/** A drone joins a cluster that is strictly nearer than this. */
const REACH = 1.0;

/** From a head's levels to those that a drone reports, summed over the names of both. */
function distance(head: Drone, drone: Drone): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < drone.levelCount; i++) {
    sum += abs(head.freeOf(drone.levelAt(i).name, i) - drone.levelAt(i).reported);
  }
  for (let i = 0; i < head.levelCount; i++) {
    if (!drone.find(head.levelAt(i).name, i)) sum += head.levelAt(i).free;
  }
  return sum;
}

/** The nearest head within reach, and the earliest on a tie. Its total is within reach too, give or take rounding. */
function nearestHead(drone: Drone): Drone | null {
  let total: f64 = 0;
  let magnitude = REACH;
  for (let i = 0; i < drone.levelCount; i++) {
    total += termOf(drone.levelAt(i).reported);
    magnitude += abs(termOf(drone.levelAt(i).reported));
  }
  const margin = REACH + magnitude * 1e-9;

  let nearest: Drone | null = null;
  let least = REACH;
  for (let group = 0; group < laneCount && least > 0; group += GROUP) {
    for (let lanes = lanesNear(group, total, margin); lanes; lanes &= lanes - 1) {
      const head = headAt(group + ctz(lanes));
      const gap = head ? distance(head, drone) : Infinity;
      if (!(gap < least)) continue;
      nearest = head;
      least = gap;
    }
  }
  return nearest;
}

function link(first: Drone, second: Drone): void {
  first.next = second;
  second.previous = first;
}

/** Puts a drone at the back of the nearest cluster, or in a new one at the back of the list. */
export function join(drone: Drone): void {
  const head = nearestHead(drone);
  if (head) {
    link(head.previous, drone);
    link(drone, head);
  } else {
    link(drone, drone);
    appendHead(drone);
  }
}

export function leave(drone: Drone): void {
  const lane = drone.lane;
  drone.lane = NO_LANE;
  link(drone.previous, drone.next);
  if (lane === NO_LANE) return;
  if (drone.next === drone) vacate(lane);
  else putHead(drone.next, lane);
}
