// 16-bit ranks that compare as 64-bit amounts do, so that one instruction tests eight workers, and exactly.

import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Resource } from "../model/resource";
import { Task } from "../model/task-shape";
import { mergeSorted } from "../support/merge-sort";
import { scratch } from "../support/scratch";
import { Slice } from "../support/slice";
import { Span } from "../support/span";

const BYTES_PER_RANK = sizeof<i16>();

/** How many workers a pass over the ranks takes at a time. Their arrays are padded to a multiple of this. */
export const RANK_BLOCK = 32;

export function paddedWidth(): i32 {
  return (workers.length + RANK_BLOCK - 1) & -RANK_BLOCK;
}

/** Scratch space in which no vector straddles two cache lines. */
export function vectorScratch(bytes: usize): usize {
  return (scratch(bytes + sizeof<u64>()) + sizeof<u64>()) & ~(sizeof<v128>() - 1);
}

/**
 * Each worker's reach of one resource, as a rank. A rank is the number of steps below an amount. There is a step at
 * each worker's reach, or just under each task's demand, whichever are fewer. Either way a step lies between any
 * reach and any demand that is larger, so a demand is within reach just when its rank is.
 */
@unmanaged
export class ReachRanks {
  resource: Resource;
  /** One for each worker, in the order of `workers`. */
  ranks: usize;
  /** Rising. */
  private steps: Slice<i64>;

  /** Its arrays are in the scratch space. The workers have yet to be ranked. */
  init(resource: Resource, tasks: Span<Task>): void {
    const steps = tasks.length < workers.length ? stepsUnderDemands(resource, tasks) : stepsAtReaches(resource);
    // The limit on scores sees to this.
    assert(steps.length <= i16.MAX_VALUE);
    this.resource = resource;
    this.steps = steps.length > 1 ? mergeSorted(steps) : steps;
    this.ranks = vectorScratch(<usize>paddedWidth() * BYTES_PER_RANK);
  }

  /**
   * Ranks a run of workers. Their binary searches take each round together, so that none waits on its own last
   * comparison. `reaches` is room to work in, as long as the run.
   */
  rankWorkers(first: i32, reaches: Slice<i64>): void {
    const resource = this.resource;
    const steps = this.steps;
    const ranks = cellOf(this.ranks, first);
    const count = reaches.length;
    const firstStride = strideFor(steps.length);
    const firstStep = steps.at(firstStride - 1);
    for (let i = 0; i < count; i++) {
      const reach = reachOf(workers.at(first + i), resource);
      reaches.set(i, reach);
      store<u16>(cellOf(ranks, i), firstStride & -(<i32>(firstStep < reach)));
    }
    for (let left = steps.length >> 1; left > 0; left >>= 1) {
      const stride = strideFor(left);
      for (let i = 0; i < count; i++) {
        store<u16>(cellOf(ranks, i), climb(steps, load<u16>(cellOf(ranks, i)), stride, reaches.at(i)));
      }
    }
  }

  /** @inline */
  rankOf(amount: i64): i32 {
    let rank = 0;
    for (let left = this.steps.length; left > 0; left >>= 1) rank = climb(this.steps, rank, strideFor(left), amount);
    return rank;
  }
}

/** One round of a binary search: it goes up by `stride` steps if they are all below the amount. @inline */
function climb(steps: Slice<i64>, rank: i32, stride: i32, amount: i64): i32 {
  return rank + (stride & -(<i32>(steps.at(rank + stride - 1) < amount)));
}

/** For a round that has so many steps left to search. */
function strideFor(left: i32): i32 {
  return (left + 1) >> 1;
}

/** @inline */
function reachOf(worker: Worker, resource: Resource): i64 {
  const supply = worker.supplyOf(resource);
  return supply ? supply.reach : 0;
}

function cellOf(ranks: usize, position: i32): usize {
  return ranks + <usize>position * BYTES_PER_RANK;
}

function stepsUnderDemands(resource: Resource, tasks: Span<Task>): Slice<i64> {
  const steps = Slice.inScratch<i64>(tasks.length);
  for (let i = 0; i < tasks.length; i++) {
    const demand = tasks.at(i).shape.demandFor(resource);
    if (demand) steps.push(demand.amount - 1);
  }
  return steps;
}

function stepsAtReaches(resource: Resource): Slice<i64> {
  const steps = Slice.inScratch<i64>(workers.length);
  for (let i = 0; i < workers.length; i++) steps.push(reachOf(workers.at(i), resource));
  return steps;
}
