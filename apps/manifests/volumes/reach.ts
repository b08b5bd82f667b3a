// The nodes from which a volume can be used, or on which one can be made.

import { amountOf } from "../amounts.js";
import { oneOf } from "../cluster/restriction.js";
import type { Terms, Topology } from "../cluster/topology.js";
import { labelOf, type Requirement } from "../objects.js";
import { requirementsOf } from "../pod-rules.js";
import { bytesAskedBy, type Claim, type StorageCapacity, type StorageClass, type Volume } from "./objects.js";
import type { Storage } from "./storage.js";

export const ANYWHERE: Terms = [[]];
const NO_PROVISIONER = "kubernetes.io/no-provisioner";
const ZONE = "topology.kubernetes.io/zone";
const REGION = "topology.kubernetes.io/region";
/** Each with the label that has replaced it. */
const ZONE_LABELS = new Map([
  ["failure-domain.beta.kubernetes.io/zone", ZONE],
  ["failure-domain.beta.kubernetes.io/region", REGION],
  [ZONE, ZONE],
  [REGION, REGION],
]);

/** The topology remembers the nodes of terms that it has seen, so each object keeps one set of them. */
function remembered<T extends object>(termsOf: (object: T) => Terms): (object: T) => Terms {
  const known = new WeakMap<T, Terms>();
  return (object) => {
    const terms = known.get(object) ?? termsOf(object);
    known.set(object, terms);
    return terms;
  };
}

/** Kubernetes matches a volume against a node's labels alone, so any `matchFields` holds. */
export const affinityOfVolume = remembered(({ spec }: Volume): Terms => {
  const required = spec.nodeAffinity?.required;
  if (!required) return ANYWHERE;
  const terms = required.nodeSelectorTerms ?? [];
  const nonEmpty = terms.filter(({ matchExpressions, matchFields }) => matchExpressions?.length || matchFields?.length);
  return nonEmpty.map(({ matchExpressions }) => matchExpressions ?? []);
});

const topologiesOfClass = remembered(({ allowedTopologies }: StorageClass): Terms => {
  const terms = (allowedTopologies ?? []).map(({ matchLabelExpressions }) => matchLabelExpressions ?? []);
  return terms
    .filter(({ length }) => length > 0)
    .map((term) => term.map(({ key, values }) => oneOf(key, values ?? [])));
});

const topologyOfCapacity = remembered(({ nodeTopology }: StorageCapacity): Terms => {
  return nodeTopology ? [requirementsOf(nodeTopology)] : [];
});

/** Older volumes give their zones as labels, such as `a__b`. A node that has no zone label at all suits any. */
export function zonesOfVolume({ metadata }: Volume): Terms[] {
  const absent = (key: string): Requirement => ({ key, operator: "DoesNotExist" });
  return [...ZONE_LABELS].flatMap(([key, successor]) => {
    const zones = labelOf(metadata.labels, key)?.split("__");
    if (!zones || zones.includes("")) return [];
    return [[[oneOf(key, zones)], [absent(key), oneOf(successor, zones)], [...ZONE_LABELS.keys()].map(absent)]];
  });
}

function nodesWithCapacity(claim: Claim, className: string, storage: Storage, topology: Topology): Set<string> {
  const bytes = bytesAskedBy(claim);
  const nodes = new Set<string>();
  for (const capacity of storage.capacities.values()) {
    const largest = capacity.maximumVolumeSize ?? capacity.capacity;
    if (capacity.storageClassName !== className || largest === undefined || amountOf(largest) < bytes) continue;
    for (const node of topology.nodesMatching(topologyOfCapacity(capacity))) nodes.add(node);
  }
  return nodes;
}

/** The nodes for which the class can make the claim's volume. Undefined stands for all. */
export function nodesThatCanProvision(
  claim: Claim,
  storageClass: StorageClass,
  storage: Storage,
  topology: Topology,
): string[] | undefined {
  const { provisioner, allowedTopologies, metadata } = storageClass;
  if (!provisioner || provisioner === NO_PROVISIONER) return [];
  const allowed = allowedTopologies?.length ? topology.nodesMatching(topologiesOfClass(storageClass)) : undefined;
  if (!storage.drivers.get(provisioner)?.spec?.storageCapacity) return allowed;
  const roomy = nodesWithCapacity(claim, metadata.name, storage, topology);
  return allowed?.filter((node) => roomy.has(node)) ?? [...roomy];
}
