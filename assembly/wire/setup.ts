// Calls that set the engine up, and say where names and the message boxes are.

import { checkRoomToRebuild, rebuild } from "../match/index/upkeep";
import { usePolicy } from "../match/policies";
import { findName, Name } from "../pool/names";
import { Pin } from "../pool/request";
import { Resource } from "../pool/resource";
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

/** Says which worker has an id now, if any task names that id. */
export function bindPin(text: usize, worker: Worker | null): void {
  const pin = changetype<Pin | null>(findName(NameKind.Pin, null, text));
  if (pin) pin.worker = worker;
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
