// Where a pod's claims let it go, and how those that wait for their first consumer would be bound on each node.

import { amountOf } from "../amounts.js";
import { isRefusal, type Refusal, refusal } from "../cluster/refusal.js";
import type { PodRequest } from "../cluster/request.js";
import { type Restriction, within } from "../cluster/restriction.js";
import type { Terms, Topology } from "../cluster/topology.js";
import { NODE_NAME } from "../node-rules.js";
import { fullNameOf, type Pod } from "../objects.js";
import { meetsAll, requirementsOf } from "../pod-rules.js";
import {
  bytesAskedBy,
  type Claim,
  classNameOf,
  isBound,
  type StorageClass,
  servesManyNodes,
  type Volume,
} from "./objects.js";
import { ANYWHERE, affinityOfVolume, nodesThatCanProvision, zonesOfVolume } from "./reach.js";
import type { Storage, VolumeChoice } from "./storage.js";

export interface VolumePlan {
  restrictions: Restriction[];
  /** For a node that meets the restrictions. */
  choicesOn(node: string): VolumeChoice[] | undefined;
}

export const NO_VOLUMES_PLAN: VolumePlan = { restrictions: [], choicesOn: () => undefined };

/** The ways to bind one claim. */
interface Options {
  claim: Claim;
  volumeByNode: Map<string, Volume>;
  /** Undefined stands for all. */
  nodesThatCanProvision: string[] | undefined;
  /** The node for which a volume is being made already. */
  selected?: string;
}

const sizes = new WeakMap<Volume, number>();

function bytesOf(volume: Volume): number {
  const bytes = sizes.get(volume) ?? amountOf(volume.spec.capacity?.storage ?? 0);
  sizes.set(volume, bytes);
  return bytes;
}

function isOwnedBy({ metadata }: Claim, pod: Pod): boolean {
  return metadata.ownerReferences?.some(({ uid, controller }) => controller && uid === pod.metadata.uid) ?? false;
}

function unboundProblemOf(claim: Claim, storage: Storage): string | undefined {
  const className = classNameOf(claim);
  const storageClass = storage.classes.get(className);
  if (className && !storageClass && !claim.spec.volumeName) return `names the class ${className}, which does not exist`;
  const waitsForPod = storageClass?.volumeBindingMode === "WaitForFirstConsumer" && !claim.spec.volumeName;
  return waitsForPod ? undefined : "is not bound yet";
}

function problemOf(claim: Claim, storage: Storage): string | undefined {
  const { volumeName } = claim.spec;
  if (claim.metadata.deletionTimestamp) return "is being deleted";
  if (!isBound(claim)) return unboundProblemOf(claim, storage);
  const isLost = claim.status?.phase === "Lost" || !storage.volumes.get(volumeName);
  return isLost ? `has lost its volume ${volumeName}` : undefined;
}

function usableClaim(key: string, owner: Pod | undefined, storage: Storage): Claim | Refusal {
  const claim = storage.claims.get(key);
  if (!claim) return refusal(`The claim ${key} does not exist`);
  if (owner && !isOwnedBy(claim, owner)) return refusal(`The claim ${key} was not made for this pod`);
  const problem = problemOf(claim, storage);
  if (problem) return refusal(`The claim ${key} ${problem}`);
  if (!claim.spec.accessModes?.includes("ReadWriteOncePod") || storage.usersOf(key).size === 0) return claim;
  return { ...refusal(`The claim ${key} is ReadWriteOncePod, and another pod uses it`), isDueToPods: true };
}

function restrictionsOfVolume(volume: Volume, heedsZoneLabels: boolean, topology: Topology): Restriction[] {
  const cause = `the volume ${volume.metadata.name}`;
  const rules = [affinityOfVolume(volume), ...(heedsZoneLabels ? zonesOfVolume(volume) : [])];
  const toRestriction = (terms: Terms): Restriction =>
    terms.length === 1
      ? { terms, note: `${cause} has a node affinity` }
      : within(cause, NODE_NAME, topology.nodesMatching(terms));
  return rules.filter((terms) => terms !== ANYWHERE).map(toRestriction);
}

