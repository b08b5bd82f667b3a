// Hard constraints that taskfit cannot check. A pod that has one must not be placed as if it had none.

import type { Pod } from "./objects.js";
import { ANTI_AFFINITY, antiAffinityOf, requirementsOf } from "./pod-rules.js";

/** Volumes that tie a pod to a zone, count against a node's attachments, or cannot be shared on a node. */
const PLACED_VOLUMES = [
  "persistentVolumeClaim",
  "ephemeral",
  "awsElasticBlockStore",
  "azureDisk",
  "cinder",
  "gcePersistentDisk",
  "iscsi",
  "portworxVolume",
  "rbd",
  "vsphereVolume",
];

/** The path of the first such field. */
export function unsupportedFieldOf(pod: Pod): string | undefined {
  const { volumes, resourceClaims, affinity, workloadRef, schedulingGroup } = pod.spec;
  for (const [index, volume] of volumes?.entries() ?? []) {
    const kind = PLACED_VOLUMES.find((name) => volume[name]);
    if (kind) return `spec.volumes[${index}].${kind}`;
  }
  if (resourceClaims?.length) return "spec.resourceClaims";
  if (workloadRef) return "spec.workloadRef";
  if (schedulingGroup) return "spec.schedulingGroup";
  if (affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.length)
    return "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution";
  const index = antiAffinityOf(pod).findIndex((term) => requirementsOf(term.namespaceSelector).length > 0);
  return index < 0 ? undefined : `${ANTI_AFFINITY}[${index}].namespaceSelector`;
}
