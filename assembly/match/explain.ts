// Why a worker turns a task down: the tests of `fit.ts`, taken in the order that the manual lists.

import { matchingTerm } from "../pool/clause";
import { Demand } from "../pool/demand";
import { Name } from "../pool/names";
import { Request } from "../pool/request";
import { Worker } from "../pool/worker";
import { workers } from "../pool/workers";
import { NameKind, Reason } from "../protocol";
import { firstBeyondCapacity, firstShortage, passesPin } from "./fit";
import { brokenRule } from "./spread";

/** The resource, label key or taint in the last reason given. */
export let subject: Name | null = null;

function because(reason: Reason, name: Name | null): Reason {
  subject = name;
  return reason;
}

function failedKey(worker: Worker, request: Request): Name | null {
  const selector = request.selector;
  const clause = selector && selector.length > 0 ? selector.at(0).firstFailed(worker) : null;
  return clause ? clause.key : null;
}

function beyondCapacity(worker: Worker, demand: Demand): Reason {
  const stock = worker.stockOf(demand.resource);
  if (!stock || stock.capacity === 0) return because(Reason.Lacks, demand.resource);
  return because(stock.devices || demand.devices ? Reason.WrongDevices : Reason.TooSmall, demand.resource);
}

function shortage(worker: Worker, demand: Demand): Reason {
  const devices = worker.heldStock(demand.resource).devices;
  if (!devices) return because(Reason.Busy, demand.resource);
  return because(
    demand.countOn(devices) === 1 && demand.shareOf(devices) < devices.size
      ? Reason.EveryDeviceBusy
      : Reason.DevicesBusy,
    demand.resource,
  );
}

/** After `prepareSpread`. */
export function reasonFor(worker: Worker, request: Request): Reason {
  const selector = request.selector;
  if (!passesPin(worker, request)) return because(Reason.OtherWorker, null);
  if (selector && matchingTerm(selector, worker) < 0) return because(Reason.Selector, failedKey(worker, request));
  const taint = request.tolerations.firstUntolerated(worker);
  if (taint) return because(Reason.Taint, taint);
  const tooLarge = firstBeyondCapacity(worker, request.demands);
  if (tooLarge) return beyondCapacity(worker, tooLarge);
  if (worker.draining) return because(Reason.Draining, null);
  if (!worker.isOpen) return because(Reason.MaxTasks, null);
  const short = firstShortage(worker, request.demands);
  if (short) return shortage(worker, short);
  const rule = brokenRule(worker, request);
  if (!rule) return because(Reason.None, null);
  return because(rule.key && !worker.labelOf(rule.key) ? Reason.NoDomain : Reason.DomainFull, rule.key);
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

/** A resource or label key that some worker has, and that is this one in another letter case. */
export function lookalike(name: Name): Name | null {
  for (let w = 0; w < workers.length; w++) {
    const worker = workers.at(w);
    const count = name.kind === NameKind.Resource ? worker.stockCount : <i32>worker.labelCount;
    for (let i = 0; i < count; i++) {
      const other =
        name.kind === NameKind.Resource ? (worker.stockAt(i).resource as Name) : changetype<Name>(worker.tagAt(i).key);
      if (differsOnlyInCase(name, other)) return other;
    }
  }
  return null;
}
