// What past tasks have asked for, in a bounded amount of state that fades.
//
// One resource is the focus: the one whose fragments are counted. It is the device resource in most demand,
// or where tasks ask for no devices, the plain resource in most demand.

import { Demand } from "../../../model/demand";
import { Label } from "../../../model/label";
import { Resource } from "../../../model/resource";
import { Clause } from "../../../model/selector";
import { TaskShape } from "../../../model/task-shape";
import { ClauseKind } from "../../../protocol";
import { allocateZeroed } from "../../../support/heap";

/** The focus is measured in this many steps to the size of its largest device, or of its scale. */
export const STEPS = 1000;
export const MAX_TRACKED = 8;
export const MAX_CHOICES = 32;
export const MAX_CHOICE_LABELS = 16;
/** Another resource becomes the focus when it is in this much more demand. */
const FOCUS_MARGIN = 1.25;

@unmanaged
export class Tracked {
  /** The sum of what tasks have asked, and of what those asked that asked for the focus too. */
  asked: f64;
  askedWithFocus: f64;
  resource: Resource | null;
  private padding: u32;

  /** Device resources come before all others. */
  get pressure(): f64 {
    const resource = this.resource;
    if (!resource || resource.infiniteHolders > 0 || resource.capacity.approximately === 0) return 0;
    return (this.asked / resource.capacity.approximately) * (resource.deviceHolders > 0 ? 1000 : 1);
  }
}

/** A list of label values that tasks have selected on. Its labels follow. */
@unmanaged
class Choice {
  /** How much of the focus those tasks asked. */
  asked: f64;
  labelCount: i32;

  labelAt(position: i32): Label {
    return load<Label>(this.labels + <usize>position * sizeof<usize>());
  }

  setLabel(position: i32, label: Label): void {
    store<Label>(this.labels + <usize>position * sizeof<usize>(), label);
  }

  get labels(): usize {
    return changetype<usize>(this) + offsetof<Choice>();
  }
}

const CHOICE_BYTES = offsetof<Choice>() + MAX_CHOICE_LABELS * sizeof<usize>();

/** The tracked resources follow it, then the choices, then how often each share has been asked for. */
@unmanaged
class History {
  tasksSeen: f64;
  /** The amount of the focus that is STEPS steps. */
  fullSize: f64;
  /** The sum, over tasks, of their amount of the focus times how much of it must be found together beyond one device. */
  bulk: f64;
  focus: Tracked | null;
  private padding: u32;

  tracked(index: i32): Tracked {
    return changetype<Tracked>(changetype<usize>(this) + offsetof<History>() + <usize>index * offsetof<Tracked>());
  }

  choice(index: i32): Choice {
    return changetype<Choice>(changetype<usize>(this.tracked(MAX_TRACKED)) + <usize>index * CHOICE_BYTES);
  }

  requestsFor(share: i32): f64 {
    return load<f64>(this.shareAddress(share));
  }

  setRequestsFor(share: i32, count: f64): void {
    store<f64>(this.shareAddress(share), count);
  }

  shareAddress(share: i32): usize {
    return changetype<usize>(this.choice(MAX_CHOICES)) + <usize>share * sizeof<f64>();
  }
}

export let history = changetype<History>(0);

export function startHistory(): void {
  history = changetype<History>(allocateZeroed(changetype<History>(0).shareAddress(STEPS + 1)));
}

export function focusResource(): Resource | null {
  const focus = history.focus;
  return focus ? focus.resource : null;
}

/** A resource that is new takes the place of the one in least demand. */
function track(resource: Resource): Tracked {
  let least = history.tracked(history.focus === history.tracked(0) ? 1 : 0);
  for (let i = 0; i < MAX_TRACKED; i++) {
    if (history.tracked(i).resource === resource) return history.tracked(i);
  }
  for (let i = 0; i < MAX_TRACKED && least.resource; i++) {
    const other = history.tracked(i);
    if (other !== history.focus && (!other.resource || other.pressure < least.pressure)) least = other;
  }
  const replaced = least.resource;
  memory.fill(changetype<usize>(least), 0, offsetof<Tracked>());
  least.resource = resource;
  resource.retain();
  if (replaced) replaced.release();
  return least;
}

