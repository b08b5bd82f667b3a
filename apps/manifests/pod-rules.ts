// What a pod says about other pods: host ports, affinity and topology spread.

import { isSidecar } from "./amounts.js";
import { equalities } from "./node-rules.js";
import {
  type LabelSelector,
  type Labels,
  labelOf,
  namespaceOf,
  type Pod,
  type PodAffinityTerm,
  type Requirement,
  type SpreadConstraint,
} from "./objects.js";

export const ANY_ADDRESS = "0.0.0.0";
export const AFFINITY = "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution";
export const ANTI_AFFINITY = "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution";

export interface HostPort {
  /** Such as "TCP/80". */
  port: string;
  address: string;
}

/** The pods whose labels meet every requirement, in the namespaces that are listed or that the selector matches. */
export interface PodSet {
  namespaces: string[];
  namespaceSelector?: Requirement[];
  requirements: Requirement[];
}

/** Each namespace's labels. Where a caller does not have them, any `namespaceSelector` matches every namespace. */
export type NamespaceLabels = (namespace: string) => Labels | undefined;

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

export function meetsAll(labels: Labels | undefined, requirements: Requirement[]): boolean {
  return requirements.every((requirement) => meets(labelOf(labels, requirement.key), requirement));
}

function spans({ namespaces, namespaceSelector }: PodSet, namespace: string, labelsOf?: NamespaceLabels): boolean {
  if (namespaces.includes(namespace)) return true;
  return namespaceSelector !== undefined && (!labelsOf || meetsAll(labelsOf(namespace), namespaceSelector));
}

export function includes(pods: PodSet, pod: Pod, namespaceLabels?: NamespaceLabels): boolean {
  return spans(pods, namespaceOf(pod), namespaceLabels) && meetsAll(pod.metadata.labels, pods.requirements);
}

function nameOfRequirements(requirements: Requirement[]): string {
  const tests = requirements.map(({ key, operator, values }) => `${key} ${operator} (${values?.toSorted() ?? ""})`);
  return [...new Set(tests)].sort().join(", ");
}

/** The same text for the same set, in whatever order its requirements are written. */
export function nameOfSet({ namespaces, namespaceSelector, requirements }: PodSet): string {
  const selected = namespaceSelector ? `*${nameOfRequirements(namespaceSelector)}` : "";
  return `${namespaces.toSorted()}${selected}: ${nameOfRequirements(requirements)}`;
}

export function affinityOf({ spec }: Pod): PodAffinityTerm[] {
  return spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

export function antiAffinityOf({ spec }: Pod): PodAffinityTerm[] {
  return spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

/** The preferred terms of both kinds. Those of anti-affinity have weights below zero. */
export function preferredTermsOf({ spec }: Pod): { term: PodAffinityTerm; weight: number }[] {
  const drawn = spec.affinity?.podAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const repelled = spec.affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return [
    ...drawn.map(({ podAffinityTerm, weight }) => ({ term: podAffinityTerm, weight })),
    ...repelled.map(({ podAffinityTerm, weight }) => ({ term: podAffinityTerm, weight: -weight })),
  ];
}

export function podsOfTerm({ labelSelector, namespaces, namespaceSelector }: PodAffinityTerm, owner: Pod): PodSet {
  if (!labelSelector) return NO_PODS;
  const requirements = requirementsOf(labelSelector);
  if (!namespaceSelector) return { namespaces: namespaces?.length ? namespaces : [namespaceOf(owner)], requirements };
  return { namespaces: namespaces ?? [], namespaceSelector: requirementsOf(namespaceSelector), requirements };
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
