// The kinds of object that the scheduler reads and writes.

import type { Metadata } from "../../manifests/objects.js";

export interface Resource {
  /** Empty for the core group. */
  group: string;
  version: string;
  name: string;
  filter?: Record<string, string>;
  /** The scheduler goes on without it. */
  isOptional?: boolean;
}

function optional(name: string, group = "", version = "v1"): Resource {
  return { group, version, name, isOptional: true };
}

export const NODES: Resource = { group: "", version: "v1", name: "nodes" };
/** A pod that has succeeded counts for its gang. Filtered out, it would look like one that was deleted while running. */
export const PODS: Resource = { ...NODES, name: "pods", filter: { fieldSelector: "status.phase!=Failed" } };
export const EVENTS: Resource = { ...NODES, name: "events" };
export const LEASES: Resource = { group: "coordination.k8s.io", version: "v1", name: "leases" };
export const NAMESPACES = optional("namespaces");
export const CLAIMS = optional("persistentvolumeclaims");
export const VOLUMES = optional("persistentvolumes");
export const STORAGE_CLASSES = optional("storageclasses", "storage.k8s.io");
export const CSI_NODES = optional("csinodes", "storage.k8s.io");
export const CSI_DRIVERS = optional("csidrivers", "storage.k8s.io");
export const STORAGE_CAPACITIES = optional("csistoragecapacities", "storage.k8s.io");
export const VOLUME_ATTACHMENTS = optional("volumeattachments", "storage.k8s.io");
export const POD_GROUPS = optional("podgroups", "scheduling.x-k8s.io", "v1alpha1");
export const DISRUPTION_BUDGETS = optional("poddisruptionbudgets", "policy");

/** Of all such objects, of those in a namespace, or of one. */
export function pathOf(resource: Resource, { namespace, name }: Partial<Metadata> = {}): string {
  const root = resource.group ? `/apis/${resource.group}/${resource.version}` : `/api/${resource.version}`;
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `${root}${scope}/${resource.name}${name ? `/${encodeURIComponent(name)}` : ""}`;
}