/** The volumes that the claim could have, the smallest first. One that is kept for it leaves no other. */
function suitableVolumes(claim: Claim, storage: Storage): Volume[] {
  const { accessModes = [], volumeMode, volumeAttributesClassName, selector } = claim.spec;
  const bytes = bytesAskedBy(claim);
  const requirements = requirementsOf(selector);
  const isCompatible = (volume: Volume): boolean =>
    bytesOf(volume) >= bytes &&
    !volume.metadata.deletionTimestamp &&
    (volume.spec.volumeMode ?? "Filesystem") === (volumeMode ?? "Filesystem") &&
    (volume.spec.volumeAttributesClassName ?? "") === (volumeAttributesClassName ?? "");
  const isWanted = ({ metadata, spec, status }: Volume): boolean =>
    status?.phase === "Available" &&
    meetsAll(metadata.labels, requirements) &&
    accessModes.every((mode) => spec.accessModes?.includes(mode));
  const className = classNameOf(claim);
  const kept = storage
    .volumesKeptFor(claim)
    .find((volume) => classNameOf(volume) === className && isCompatible(volume));
  if (kept) return [kept];
  const volumes = storage.unclaimedVolumes(className).filter((volume) => isCompatible(volume) && isWanted(volume));
  return volumes.sort((a, b) => bytesOf(a) - bytesOf(b));
}

/** On each node, the first volume that it can reach and that an earlier claim of the pod has not taken there. */
function firstVolumeByNode(volumes: Volume[], earlier: Options[], topology: Topology): Map<string, Volume> {
  const volumeByNode = new Map<string, Volume>();
  const timesSeen = new Map<string[], number>();
  for (const volume of volumes) {
    const nodes = topology.nodesMatching(affinityOfVolume(volume));
    const times = timesSeen.get(nodes) ?? 0;
    // Once the same nodes have been offered more volumes than earlier claims could take, each has one.
    if (times > earlier.length) continue;
    timesSeen.set(nodes, times + 1);
    for (const node of nodes) {
      if (volumeByNode.has(node) || earlier.some((other) => other.volumeByNode.get(node) === volume)) continue;
      volumeByNode.set(node, volume);
    }
  }
  return volumeByNode;
}

function optionsFor(
  claim: Claim,
  request: PodRequest,
  earlier: Options[],
  storage: Storage,
  topology: Topology,
): Options {
  const storageClass = storage.classes.get(classNameOf(claim)) as StorageClass;
  const nodes = nodesThatCanProvision(claim, storageClass, storage, topology);
  const selected = storage.nodeSelectedFor(claim);
  if (selected !== undefined) {
    const isAllowed = nodes?.includes(selected) ?? true;
    // A lone pod can try other nodes once the volume is made. A gang asks for none until all its members have room.
    const usable = request.startsWithGang && servesManyNodes(claim) ? nodes : [selected];
    return { claim, volumeByNode: new Map(), nodesThatCanProvision: isAllowed ? usable : [], selected };
  }
  const volumeByNode = firstVolumeByNode(suitableVolumes(claim, storage), earlier, topology);
  return { claim, volumeByNode, nodesThatCanProvision: nodes };
}

function restrictionsOfOptions({ claim, volumeByNode, nodesThatCanProvision }: Options): Restriction[] {
  if (!nodesThatCanProvision) return [];
  const nodes = new Set([...volumeByNode.keys(), ...nodesThatCanProvision]);
  return [within(`the claim ${fullNameOf(claim)}`, NODE_NAME, nodes)];
}

function choiceOn(node: string, { claim, volumeByNode, selected }: Options): VolumeChoice {
  return { claim, volume: volumeByNode.get(node), node: selected ?? node };
}

export function planVolumes(request: PodRequest, storage: Storage, topology: Topology): VolumePlan | Refusal {
  const restrictions: Restriction[] = [];
  const unbound: Claim[] = [];
  for (const { key, isEphemeral } of request.volumes.claims) {
    const claim = usableClaim(key, isEphemeral ? request.pod : undefined, storage);
    if (isRefusal(claim)) return claim;
    const volume = storage.volumes.get(claim.spec.volumeName);
    if (volume) restrictions.push(...restrictionsOfVolume(volume, !isEphemeral, topology));
    else unbound.push(claim);
  }
  const options: Options[] = [];
  unbound.sort((a, b) => bytesAskedBy(a) - bytesAskedBy(b));
  for (const claim of unbound) options.push(optionsFor(claim, request, options, storage, topology));
  return {
    restrictions: restrictions.concat(options.flatMap(restrictionsOfOptions)),
    choicesOn: (node) => options.map((each) => choiceOn(node, each)),
  };
}
