// A batch as the search sees it: which resources matter, and what each task is worth.

import { workers } from "../../ledger/workers";
import { Resource } from "../../model/resource";
import { TaskShape } from "../../model/task-shape";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { Members } from "../members";

/** The search follows this many resources. Tasks that ask for others are placed before it, and stay. */
const DIMENSIONS = 8;
/** What a task is worth for being placed at all, where one of the mean size is worth 1 more. */
const WORTH_OF_A_TASK = 0.05;

@unmanaged
class Dimension {
  /** Over the whole batch. */
  asked: f64;
  askers: f64;
  /** Over the workers that take tasks. Never 0. */
  free: f64;
  /** Null for the count of tasks, where workers limit it. */
  resource: Resource | null;
  private padding: u32;

  get meanAsked(): f64 {
    return this.asked / this.askers;
  }
}

@unmanaged
export class Batch {
  dimensions: Span<Dimension>;
  /** The device resource that is asked for most, against what is free of it. */
  devices: Resource | null;
  /** Of the tasks that have any. */
  private meanSize: f64;

  /** Members with no options are left out of every sum, as one impossible task could outweigh all the rest. */
  static of(members: Members): Batch {
    const batch = scratchRecord<Batch>();
    batch.dimensions = Span.inScratch<Dimension>(DIMENSIONS);
    batch.devices = null;
    if (anyWorkerLimitsTasks()) batch.count(null, 1);
    for (let m = 0; m < members.length; m++) {
      if (members.at(m).options === 0) continue;
      const demands = members.at(m).shape.demands;
      for (let i = 0; i < demands.length; i++) batch.count(demands.at(i).resource, <f64>demands.at(i).leastTotal);
    }
    batch.findDevices();
    batch.findMeanSize(members);
    return batch;
  }

  /** The position of a resource among the dimensions, or -1. */
  find(resource: Resource | null): i32 {
    for (let i = 0; i < this.dimensions.length; i++) {
      if (this.dimensions.at(i).resource === resource) return i;
    }
    return -1;
  }

  worthOf(shape: TaskShape): f64 {
    return WORTH_OF_A_TASK + this.sizeOf(shape) / this.meanSize;
  }

  /** The objective. */
  worthPlaced(members: Members): f64 {
    let worth: f64 = 0;
    for (let i = 0; i < members.length; i++) {
      if (members.records.at(i).worker) worth += this.worthOf(members.records.at(i).shape);
    }
    return worth;
  }

  private count(resource: Resource | null, amount: f64): void {
    let position = this.find(resource);
    if (position < 0 && this.dimensions.length < DIMENSIONS && (!resource || isWidelyHeld(resource))) {
      position = this.dimensions.length;
      const dimension = this.dimensions.append();
      dimension.asked = 0;
      dimension.askers = 0;
      dimension.free = resource ? max(totalFree(resource), 1) : 1;
      dimension.resource = resource;
    }
    if (position < 0) return;
    this.dimensions.at(position).asked += amount;
    this.dimensions.at(position).askers++;
  }

  /** The sum of its shares of what is free: of the batch's devices if it has any, or else of every resource. */
  private sizeOf(shape: TaskShape): f64 {
    let size: f64 = 0;
    for (let i = 0; i < this.dimensions.length; i++) {
      const dimension = this.dimensions.at(i);
      const demand = shape.demandFor(dimension.resource);
      if (demand && (!this.devices || this.devices === demand.resource))
        size += <f64>demand.leastTotal / dimension.free;
    }
    return size;
  }

  private findDevices(): void {
    let highest: f64 = 0;
    for (let i = 0; i < this.dimensions.length; i++) {
      const dimension = this.dimensions.at(i);
      const resource = dimension.resource;
      const pressure = dimension.asked / dimension.free;
      if (!resource || resource.deviceHolders === 0 || pressure <= highest) continue;
      this.devices = resource;
      highest = pressure;
    }
  }

  private findMeanSize(members: Members): void {
    let total = f64.MIN_NORMAL_VALUE;
    let count = 0;
    for (let i = 0; i < members.length; i++) {
      const size = members.at(i).options > 0 ? this.sizeOf(members.at(i).shape) : 0;
      total += size;
      count += <i32>(size > 0);
    }
    this.meanSize = total / max(count, 1);
  }
}

function anyWorkerLimitsTasks(): bool {
  for (let i = 0; i < workers.length; i++) {
    if (workers.at(i).maxTasks < Infinity) return true;
  }
  return false;
}

function totalFree(resource: Resource): f64 {
  let total: f64 = 0;
  for (let i = 0; i < workers.length; i++) {
    const supply = workers.at(i).supplyOf(resource);
    if (supply && workers.at(i).isOpen) total += <f64>max(supply.free, 0);
  }
  return total;
}

/** A name that only a few workers of a large pool have is not worth a dimension. */
function isWidelyHeld(resource: Resource): bool {
  return resource.holders.length * 64 >= workers.length && resource.holders.length > 0;
}
