// What `explain` needs to know of a worker, as 32-bit integers that can be kept in dense columns.

import { Supply } from "../../ledger/supply";
import { Worker } from "../../ledger/worker";
import { Name } from "../../model/names";
import { Resource } from "../../model/resource";
import { lookalikeOn } from "../explain";

export enum Fact {
  /** Whether it takes tasks, and its taint. Never 0. */
  Admission = 0,
  /** Of a resource, as a code: its capacity, or with devices the size of each. */
  Size = 1,
  /** Of a resource, as a code. */
  Reach = 2,
  /** Of a resource. 0 for a plain quantity. */
  DeviceCount = 3,
  UntouchedDevices = 4,
  /** Of a key: the address of its label, or 0. */
  Value = 5,
  /** Of a resource or a key: the address of the first name it has that is this one in another letter case, or 0. */
  Lookalike = 6,
}

const KEPT_BITS = 24;

/**
 * A code that rises with the amount: its length, its leading bits, and last a bit for whether any others were set.
 * So two amounts compare as their codes do, unless the codes are equal and odd. A debt counts as 0.
 */
export function amountCode(amount: i64): i32 {
  if (amount <= 0) return 0;
  const zeros = clz(amount);
  const fraction = ((<u64>amount) << zeros) << 1;
  const leading = ((64 - zeros) << KEPT_BITS) | (fraction >> (64 - KEPT_BITS));
  return ((<i32>leading) << 1) | <i32>(fraction << KEPT_BITS !== 0);
}

export function isRounded(code: i32): bool {
  return (code & 1) !== 0;
}

function taintCount(worker: Worker): i32 {
  return <i32>worker.labelAndTaintCount - <i32>worker.labelCount;
}

/** Whether the facts leave out something about it: all but one of its taints, or the sizes of its devices. */
export function isIrregular(worker: Worker): bool {
  for (let supply = worker.firstSupply; supply !== worker.suppliesEnd; supply = supply.next) {
    const devices = supply.devices;
    if (devices && devices.isMixed) return true;
  }
  return taintCount(worker) > 1;
}

/** An address is a multiple of 8, which leaves three bits for the state. */
function admissionOf(worker: Worker): i32 {
  const IRREGULAR = 8;
  const taint = taintCount(worker) === 1 ? changetype<i32>(worker.labelAt(worker.labelCount).label) : 0;
  const state = worker.isOpen ? 1 : 2 + <i32>worker.draining + 2 * <i32>(worker.maxTasks > 0);
  return (isIrregular(worker) ? IRREGULAR : taint) | state;
}

function supplyFact(supply: Supply, fact: Fact): i32 {
  const devices = supply.devices;
  if (fact === Fact.Reach) return amountCode(supply.reach);
  if (fact === Fact.Size) return amountCode(devices ? devices.size : supply.capacity);
  if (!devices) return 0;
  return fact === Fact.DeviceCount ? devices.count : <i32>devices.untouchedCount;
}

export function factOf(worker: Worker, fact: Fact, subject: Name | null): i32 {
  if (!subject) return admissionOf(worker);
  if (fact === Fact.Value) return changetype<i32>(worker.labelOf(subject));
  if (fact === Fact.Lookalike) return changetype<i32>(lookalikeOn(worker, subject));
  const supply = worker.supplyOf(changetype<Resource>(subject));
  return supply ? supplyFact(supply, fact) : 0;
}
