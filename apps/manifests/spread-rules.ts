// A pod's rules about other pods as the engine's spread rules, which count only the tasks that have the same rule.

import type { Spread } from "taskfit";
import type { Pod } from "./objects.js";
import {
  ANTI_AFFINITY,
  antiAffinityOf,
  hostPortsOf,
  includes,
  isHard,
  nameOfSet,
  podsOfConstraint,
  podsOfTerm,
} from "./pod-rules.js";

/** A rule, or the path of a field that no rule can express. */
type RuleOrField = Spread | string;

export function portRules(pod: Pod): Spread[] {
  const ports = new Set(hostPortsOf(pod).map(({ port }) => port));
  return Array.from(ports, (port) => ({ group: `host port ${port}`, maxPerDomain: 1 }));
}

/** A task always counts in the groups that it names, so a term becomes a rule only if it selects the pod itself. */
export function antiAffinityRules(pod: Pod): RuleOrField[] {
  return antiAffinityOf(pod).map((term, index) => {
    const pods = podsOfTerm(term, pod);
    if (!includes(pods, pod)) return `${ANTI_AFFINITY}[${index}].labelSelector`;
    return { group: nameOfSet(pods), by: term.topologyKey, maxPerDomain: 1 };
  });
}

export function topologyRules(pod: Pod): RuleOrField[] {
  return (pod.spec.topologySpreadConstraints ?? []).flatMap((constraint, index): RuleOrField[] => {
    if (!isHard(constraint)) return [];
    const field = `spec.topologySpreadConstraints[${index}]`;
    const pods = podsOfConstraint(constraint, pod);
    if (!includes(pods, pod)) return [`${field}.labelSelector`];
    if ((constraint.minDomains ?? 1) > 1) return [`${field}.minDomains`];
    if (constraint.nodeAffinityPolicy === "Ignore") return [`${field}.nodeAffinityPolicy`];
    return [{ group: nameOfSet(pods), by: constraint.topologyKey, maxSkew: constraint.maxSkew }];
  });
}
