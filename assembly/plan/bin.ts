import { rollBackTo, savepoint } from "../ledger/transaction";
import { allocateZeroed, free } from "../support/heap";
import { List } from "../support/list";
import { holdOnType, takesExactly } from "./exact-fit";
import { Problem, TaskClass, WorkerType } from "./problem";
import { Vector } from "./vectors";

/** In place of a position in a bin. */
export const NOBODY = -1;
/** A refused task weighs as much as an overflow of this part of a resource. */
const REFUSAL_WEIGHT: f32 = 0.1;

/**
 * One worker of a plan: the list of its tasks, in the order that they are to be placed.
 * Its room and its weights follow the record.
 */
@unmanaged
export class Bin extends List<TaskClass> {
  type: WorkerType;
  /** The sum of its tasks' values. */
  value: f64;
  /** For `repack.ts`: how badly it overflows, and how much a task that fails the exact test adds to that. */
  trouble: f32;
  refusalWeight: f32;
  problem: Problem;
  weights: Vector;

  /** It counts against the type's `max` until it is closed. */
  static open(problem: Problem, type: WorkerType): Bin {
    const bin = changetype<Bin>(allocateZeroed(offsetof<Bin>() + 2 * problem.space.bytes));
    bin.problem = problem;
    bin.weights = bin.room + problem.space.bytes;
    bin.type = type;
    type.spare--;
    bin.recount();
    bin.addWeight(1, Infinity);
    return bin;
  }

  close(): void {
    this.type.spare++;
    this.dispose();
    free(changetype<usize>(this), offsetof<Bin>() + 2 * this.problem.space.bytes);
  }

  get room(): Vector {
    return changetype<usize>(this) + offsetof<Bin>();
  }

  /** Value for money. */
  get worth(): f64 {
    return this.value / this.type.price;
  }

  add(taskClass: TaskClass): void {
    this.push(taskClass);
    this.count(taskClass);
  }

  /** The task at a position leaves, and another comes last. Either may be missing. */
  exchange(leaving: i32, entering: TaskClass | null): void {
    if (leaving !== NOBODY) this.removeAt(leaving);
    if (entering) this.push(entering);
    this.recount();
  }

  /** Makes refusals weigh more, and overflow of the resources that have less room than `least`. */
  addWeight(gain: f32, least: f32): void {
    this.problem.space.addWeight(this.weights, gain, this.type.room, this.room, least);
    this.refusalWeight += gain * REFUSAL_WEIGHT;
  }

  copyAs(type: WorkerType): Bin {
    const copy = Bin.open(this.problem, type);
    copy.pushAll(this);
    copy.recount();
    return copy;
  }

  /** How many tasks its worker would really turn down after an `exchange`. */
  refusals(leaving: i32, entering: TaskClass | null): i32 {
    const start = savepoint();
    let refused = 0;
    for (let i = 0; i <= this.length; i++) {
      const taskClass: TaskClass | null = i < this.length ? this.at(i) : entering;
      if (!taskClass || i === leaving) continue;
      if (takesExactly(this.problem, this.type, taskClass)) holdOnType(this.problem, this.type, taskClass);
      else refused++;
    }
    rollBackTo(start);
    return refused;
  }

  /** Starting again from the capacity keeps rounding from building up. */
  private recount(): void {
    this.problem.spend(4 + this.length);
    this.value = 0;
    memory.copy(this.room, this.type.room, this.problem.space.bytes);
    for (let i = 0; i < this.length; i++) this.count(this.at(i));
  }

  private count(taskClass: TaskClass): void {
    this.value += taskClass.value;
    this.problem.space.add(this.room, this.room, taskClass.need, -1);
  }
}

/** The workers of a plan. */
@unmanaged
export class Fleet {
  /** Those that hold a fixed task. They come first in the plan, in this order. */
  fixed: List<Bin>;
  others: List<Bin>;
}
