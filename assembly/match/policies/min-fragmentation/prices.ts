// The labels that tasks insist on, and what it costs to use room under each.

import { Worker } from "../../../ledger/worker";
import { Label } from "../../../model/label";
import { Clause } from "../../../model/selector";
import { ClauseKind } from "../../../protocol";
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
  /** Stands for the label in a set of 32 bits. Where more labels have prices, some share one. */
  bit: u32;
  hash: u32;
  chain: LabelPrice | null;
  private padding: u32;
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
  added.bit = 1 << (records.length & 31);
  added.hash = label.hash;
  byLabel.insert(added);
  return added;
}

/** It leaves the labels' references to the caller. */
export function clearPrices(): void {
  for (let i = 0; i < records.length; i++) byLabel.remove(records.at(i));
  records.length = 0;
}

/** @inline */
export function priceOfLabels(worker: Worker): f32 {
  let sum: f32 = 0;
  for (let i = 0; i < <i32>worker.labelCount && records.length > 0; i++) {
    const found = findPrice(worker.labelAt(i).label);
    if (found) sum += found.price;
  }
  return sum;
}

export function bitsOfLabels(worker: Worker): u32 {
  let bits: u32 = 0;
  for (let i = 0; i < <i32>worker.labelCount; i++) {
    const found = findPrice(worker.labelAt(i).label);
    if (found) bits |= found.bit;
  }
  return bits;
}

/** Every worker that passes the clause has one of these bits. It is 0 where the bits cannot tell. */
export function bitsOfClause(clause: Clause): u32 {
  if (clause.kind !== ClauseKind.OneOf) return 0;
  let bits: u32 = 0;
  for (let i = 0; i < clause.labelCount; i++) {
    const found = findPrice(clause.labelAt(i));
    if (!found) return 0;
    bits |= found.bit;
  }
  return bits;
}
