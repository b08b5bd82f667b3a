// Why a worker turns a task down: the tests of `fit.ts`, taken in the order that the manual lists.

import { devicesSpanned, firstBeyondCapacity, firstShortage, shareOfEach } from "../ledger/room";
import { domainOf } from "../ledger/spread-groups";
import { Worker } from "../ledger/worker";
import { Demand } from "../model/demand";
import { Name } from "../model/names";
import { Selector } from "../model/selector";
import { TaskShape } from "../model/task-shape";
import { NameKind, Reason } from "../protocol";
import { firstFailedClause, firstUntolerated, matchingTerm, passesWorkerId } from "./fit";
import { brokenRule } from "./spread";

/** Why one worker turns a task down, or with Reason.None, that it does not. */
@unmanaged
export class Cause {
  reason: Reason;
  /** The resource, label key or taint, if there is one. */
  subject: Name | null;

  set(reason: Reason, subject: Name | null): Cause {
    this.reason = reason;
    this.subject = subject;
    return this;
  }
}

function failedKey(worker: Worker, selector: Selector): Name | null {
  const clause = selector.length > 0 ? firstFailedClause(worker, selector.at(0)) : null;
  return clause ? clause.key : null;
}

function capacityReason(worker: Worker, demand: Demand): Reason {
  const supply = worker.supplyOf(demand.resource);
  if (!supply || supply.capacity === 0) return Reason.Lacks;
  return supply.devices || demand.devices ? Reason.WrongDevices : Reason.TooSmall;
}

function shortageReason(worker: Worker, demand: Demand): Reason {
  const devices = worker.knownSupply(demand.resource).devices;
  if (!devices) return Reason.Busy;
  const isShare = devicesSpanned(demand, devices) === 1 && shareOfEach(demand, devices) < devices.size;
  return isShare ? Reason.EveryDeviceBusy : Reason.DevicesBusy;
}

/** Fills in `cause`, and returns it. */
export function findCause(worker: Worker, shape: TaskShape, cause: Cause): Cause {
  const selector = shape.selector;
  if (!passesWorkerId(worker, shape)) return cause.set(Reason.OtherWorker, null);
  if (selector && matchingTerm(selector, worker) < 0) return cause.set(Reason.Selector, failedKey(worker, selector));
  const taint = firstUntolerated(worker, shape.tolerations);
  if (taint) return cause.set(Reason.Taint, taint);
  const tooLarge = firstBeyondCapacity(worker, shape.demands);
  if (tooLarge) return cause.set(capacityReason(worker, tooLarge), tooLarge.resource);
  if (worker.draining) return cause.set(Reason.Draining, null);
  if (!worker.isOpen) return cause.set(Reason.MaxTasks, null);
  const short = firstShortage(worker, shape.demands);
  if (short) return cause.set(shortageReason(worker, short), short.resource);
  const rule = brokenRule(worker, shape);
  if (!rule) return cause.set(Reason.None, null);
  return cause.set(domainOf(worker, rule.key) ? Reason.DomainFull : Reason.NoDomain, rule.key);
}

function foldCase(unit: u32): u32 {
  return unit - 0x41 < 26 ? unit | 0x20 : unit;
}

function differsOnlyInCase(name: Name, other: Name): bool {
  if (name === other || name.textBytes !== other.textBytes) return false;
  for (let at: usize = 0; at < name.textBytes; at += 2) {
    if (foldCase(load<u16>(name.text + at)) !== foldCase(load<u16>(other.text + at))) return false;
  }
  return true;
}

/** The worker's first resource or label key that is this one in another letter case. */
export function lookalikeOn(worker: Worker, name: Name): Name | null {
  const isResource = name.kind === NameKind.Resource;
  const count = isResource ? worker.supplyCount : <i32>worker.labelCount;
  for (let i = 0; i < count; i++) {
    const other = isResource ? (worker.supplyAt(i).resource as Name) : changetype<Name>(worker.labelAt(i).key);
    if (differsOnlyInCase(name, other)) return other;
  }
  return null;
}
