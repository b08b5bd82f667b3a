// A core instance that is used for a plan has one worker for each type, and is used for nothing else.

import { rollBackTo, savepoint } from "../ledger/transaction";
import { Worker } from "../ledger/worker";
import { Bin, Fleet } from "../plan/bin";
import { findLowerBound } from "../plan/bound";
import { buildFleet } from "../plan/build";
import { improveFleet } from "../plan/improve";
import { Problem, TaskClass } from "../plan/problem";
import { addType, setTasks } from "../plan/set-up";
import { List } from "../support/list";
import { beginCall } from "./call";
import { makeRoomInOutbox, write } from "./outbox";
import { readDemands, readTasks } from "./read-task";

export function startPlan(): Problem {
  return Problem.create();
}

/** In: the overhead, as demands. `most` is no more than there are tasks. */
export function addPlanType(problem: Problem, worker: Worker, cost: f64, most: i32): void {
  beginCall();
  addType(problem, worker, cost, most, readDemands());
}

/** Each class hands out its tasks in order, and is left with the count of those that have no worker. */
function writeBins(bins: List<Bin>): void {
  for (let i = 0; i < bins.length; i++) {
    const bin = bins.at(i);
    write(bin.type.worker.slot);
    write(bin.length);
    for (let position = 0; position < bin.length; position++) {
      const taskClass = bin.at(position);
      write(taskClass.tasks.at(taskClass.placed));
      taskClass.left--;
    }
  }
}

function writeFleet(fleet: Fleet, classes: List<TaskClass>): void {
  for (let i = 0; i < classes.length; i++) classes.at(i).left = classes.at(i).tasks.length;
  write(fleet.fixed.length + fleet.others.length);
  writeBins(fleet.fixed);
  writeBins(fleet.others);
}

/** Whether a task that some type takes has no worker. */
function isAnyLeftOut(classes: List<TaskClass>): bool {
  for (let i = 0; i < classes.length; i++) {
    if (classes.at(i).left > 0 && classes.at(i).favourite) return true;
  }
  return false;
}

/** In: tasks. Out: COUNT { type, COUNT { task }... }... Returns the lower bound. */
export function plan(problem: Problem, count: i32): f64 {
  beginCall();
  makeRoomInOutbox(1 + 3 * count);
  setTasks(problem, readTasks(count));
  const bound = findLowerBound(problem);
  const start = savepoint();
  const fleet = buildFleet(problem);
  improveFleet(problem, fleet, bound);
  rollBackTo(start);
  writeFleet(fleet, problem.classes);
  return isAnyLeftOut(problem.classes) ? findLowerBound(problem) : bound;
}
