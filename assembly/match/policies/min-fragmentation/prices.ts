// The labels that tasks insist on, and what it costs to use room under each.

import { Worker } from "../../../ledger/worker";
import { Label } from "../../../model/label";
import { HashTable } from "../../../support/hash-table";
import { allocateZeroed } from "../../../support/heap";
import { Span } from "../../../support/span";
import { MAX_CHOICE_LABELS, MAX_CHOICES } from "./history";

export const MAX_PRICES = MAX_CHOICES * MAX_CHOICE_LABELS;

@unmanaged
export class LabelPrice {
  /** How many steps of the focus its workers have left. */
  usable: f64;
  price: f32;
  /** It is retained. */
  label: Label;
  hash: u32;
  chain: LabelPrice | null;
}

let records = changetype<Span<LabelPrice>>(0);
let byLabel = changetype<HashTable<LabelPrice>>(0);

export function startPrices(): void {
  const bytes = offsetof<Span<LabelPrice>>() + MAX_PRICES * offsetof<LabelPrice>();
  records = changetype<Span<LabelPrice>>(allocateZeroed(bytes));
  byLabel = HashTable.create<LabelPrice>();
}

export function priceCount(): i32 {
  return records.length;
}

export function priceAt(index: i32): LabelPrice {
  return records.at(index);
}

export function findPrice(label: Label): LabelPrice | null {
  let found = byLabel.first(label.hash);
  while (found && found.label !== label) found = found.chain;
  return found;
}

export function knownPrice(label: Label): LabelPrice {
  return changetype<LabelPrice>(assert(findPrice(label)));
}

/** It takes over one reference to the label. */
export function addPrice(label: Label): LabelPrice {
  const added = records.append();
  added.usable = 0;
  added.price = 0;
  added.label = label;
  added.hash = label.hash;
  byLabel.insert(added);
  return added;
}

/** It leaves the labels' references to the caller. */
export function clearPrices(): void {
  for (let i = 0; i < records.length; i++) byLabel.remove(records.at(i));
  records.length = 0;
}

export function priceOfLabels(worker: Worker): f32 {
  let sum: f32 = 0;
  for (let i = 0; i < <i32>worker.labelCount && records.length > 0; i++) {
    const found = findPrice(worker.labelAt(i).label);
    if (found) sum += found.price;
  }
  return sum;
}
