// What a pod says about other pods: host ports, anti-affinity and topology spread.

import { isSidecar } from "./amounts.js";
import { equalities } from "./node-rules.js";
import {
  type LabelSelector,
  labelOf,
  namespaceOf,
  type Pod,
  type PodAffinityTerm,
  type Requirement,
  type SpreadConstraint,
} from "./objects.js";

export const ANY_ADDRESS = "0.0.0.0";
export const ANTI_AFFINITY = "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution";

export interface HostPort {
  /** Such as "TCP/80". */
  port: string;
  address: string;
}

/** The pods in some namespaces, or in all, whose labels meet every requirement. */
export interface PodSet {
  namespaces: string[] | undefined;
  requirements: Requirement[];
}

const NO_PODS: PodSet = { namespaces: [], requirements: [] };

export function hostPortsOf({ spec }: Pod): HostPort[] {
  const lasting = spec.initContainers?.filter(isSidecar).concat(spec.containers ?? []) ?? spec.containers ?? [];
  const hostPorts: HostPort[] = [];
  for (const { ports } of lasting) {
    for (const { containerPort, hostPort, hostIP, protocol } of ports ?? []) {
      const number = hostPort || (spec.hostNetwork && containerPort);
      if (number) hostPorts.push({ port: `${protocol || "TCP"}/${number}`, address: hostIP || ANY_ADDRESS });
    }
  }
  return hostPorts;
}

export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  return [...equalities(selector?.matchLabels), ...(selector?.matchExpressions ?? [])];
}

function meets(value: string | undefined, { operator, values }: Requirement): boolean {
  if (operator === "Exists" || operator === "DoesNotExist") return (value !== undefined) === (operator === "Exists");
  return (value !== undefined && (values ?? []).includes(value)) === (operator === "In");
}

export function includes({ namespaces, requirements }: PodSet, pod: Pod): boolean {
  if (namespaces && !namespaces.includes(namespaceOf(pod))) return false;
  return requirements.every((requirement) => meets(labelOf(pod.metadata.labels, requirement.key), requirement));
}

/** The same text for the same set, in whatever order its requirements are written. */
export function nameOfSet({ namespaces, requirements }: PodSet): string {
  const tests = requirements.map(({ key, operator, values }) => `${key} ${operator} (${values?.toSorted() ?? ""})`);
  return `${namespaces?.toSorted() ?? "*"}: ${[...new Set(tests)].sort().join(", ")}`;
}

export function antiAffinityOf({ spec }: Pod): PodAffinityTerm[] {
  return spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

/** Namespaces' labels are not known here, so any `namespaceSelector` is taken to match all of them. */
export function podsOfTerm({ labelSelector, namespaces, namespaceSelector }: PodAffinityTerm, owner: Pod): PodSet {
  if (!labelSelector) return NO_PODS;
  const listed = namespaces?.length ? namespaces : [namespaceOf(owner)];
  return { namespaces: namespaceSelector ? undefined : listed, requirements: requirementsOf(labelSelector) };
}

export function isHard({ whenUnsatisfiable }: SpreadConstraint): boolean {
  return whenUnsatisfiable !== "ScheduleAnyway";
}

/** kube-scheduler counts no pods for a constraint whose selector is empty. */
export function podsOfConstraint({ labelSelector, matchLabelKeys }: SpreadConstraint, owner: Pod): PodSet {
  if (!labelSelector) return NO_PODS;
  const shared = Object.entries(owner.metadata.labels ?? {}).filter(([key]) => matchLabelKeys?.includes(key));
  const requirements = [...requirementsOf(labelSelector), ...equalities(Object.fromEntries(shared))];
  return requirements.length > 0 ? { namespaces: [namespaceOf(owner)], requirements } : NO_PODS;
}
