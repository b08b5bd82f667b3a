import { Key } from "../model/label";
import { cacheName, Name } from "../model/names";
import { cacheResource } from "../model/resource";
import { WorkerId } from "../model/task-shape";
import { NameKind } from "../protocol";
import { SpreadGroup } from "./spread-groups";
import { Tenant } from "./tenants";

/** Caches a name that has no scope, in the record that its kind calls for. */
export function intern(kind: NameKind, text: usize): Name {
  if (kind === NameKind.Resource) return cacheResource(text);
  if (kind === NameKind.Key) return cacheName<Key>(kind, null, text);
  if (kind === NameKind.WorkerId) return cacheName<WorkerId>(kind, null, text);
  if (kind === NameKind.Tenant) return cacheName<Tenant>(kind, null, text);
  return cacheName<SpreadGroup>(kind, null, text);
}
