// What a plan is asked. A core instance makes one plan and is then thrown away, so little here is ever freed.

import { Worker } from "../ledger/worker";
import { TaskShape } from "../model/task-shape";
import { permanent } from "../support/heap";
import { List } from "../support/list";
import { Random } from "../support/random";
import { Vector, VectorSpace } from "./vectors";

@unmanaged
export class WorkerType {
  cost: f64;
  /** As a part of the dearest type's cost, and never 0. The searches go by this. */
  relativeCost: f64;
  /** The relative cost, raised if more of the type are wanted than there are. */
  price: f64;
  /** The one worker of this type in the ledger, with the overhead taken. Its slot is the type's index. */
  worker: Worker;
  /** No more than there are tasks. */
  max: i32;
  /** How many more may be bought. */
  spare: i32;
  room: Vector;
  /** Those that it can take. */
  classes: List<TaskClass>;
  /** For `prices.ts`. */
  limits: usize;
}

/** The tasks that have one shape. A byte for each type follows the record, and says whether they fit it. */
@unmanaged
export class TaskClass {
  /** What one task is worth, in the unit of relative costs. */
  value: f64;
  shape: TaskShape;
  need: Vector;
  /** Their indices in the caller's list. */
  tasks: List<usize>;
  /** How many of them have no worker. */
  left: i32;
  /** How many of those are on the worker that is being tried. */
  beingTried: i32;
  /** The most that its spread rules let one worker have. */
  mostOnWorker: i32;
  /** The type that it is cheapest on, or null if it fits none. */
  favourite: WorkerType | null;
  /** Lower ranks choose their workers first. */
  rank: i32;
  /** Whether its place depends on the order of all the workers, so that it must stay where it is first put. */
  isFixed: bool;

  get placed(): i32 {
    return this.tasks.length - this.left;
  }

  fits(type: WorkerType): bool {
    return load<bool>(changetype<usize>(this) + offsetof<TaskClass>() + type.worker.slot);
  }

  setFits(type: WorkerType): void {
    store<bool>(changetype<usize>(this) + offsetof<TaskClass>() + type.worker.slot, true);
  }
}

@unmanaged
export class Problem {
  dearestCost: f64;
  /**
   * The searches count their work instead of reading a clock, so a plan is the same on every machine.
   * One unit is about one comparison of a task with a worker's room.
   */
  work: i64;
  types: List<WorkerType>;
  classes: List<TaskClass>;
  /** The class of each task. */
  tasks: List<TaskClass>;
  space: VectorSpace;
  random: Random;
  /** Whether some type has a `max` that matters. */
  mayRunOut: bool;

  static create(): Problem {
    const problem = permanent<Problem>();
    problem.dearestCost = f64.MIN_NORMAL_VALUE;
    problem.types = permanent<List<WorkerType>>();
    problem.classes = permanent<List<TaskClass>>();
    problem.tasks = permanent<List<TaskClass>>();
    return problem;
  }

  spend(units: i32): void {
    this.work += units;
  }

  /** Takes any one out of a list that is not empty. */
  drawFrom<T>(list: List<T>): T {
    const index = this.random.below(list.length);
    const drawn = list.at(index);
    list.swapRemove(index);
    return drawn;
  }
}
