import { addLabel } from "../ledger/change-labels";
import { addSizedSpec, addSupplySpec, SupplySpec } from "../ledger/change-supplies";
import { WorkerLabel } from "../ledger/worker";
import { WorkerChange } from "../ledger/workers";
import { INFINITE, toAmount } from "../model/amounts";
import { Label } from "../model/label";
import { Resource } from "../model/resource";
import { WorkerField } from "../protocol";
import { scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { position, positionAfter, readInt, readNumber, readRecord } from "./inbox";

/** `supplyCount` is how many supplies the worker has now, any of which may have to stay. */
export function readWorkerChange(words: i32, supplyCount: i32): WorkerChange {
  const end = positionAfter(words);
  const change = scratchRecord<WorkerChange>();
  change.supplies = null;
  change.labels = null;
  change.taints = null;
  change.maxTasks = -1;
  change.draining = -1;
  while (position() < end) {
    const field = readInt();
    if (field === WorkerField.Resources) change.supplies = readSupplySpecs(supplyCount);
    if (field === WorkerField.Labels) change.labels = readLabels();
    if (field === WorkerField.Taints) change.taints = readLabels();
    if (field === WorkerField.MaxTasks) change.maxTasks = readNumber();
    if (field === WorkerField.Draining) change.draining = readInt();
  }
  return change;
}

function readSupplySpecs(spare: i32): Span<SupplySpec> {
  const count = readInt();
  const specs = Span.inScratch<SupplySpec>(count + spare);
  for (let i = 0; i < count; i++) {
    const resource = readRecord<Resource>();
    const devices = readInt();
    if (devices < 0) addSizedSpec(specs, resource, -devices, readAmount);
    else addSupplySpec(specs, resource, devices, readAmount(resource));
  }
  return specs;
}

function readAmount(resource: Resource): i64 {
  const amount = readNumber();
  return amount === Infinity ? INFINITE : toAmount(amount, resource.unit);
}

function readLabels(): Span<WorkerLabel> {
  const count = readInt();
  const labels = Span.inScratch<WorkerLabel>(count);
  for (let i = 0; i < count; i++) addLabel(labels, readRecord<Label>());
  return labels;
}
