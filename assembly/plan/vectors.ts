// Amounts as a short vector of floats, one for each resource, for the searches to steer by. Vectors err towards a fit
// and know nothing of devices or rules: `exact-fit.ts` has the last word.

import { Worker } from "../ledger/worker";
import { INFINITE } from "../model/amounts";
import { Demand } from "../model/demand";
import { Resource } from "../model/resource";
import { Task } from "../model/task-shape";
import { allocateZeroed, permanent } from "../support/heap";
import { List } from "../support/list";
import { Span } from "../support/span";

/** The address of a vector. Its first component counts tasks. */
export type Vector = usize;

/** Resources past these get no component. */
const MAX_VECTOR_RESOURCES = 31;
/** Covers the rounding of sums, so that an exact fit is not lost. */
const MARGIN: f32 = 1.00001;
/** More than all tasks can need. Infinity itself would make NaNs. */
const ENDLESS: f32 = 1e30;

export const ZERO_VECTOR: Vector = memory.data(128, 16);

/** Which resources the vectors of one plan have, and so how long they are. */
@unmanaged
export class VectorSpace {
  bytes: usize;
  private resources: List<Resource>;

  static of(tasks: Span<Task>): VectorSpace {
    const space = permanent<VectorSpace>();
    const resources = permanent<List<Resource>>();
    for (let t = 0; t < tasks.length; t++) {
      const demands = tasks.at(t).shape.demands;
      for (let i = 0; i < demands.length && resources.length < MAX_VECTOR_RESOURCES; i++) {
        if (!resources.includes(demands.at(i).resource)) resources.push(demands.at(i).resource);
      }
    }
    space.resources = resources;
    space.bytes = <usize>((resources.length >> 2) + 1) * sizeof<v128>();
    return space;
  }

  needOf(demands: Span<Demand>): Vector {
    const need = allocateZeroed(this.bytes);
    store<f32>(need, 1);
    for (let i = 0; i < demands.length; i++) this.set(need, demands.at(i).resource, <f32>demands.at(i).leastTotal);
    return need;
  }

  roomOf(worker: Worker): Vector {
    const room = allocateZeroed(this.bytes);
    store<f32>(room, min(<f32>worker.maxTasks, ENDLESS));
    for (let i = 0; i < worker.supplyCount; i++) {
      const supply = worker.supplyAt(i);
      this.set(room, supply.resource, supply.capacity === INFINITE ? ENDLESS : <f32>supply.free * MARGIN);
    }
    return room;
  }

  /** Sets `sum` to `vector` plus `sign` times `other`. Returns whether no component of it is negative. */
  add(sum: Vector, vector: Vector, other: Vector, sign: f32): bool {
    let isNegative = i32x4.splat(0);
    let at: usize = 0;
    do {
      const four = f32x4.add(v128.load(vector + at), f32x4.mul(v128.load(other + at), f32x4.splat(sign)));
      v128.store(sum + at, four);
      isNegative = v128.or(isNegative, four);
      at += sizeof<v128>();
    } while (at < this.bytes);
    return i32x4.bitmask(isNegative) === 0;
  }

  /** The largest part of the room that the need takes of any resource. Above 1 it does not fit. */
  largestShare(need: Vector, room: Vector): f32 {
    let most = f32x4.splat(0);
    // `pmax` passes over the NaN of a component that has neither need nor room.
    for (let at: usize = 0; at < this.bytes; at += sizeof<v128>()) {
      most = f32x4.pmax(most, f32x4.div(v128.load(need + at), v128.load(room + at)));
    }
    most = f32x4.pmax(most, v128.shuffle<f32>(most, most, 2, 3, 0, 1));
    return f32x4.extract_lane(f32x4.pmax(most, v128.shuffle<f32>(most, most, 1, 0, 3, 2)), 0);
  }

  /** The weighted sum of what the room falls short by, once one need has left it and another has entered. @inline */
  overflowAfter(room: Vector, weights: Vector, leaving: Vector, entering: Vector): f32 {
    let sum = f32x4.splat(0);
    let at: usize = 0;
    do {
      const short = f32x4.sub(f32x4.sub(v128.load(entering + at), v128.load(leaving + at)), v128.load(room + at));
      sum = f32x4.add(sum, f32x4.mul(f32x4.pmax(short, f32x4.splat(0)), v128.load(weights + at)));
      at += sizeof<v128>();
    } while (at < this.bytes);
    sum = f32x4.add(sum, v128.shuffle<f32>(sum, sum, 2, 3, 0, 1));
    return f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1);
  }

  /** Adds `gain` over the capacity to the weight of each component in which the room is below `least`. */
  addWeight(weights: Vector, gain: f32, capacity: Vector, room: Vector, least: f32): void {
    for (let at: usize = 0; at < this.bytes; at += sizeof<f32>()) {
      if (load<f32>(room + at) >= least) continue;
      store<f32>(weights + at, load<f32>(weights + at) + gain / (load<f32>(capacity + at) + 1));
    }
  }

  private set(vector: Vector, resource: Resource, amount: f32): void {
    for (let i = 0; i < this.resources.length; i++) {
      if (this.resources.at(i) === resource) store<f32>(vector + i * sizeof<f32>(), amount, sizeof<f32>());
    }
  }
}