export function amountOf(demand: Demand): f64 {
  const each = demand.amount ? <f64>demand.amount : <f64>demand.resource.largestDevice;
  return each * <f64>max(demand.devices, 1);
}

function noteShares(demand: Demand): void {
  const steps = demand.amount ? ceil((<f64>demand.amount * STEPS) / history.fullSize) : STEPS;
  const share = <i32>min(steps, STEPS);
  history.setRequestsFor(
    share,
    history.requestsFor(share) + (demand.devices ? <f64>demand.devices : max(steps / STEPS, 1)),
  );
}

function isChoice(choice: Choice, clause: Clause): bool {
  if (choice.labelCount !== clause.labelCount) return false;
  for (let i = 0; i < choice.labelCount; i++) {
    if (!clause.lists(choice.labelAt(i))) return false;
  }
  return true;
}

function noteChoice(clause: Clause, asked: f64): void {
  if (clause.kind !== ClauseKind.OneOf || clause.labelCount === 0 || clause.labelCount > MAX_CHOICE_LABELS) return;
  let least = history.choice(0);
  for (let i = 0; i < MAX_CHOICES; i++) {
    const choice = history.choice(i);
    if (isChoice(choice, clause)) {
      choice.asked += asked;
      return;
    }
    if (choice.asked < least.asked) least = choice;
  }
  for (let i = 0; i < clause.labelCount; i++) clause.labelAt(i).retain();
  for (let i = 0; i < least.labelCount; i++) least.labelAt(i).release();
  memory.copy(least.labels, clause.labels, <usize>clause.labelCount * sizeof<usize>());
  least.labelCount = clause.labelCount;
  least.asked = asked;
}

/** Demands are taken by their resources' hashes, so that the order in which a task lists them changes nothing. */
function demandAfter(shape: TaskShape, hash: i64): Demand | null {
  let next: Demand | null = null;
  for (let i = 0; i < shape.demands.length; i++) {
    const demand = shape.demands.at(i);
    if (<i64>demand.resource.hash > hash && (!next || demand.resource.hash < next.resource.hash)) next = demand;
  }
  return next;
}

export function noteTask(shape: TaskShape): void {
  const wanted = shape.demandFor(focusResource());
  const selector = shape.selector;
  history.tasksSeen++;
  let demand = demandAfter(shape, -1);
  while (demand) {
    const tracked = track(demand.resource);
    tracked.asked += amountOf(demand);
    if (wanted) tracked.askedWithFocus += amountOf(demand);
    demand = demandAfter(shape, demand.resource.hash);
  }
  if (!wanted) return;
  noteShares(wanted);
  const oneDevice = wanted.resource.deviceHolders > 0 ? history.fullSize : 0;
  history.bulk += amountOf(wanted) * max(amountOf(wanted) - oneDevice, 0);
  for (let i = 0; selector && selector.length === 1 && i < selector.at(0).clauses.length; i++) {
    noteChoice(selector.at(0).clauses.at(i), amountOf(wanted));
  }
}

/** Multiplies every weight, or with `focusOnly` those that depend on the focus. */
export function fade(factor: f64, focusOnly: bool): void {
  for (let i = 0; i < MAX_TRACKED; i++) {
    if (!focusOnly) history.tracked(i).asked *= factor;
    history.tracked(i).askedWithFocus *= factor;
  }
  history.bulk *= factor;
  for (let i = 0; i < MAX_CHOICES; i++) history.choice(i).asked *= factor;
  for (let share = 1; share <= STEPS; share++) history.setRequestsFor(share, history.requestsFor(share) * factor);
}

export function chooseFocus(): void {
  let focus = history.focus;
  let pressure = focus ? focus.pressure * FOCUS_MARGIN : 0;
  for (let i = 0; i < MAX_TRACKED; i++) {
    if (history.tracked(i).pressure <= pressure) continue;
    focus = history.tracked(i);
    pressure = history.tracked(i).pressure;
  }
  if (!focus) return;
  const resource = changetype<Resource>(focus.resource);
  const fullSize = resource.deviceHolders > 0 ? <f64>resource.largestDevice : resource.scaleAmount;
  if (focus !== history.focus || fullSize !== history.fullSize) fade(0, true);
  history.focus = focus;
  history.fullSize = fullSize;
}
