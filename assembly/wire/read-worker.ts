import { INFINITE, toAmount } from "../pool/amounts";
import { Label, Tag } from "../pool/label";
import { Resource } from "../pool/resource";
import { addOffer, Offer } from "../pool/restock";
import { addTag } from "../pool/retag";
import { WorkerChange } from "../pool/workers";
import { WorkerField } from "../protocol";
import { scratchRecord } from "../support/scratch";
import { Span } from "../support/span";
import { position, positionAfter, readInt, readNumber, readRecord } from "./inbox";

/** `stockCount` is how many stocks the worker has now, any of which may have to stay. */
export function readWorkerChange(words: i32, stockCount: i32): WorkerChange {
  const end = positionAfter(words);
  const change = scratchRecord<WorkerChange>();
  change.offers = null;
  change.labels = null;
  change.taints = null;
  change.maxTasks = -1;
  change.draining = -1;
  while (position() < end) {
    const field = readInt();
    if (field === WorkerField.Resources) change.offers = readOffers(stockCount);
    if (field === WorkerField.Labels) change.labels = readTags();
    if (field === WorkerField.Taints) change.taints = readTags();
    if (field === WorkerField.MaxTasks) change.maxTasks = readNumber();
    if (field === WorkerField.Draining) change.draining = readInt();
  }
  return change;
}

function readOffers(spare: i32): Span<Offer> {
  const count = readInt();
  const offers = Span.inScratch<Offer>(count + spare);
  for (let i = 0; i < count; i++) {
    const resource = readRecord<Resource>();
    const devices = readInt();
    const amount = readNumber();
    addOffer(offers, resource, devices, amount === Infinity ? INFINITE : toAmount(amount, resource.unit));
  }
  return offers;
}

function readTags(): Span<Tag> {
  const count = readInt();
  const tags = Span.inScratch<Tag>(count);
  for (let i = 0; i < count; i++) addTag(tags, readRecord<Label>());
  return tags;
}
