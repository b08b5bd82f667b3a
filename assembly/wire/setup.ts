// Calls that set the engine up, and turn text into ids and back.

import { checkRoomToRebuild, rebuild } from "../match/index/upkeep";
import { usePolicy } from "../match/policies";
import { Key, Label, pinLabel } from "../pool/label";
import { findName, Name, pinName } from "../pool/names";
import { Pin } from "../pool/request";
import { pinResource, Resource } from "../pool/resource";
import { SpreadGroup } from "../pool/spread-groups";
import { Tenant } from "../pool/tenants";
import { Worker } from "../pool/worker";
import { NameKind, PolicyId } from "../protocol";
import { inbox } from "./inbox";
import { outbox } from "./outbox";

export function start(policy: PolicyId): void {
  usePolicy(policy);
  checkRoomToRebuild();
  rebuild();
}

/** The resource is kept for good. */
export function setDecimals(resource: Resource, decimals: i32): void {
  resource.retain();
  resource.setDecimals(decimals);
}

export function intern(kind: NameKind, text: usize): Name {
  if (kind === NameKind.Resource) return pinResource(text);
  if (kind === NameKind.Key) return pinName<Key>(kind, null, text);
  if (kind === NameKind.Pin) return pinName<Pin>(kind, null, text);
  if (kind === NameKind.Tenant) return pinName<Tenant>(kind, null, text);
  return pinName<SpreadGroup>(kind, null, text);
}

/** Says which worker has an id now, if any task names that id. */
export function bindPin(text: usize, worker: Worker | null): void {
  const pin = changetype<Pin | null>(findName(NameKind.Pin, null, text));
  if (pin) pin.worker = worker;
}

export function internLabel(key: Name | null, text: usize, number: f64): Label {
  return pinLabel(key, text, number);
}

export function textOf(name: Name): usize {
  return name.text;
}

export function textLength(name: Name): usize {
  return name.textBytes >> 1;
}

export function inboxAddress(): usize {
  return inbox.data;
}

export function inboxCapacity(): i32 {
  return inbox.capacity;
}

export function outboxAddress(): usize {
  return outbox.data;
}

export function outboxCapacity(): i32 {
  return outbox.capacity;
}
