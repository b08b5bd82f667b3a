// Calls that set the engine up, and turn text into ids and back.

import { checkRoomToRebuild, rebuild } from "../match/index/upkeep";
import { usePolicy } from "../match/policies";
import { Label, pinLabel } from "../pool/label";
import { Name, pinName } from "../pool/names";
import { pinResource, Resource } from "../pool/resource";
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

export function internResource(text: usize): Resource {
  return pinResource(text);
}

export function internKey(text: usize): Name {
  return pinName<Name>(NameKind.Key, null, text);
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
