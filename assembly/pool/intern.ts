import { NameKind } from "../protocol";
import { Key } from "./label";
import { Name, pinName } from "./names";
import { Pin } from "./request";
import { pinResource } from "./resource";
import { SpreadGroup } from "./spread-groups";
import { Tenant } from "./tenants";

/** Pins a name that has no scope, in the record that its kind calls for. */
export function intern(kind: NameKind, text: usize): Name {
  if (kind === NameKind.Resource) return pinResource(text);
  if (kind === NameKind.Key) return pinName<Key>(kind, null, text);
  if (kind === NameKind.Pin) return pinName<Pin>(kind, null, text);
  if (kind === NameKind.Tenant) return pinName<Tenant>(kind, null, text);
  return pinName<SpreadGroup>(kind, null, text);
}
