// A core instance that is used for a plan has one worker for each type, and is used for nothing else.

import { appendAll, fixedBins, fleet } from "../pack/plan/bin";
import { findLowerBound } from "../pack/plan/bound";
import { buildFleet } from "../pack/plan/build";
import { improveFleet } from "../pack/plan/improve";
import { addType, setTasks, shapes } from "../pack/plan/problem";
import { Worker } from "../pool/worker";
import { seedRandom } from "../support/random";
import { beginCall } from "./call";
import { makeRoomInOutbox, write } from "./outbox";
import { readDemands, readRequests } from "./read-task";

/** In: the overhead, as demands. `most` is no more than there are tasks. */
export function addPlanType(worker: Worker, cost: f64, most: i32): void {
  beginCall();
  addType(worker, cost, most, readDemands());
}

/** Returns whether any task that some type takes was left out. */
function writeWorkers(): bool {
  let isAnyLeft = false;
  appendAll(fixedBins, fleet);
  write(fixedBins.length);
  for (let i = 0; i < shapes.length; i++) shapes.at(i).left = shapes.at(i).tasks.length;
  for (let i = 0; i < fixedBins.length; i++) {
    const bin = fixedBins.at(i);
    write(bin.type.worker.slot);
    write(bin.length);
    for (let position = 0; position < bin.length; position++) {
      const shape = bin.at(position);
      write(shape.tasks.at(shape.placed));
      shape.left--;
    }
  }
  for (let i = 0; i < shapes.length; i++) {
    if (shapes.at(i).left > 0 && shapes.at(i).favourite) isAnyLeft = true;
  }
  return isAnyLeft;
}

/** In: tasks. Out: COUNT { type, COUNT { task }... }... Returns the lower bound. */
export function plan(count: i32): f64 {
  beginCall();
  makeRoomInOutbox(1 + 3 * count);
  seedRandom(0);
  setTasks(readRequests(count));
  const bound = findLowerBound();
  buildFleet();
  improveFleet(bound);
  return writeWorkers() ? findLowerBound() : bound;
}
