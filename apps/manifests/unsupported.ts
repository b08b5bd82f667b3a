// Hard constraints that taskfit cannot check. A pod that has one must not be placed as if it had none.

import type { Pod, PodAffinityTerm } from "./objects.js";
import { AFFINITY, ANTI_AFFINITY, affinityOf, antiAffinityOf, requirementsOf } from "./pod-rules.js";

/** Disks named in the pod itself, which tie it to a zone or cannot be shared on a node. */
const INLINE_DISKS = [
  "awsElasticBlockStore",
  "azureDisk",
  "cinder",
  "gcePersistentDisk",
  "iscsi",
  "portworxVolume",
  "rbd",
  "vsphereVolume",
];
const CLAIMS = ["persistentVolumeClaim", "ephemeral"];

/** The objects that a check can draw on, besides the nodes. */
export interface Known {
  pods: boolean;
  storage: boolean;
  namespaces: boolean;
}

export interface Unchecked {
  /** Its path in the pod. */
  field: string;
  /** What would have to be known to check it, if anything would do. */
  needs?: keyof Known;
}

const NOTHING_KNOWN: Known = { pods: false, storage: false, namespaces: false };

function volumeField({ spec }: Pod, kinds: string[]): string | undefined {
  for (const [index, volume] of spec.volumes?.entries() ?? []) {
    const kind = kinds.find((name) => volume[name]);
    if (kind) return `spec.volumes[${index}].${kind}`;
  }
  return undefined;
}

function namespaceField(path: string, terms: PodAffinityTerm[]): string | undefined {
  const index = terms.findIndex((term) => requirementsOf(term.namespaceSelector).length > 0);
  return index < 0 ? undefined : `${path}[${index}].namespaceSelector`;
}

function neverCheckedField(pod: Pod): string | undefined {
  const { resourceClaims, workloadRef, schedulingGroup } = pod.spec;
  if (resourceClaims?.length) return "spec.resourceClaims";
  if (workloadRef) return "spec.workloadRef";
  if (schedulingGroup) return "spec.schedulingGroup";
  return volumeField(pod, INLINE_DISKS);
}

/** The first such constraint. */
export function uncheckedOf(pod: Pod, known: Known = NOTHING_KNOWN): Unchecked | undefined {
  const field = neverCheckedField(pod);
  if (field) return { field };
  const claim = !known.storage && volumeField(pod, CLAIMS);
  if (claim) return { field: claim, needs: "storage" };
  if (!known.pods && affinityOf(pod).length > 0) return { field: AFFINITY, needs: "pods" };
  if (known.namespaces) return undefined;
  const selector = namespaceField(AFFINITY, affinityOf(pod)) ?? namespaceField(ANTI_AFFINITY, antiAffinityOf(pod));
  return selector ? { field: selector, needs: "namespaces" } : undefined;
}
