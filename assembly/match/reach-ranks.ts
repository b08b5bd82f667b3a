// 16-bit ranks that compare as 64-bit amounts do, so that one instruction tests eight workers, and exactly.

import { Worker } from "../ledger/worker";
import { workers } from "../ledger/workers";
import { Resource } from "../model/resource";
import { Task } from "../model/task-shape";
import { scratch } from "../support/scratch";
import { Slice } from "../support/slice";
import { sort } from "../support/sort";
import { Span } from "../support/span";

const BYTES_PER_RANK = sizeof<i16>();

/** How many workers a pass over the ranks takes at a time. Their arrays are padded to a multiple of this. */
export const RANK_BLOCK = 32;

export function paddedWidth(): i32 {
  return (workers.length + RANK_BLOCK - 1) & -RANK_BLOCK;
}

/** @inline */
function reachOf(worker: Worker, resource: Resource): i64 {
  const supply = worker.supplyOf(resource);
  return supply ? supply.reach : 0;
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

  /** Its arrays are in the scratch space. */
  init(resource: Resource, tasks: Span<Task>): void {
    const steps = tasks.length < workers.length ? stepsUnderDemands(resource, tasks) : stepsAtReaches(resource);
    // The limit on scores sees to this.
    assert(steps.length <= i16.MAX_VALUE);
    sort<i64>(steps.data, steps.length, (a: i64, b: i64): bool => a < b);
    this.resource = resource;
    this.steps = steps;
    this.ranks = scratch(<usize>paddedWidth() * BYTES_PER_RANK);
    for (let i = 0; i < workers.length; i++) this.setRank(i, this.rankOf(reachOf(workers.at(i), resource)));
  }

  /** @inline */
  rankOf(amount: i64): i16 {
    const steps = this.steps;
    let start = 0;
    for (let length = steps.length; length > 1; length -= length >> 1) {
      start += (length >> 1) & -(<i32>(steps.at(start + (length >> 1)) < amount));
    }
    return <i16>(start + <i32>(steps.at(start) < amount));
  }

  private setRank(position: i32, rank: i16): void {
    store<i16>(this.ranks + <usize>position * BYTES_PER_RANK, rank);
  }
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
