// A batch as the search sees it: which resources matter, and what each task is worth.

import { Request } from "../../pool/request";
import { Resource } from "../../pool/resource";
import { workers } from "../../pool/workers";
import { scratchRecord } from "../../support/scratch";
import { Span } from "../../support/span";
import { Members } from "../members";

/** The search follows this many resources. Tasks that ask for others are placed before it, and stay. */
export const DIMENSIONS = 8;
/** What a task is worth for being placed at all, where one of the mean size is worth 1 more. */
const WORTH_OF_A_TASK = 0.05;

@unmanaged
export class Dimension {
  /** Over the whole batch. */
  asked: f64;
  askers: f64;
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
  /** The device resource that is asked for most, against what is free of it, or else the plain one. */
  scarcest: Dimension | null;
  /** That resource, if it comes as devices. */
  devices: Resource | null;

  static of(members: Members): Batch {
    const batch = scratchRecord<Batch>();
    batch.dimensions = Span.inScratch<Dimension>(DIMENSIONS);
    if (anyWorkerLimitsTasks()) batch.count(null, 1);
    for (let m = 0; m < members.length; m++) {
      const demands = members.at(m).request.demands;
      for (let i = 0; i < demands.length; i++) batch.count(demands.at(i).resource, <f64>demands.at(i).leastTotal);
    }
    const devices = batch.findScarcest(true);
    batch.scarcest = devices ? devices : batch.findScarcest(false);
    batch.devices = devices ? devices.resource : null;
    return batch;
  }

  /** The position of a resource among the dimensions, or -1. */
  find(resource: Resource | null): i32 {
    for (let i = 0; i < this.dimensions.length; i++) {
      if (this.dimensions.at(i).resource === resource) return i;
    }
    return -1;
  }

  worthOf(request: Request): f64 {
    const scarcest = this.scarcest;
    if (!scarcest) return WORTH_OF_A_TASK;
    const demand = request.demandFor(scarcest.resource);
    return WORTH_OF_A_TASK + (demand ? <f64>demand.leastTotal / scarcest.meanAsked : 0);
  }

  /** The objective. */
  worthPlaced(members: Members): f64 {
    let worth: f64 = 0;
    for (let i = 0; i < members.length; i++) {
      if (members.records.at(i).worker) worth += this.worthOf(members.records.at(i).request);
    }
    return worth;
  }

  private count(resource: Resource | null, amount: f64): void {
    let position = this.find(resource);
    if (position < 0 && this.dimensions.length < DIMENSIONS && (!resource || isWidelyHeld(resource))) {
      position = this.dimensions.length;
      memory.fill(changetype<usize>(this.dimensions.append()), 0, offsetof<Dimension>());
      this.dimensions.at(position).resource = resource;
    }
    if (position < 0) return;
    this.dimensions.at(position).asked += amount;
    this.dimensions.at(position).askers++;
  }

  private findScarcest(ofDevices: bool): Dimension | null {
    let scarcest: Dimension | null = null;
    let highest: f64 = 0;
    for (let i = 0; i < this.dimensions.length; i++) {
      const resource = this.dimensions.at(i).resource;
      if (!resource || (ofDevices && resource.deviceHolders === 0)) continue;
      const pressure = this.dimensions.at(i).asked / totalFree(resource);
      if (pressure <= highest || pressure === Infinity) continue;
      scarcest = this.dimensions.at(i);
      highest = pressure;
    }
    return scarcest;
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
    const stock = workers.at(i).stockOf(resource);
    if (stock && workers.at(i).isOpen) total += <f64>max(stock.free, 0);
  }
  return total;
}

/** A name that only a few workers of a large pool have is not worth a dimension. */
function isWidelyHeld(resource: Resource): bool {
  return resource.holders.length * 64 >= workers.length && resource.holders.length > 0;
}
