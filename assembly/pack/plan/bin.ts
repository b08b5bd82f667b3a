import { allocateZeroed, free, permanent } from "../../support/heap";
import { List } from "../../support/list";
import { randomBelow } from "../../support/random";
import { benchTakes, clearBench, putOnBench } from "./bench";
import { spend } from "./effort";
import { addLanes, addWeight, Lanes, laneBytes } from "./lanes";
import { Shape, WorkerType } from "./problem";

/** In place of a position in a bin. */
export const NOBODY = -1;
/** A refused task weighs as much as an overflow of this part of a resource. */
const REFUSAL_WEIGHT: f32 = 0.1;

/** One worker of a plan: the list of its tasks, in the order that they are to be placed. Its room and its weights follow the record. */
@unmanaged
export class Bin extends List<Shape> {
  type: WorkerType;
  /** The sum of its tasks' values. */
  value: f64;
  /** For `reseat.ts`: how badly it overflows, and how much a task that the bench refuses adds to that. */
  trouble: f32;
  refusalWeight: f32;

  /** It counts against the type's `max` until it is closed. */
  static open(type: WorkerType): Bin {
    const bin = changetype<Bin>(allocateZeroed(offsetof<Bin>() + 2 * laneBytes));
    bin.type = type;
    type.spare--;
    bin.recount();
    bin.addWeight(1, Infinity);
    return bin;
  }

  close(): void {
    this.type.spare++;
    this.dispose();
    free(changetype<usize>(this), offsetof<Bin>() + 2 * laneBytes);
  }

  get room(): Lanes {
    return changetype<usize>(this) + offsetof<Bin>();
  }

  get weights(): Lanes {
    return this.room + laneBytes;
  }

  /** Value for money. */
  get worth(): f64 {
    return this.value / this.type.price;
  }

  /** Call after a change to its tasks. Starting again from the capacity keeps rounding from building up. */
  recount(): void {
    spend(4 + this.length);
    this.value = 0;
    memory.copy(this.room, this.type.room, laneBytes);
    for (let i = 0; i < this.length; i++) this.count(this.at(i));
  }

  count(shape: Shape): void {
    this.value += shape.value;
    addLanes(this.room, this.room, shape.need, -1);
  }

  /** Makes refusals weigh more, and overflow in the lanes that have less room than `least`. */
  addWeight(gain: f32, least: f32): void {
    addWeight(this.weights, gain, this.type.room, this.room, least);
    this.refusalWeight += gain * REFUSAL_WEIGHT;
  }

  copyAs(type: WorkerType): Bin {
    const copy = Bin.open(type);
    appendAll<Shape>(copy, this);
    copy.recount();
    return copy;
  }

  /** How many tasks its worker really turns down, if the one at a position leaves and another comes last. */
  refusals(leaving: i32, entering: Shape | null): i32 {
    const worker = this.type.worker;
    let refused = 0;
    for (let i = 0; i <= this.length; i++) {
      const shape: Shape | null = i < this.length ? this.at(i) : entering;
      if (!shape || i === leaving) continue;
      if (benchTakes(worker, shape.request)) putOnBench(worker, shape.request);
      else refused++;
    }
    clearBench(worker);
    return refused;
  }
}

/** The workers that hold a fixed task. They come first in the plan, in this order. */
export const fixedBins = permanent<List<Bin>>();
/** The other workers. */
export const fleet = permanent<List<Bin>>();

/** Takes any one out of a list that is not empty. */
export function drawFrom<T>(list: List<T>): T {
  const index = randomBelow(list.length);
  const drawn = list.at(index);
  list.swapRemove(index);
  return drawn;
}

export function appendAll<T>(list: List<T>, items: List<T>): void {
  for (let i = 0; i < items.length; i++) list.push(items.at(i));
}
