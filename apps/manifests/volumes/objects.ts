// The fields of claims, volumes and the objects of storage.k8s.io that bear on scheduling.

import type { Quantity } from "taskfit";
import { amountOf } from "../amounts.js";
import {
  type KubeObject,
  type LabelSelector,
  labelOf,
  type NodeSelectorTerm,
  namespaceOf,
  type Pod,
  type ResourceList,
} from "../objects.js";

export const SELECTED_NODE = "volume.kubernetes.io/selected-node";
const BIND_COMPLETED = "pv.kubernetes.io/bind-completed";
const BETA_CLASS = "volume.beta.kubernetes.io/storage-class";

interface CommonSpec {
  storageClassName?: string;
  accessModes?: string[];
  volumeMode?: string;
  volumeAttributesClassName?: string;
}

export interface Claim extends KubeObject {
  spec: CommonSpec & { volumeName?: string; selector?: LabelSelector; resources?: { requests?: ResourceList } };
  status?: { phase?: string };
}

export interface Volume extends KubeObject {
  spec: CommonSpec & {
    capacity?: ResourceList;
    claimRef?: { namespace?: string; name?: string; uid?: string };
    nodeAffinity?: { required?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
    csi?: { driver: string; volumeHandle: string };
  };
  status?: { phase?: string };
}

export interface StorageClass extends KubeObject {
  provisioner?: string;
  volumeBindingMode?: string;
  allowedTopologies?: { matchLabelExpressions?: { key: string; values?: string[] }[] }[];
}

export interface CsiNode extends KubeObject {
  spec?: { drivers?: { name: string; allocatable?: { count?: number } }[] | null };
}

export interface CsiDriver extends KubeObject {
  spec?: { storageCapacity?: boolean };
}

export interface StorageCapacity extends KubeObject {
  storageClassName: string;
  nodeTopology?: LabelSelector;
  capacity?: Quantity;
  maximumVolumeSize?: Quantity;
}

export interface VolumeAttachment extends KubeObject {
  spec: { attacher: string; nodeName: string; source?: { persistentVolumeName?: string } };
}

/** Something that counts against a driver's limit on a node. */
export interface Disk {
  driver: string;
  handle: string;
}

export interface PodVolumes {
  /** Each claim once. Its key is `namespace/name`. */
  claims: { key: string; isEphemeral: boolean }[];
  inlineDisks: Disk[];
}

/** The built-in kinds of disk, which CSI drivers now serve and count. */
const MIGRATED = [
  { source: "awsElasticBlockStore", id: "volumeID", plugin: "aws-ebs", driver: "ebs.csi.aws.com" },
  { source: "azureDisk", id: "diskURI", plugin: "azure-disk", driver: "disk.csi.azure.com" },
  { source: "cinder", id: "volumeID", plugin: "cinder", driver: "cinder.csi.openstack.org" },
  { source: "gcePersistentDisk", id: "pdName", plugin: "gce-pd", driver: "pd.csi.storage.gke.io" },
  { source: "portworxVolume", id: "volumeID", plugin: "portworx-volume", driver: "pxd.portworx.com" },
  { source: "vsphereVolume", id: "volumePath", plugin: "vsphere-volume", driver: "csi.vsphere.vmware.com" },
];
const NO_VOLUMES: PodVolumes = { claims: [], inlineDisks: [] };

function migratedDiskOf(sources: object): Disk | undefined {
  for (const { source, id, driver } of MIGRATED) {
    const fields = (sources as Record<string, Record<string, string> | undefined>)[source];
    if (fields) return { driver, handle: fields[id] ?? "" };
  }
  return undefined;
}

export function diskOf({ spec }: Volume): Disk | undefined {
  return spec.csi ? { driver: spec.csi.driver, handle: spec.csi.volumeHandle } : migratedDiskOf(spec);
}

export function driverOf({ provisioner }: StorageClass): string | undefined {
  return MIGRATED.find(({ plugin }) => provisioner === `kubernetes.io/${plugin}`)?.driver ?? provisioner;
}

export function volumesOf(pod: Pod): PodVolumes {
  if (!pod.spec.volumes) return NO_VOLUMES;
  const claims: PodVolumes["claims"] = [];
  for (const { name, persistentVolumeClaim, ephemeral } of pod.spec.volumes) {
    if (!persistentVolumeClaim && !ephemeral) continue;
    const key = `${namespaceOf(pod)}/${ephemeral ? `${pod.metadata.name}-${name}` : persistentVolumeClaim?.claimName}`;
    if (!claims.some((other) => other.key === key)) claims.push({ key, isEphemeral: Boolean(ephemeral) });
  }
  const inlineDisks = pod.spec.volumes.flatMap((volume) => migratedDiskOf(volume) ?? []);
  return claims.length + inlineDisks.length > 0 ? { claims, inlineDisks } : NO_VOLUMES;
}

export function classNameOf({ metadata, spec }: Claim | Volume): string {
  return labelOf(metadata.annotations, BETA_CLASS) ?? spec.storageClassName ?? "";
}

export function isBound({ metadata, spec }: Claim): boolean {
  return Boolean(spec.volumeName) && labelOf(metadata.annotations, BIND_COMPLETED) !== undefined;
}

export function servesManyNodes({ spec }: Claim): boolean {
  return spec.accessModes?.some((mode) => mode === "ReadWriteMany" || mode === "ReadOnlyMany") ?? false;
}

export function selectedNodeOf({ metadata }: Claim): string | undefined {
  return labelOf(metadata.annotations, SELECTED_NODE);
}

export function bytesAskedBy({ spec }: Claim): number {
  return amountOf(spec.resources?.requests?.storage ?? 0);
}

/** The key of the claim that the volume is bound to, or kept for. */
export function claimKeyOf({ spec: { claimRef } }: Volume): string | undefined {
  return claimRef ? `${claimRef.namespace}/${claimRef.name}` : undefined;
}

/** A claim that was made again under the same name does not get its predecessor's volume. */
export function isKeptFor({ spec: { claimRef } }: Volume, { metadata }: Claim): boolean {
  if (claimRef?.name !== metadata.name || claimRef.namespace !== metadata.namespace) return false;
  return !claimRef.uid || claimRef.uid === metadata.uid;
}
