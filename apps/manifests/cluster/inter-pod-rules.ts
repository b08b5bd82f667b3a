// The nodes that other pods leave open to a pod, or make better for it: by host ports, affinity and topology spread.
//
// The engine's `spread` counts the tasks that name a group. Kubernetes counts whichever pods match a selector, whoever
// placed them and whatever rules they have, and measures skew over nodes that the pod may not tolerate. So the pods are
// counted here, and their domains go to the engine as part of the task's selector and preferences.

import { NODE_NAME, type Preference } from "../node-rules.js";
import type { Pod, PodAffinityTerm, SpreadConstraint } from "../objects.js";
import {
  ANY_ADDRESS,
  affinityOf,
  antiAffinityOf,
  type HostPort,
  isHard,
  podsOfConstraint,
  podsOfTerm,
  preferredTermsOf,
} from "../pod-rules.js";
import type { AssignedPod, AssignedPods } from "./assigned-pods.js";
import { DomainWeights } from "./domain-weights.js";
import { avoiding, needingLabel, present, type Restriction, within } from "./restriction.js";
import type { Topology } from "./topology.js";

/** What one pod in a domain weighs against a `ScheduleAnyway` constraint: as much as against the heaviest term. */
const SOFT_SPREAD_WEIGHT = 100;

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && (a.address === b.address || a.address === ANY_ADDRESS || b.address === ANY_ADDRESS);
}

export class InterPodRules {
  readonly #topology: Topology;
  readonly #assigned: AssignedPods;

  constructor(topology: Topology, assigned: AssignedPods) {
    this.#topology = topology;
    this.#assigned = assigned;
  }

  restrictionsOn(pod: Pod, ports: HostPort[]): Restriction[] {
    const forbidding = this.#assigned.groupsThatForbid(pod);
    const { affinity, topologySpreadConstraints } = pod.spec;
    if (!affinity && !topologySpreadConstraints && ports.length + forbidding.length === 0) return [];
    return [
      ...ports.flatMap((port) => this.#portInUse(port)),
      ...this.#joined(pod),
      ...antiAffinityOf(pod).flatMap((term) => this.#avoided(term, pod)),
      ...forbidding.flatMap(({ key, owners }) => this.#occupied("another pod's podAntiAffinity", key, owners)),
      ...(topologySpreadConstraints ?? []).filter(isHard).flatMap((constraint) => this.#skewed(constraint, pod)),
    ];
  }

  preferencesOf(pod: Pod): Preference[] {
    return [...this.#preferredAffinity(pod), ...this.#softSpread(pod)];
  }

  #domainsOf(pods: Iterable<AssignedPod>, key: string): string[] {
    return Array.from(pods, ({ node }) => this.#topology.domainOf(node, key)).filter((domain) => domain !== undefined);
  }

  #occupied(cause: string, key: string, occupants: Iterable<AssignedPod>): Restriction[] {
    return avoiding(cause, key, new Set(this.#domainsOf(occupants, key)));
  }

  #portInUse(wanted: HostPort): Restriction[] {
    const users = [...this.#assigned.usersOf(wanted.port)];
    const clashing = users.filter(({ ports }) => ports.some((port) => clash(port, wanted)));
    return this.#occupied(`hostPort ${wanted.port}`, NODE_NAME, clashing);
  }

  #avoided(term: PodAffinityTerm, pod: Pod): Restriction[] {
    return this.#occupied("podAntiAffinity", term.topologyKey, this.#assigned.membersOf(podsOfTerm(term, pod)));
  }

  /** Only a pod that matches all the terms counts. The first of a series that match their own may go anywhere. */
  #joined(pod: Pod): Restriction[] {
    const terms = affinityOf(pod);
    const sets = terms.map((term) => podsOfTerm(term, pod));
    if (!sets[0]) return [];
    const matchesAll = (other: Pod): boolean => sets.every((pods) => this.#assigned.includes(pods, other));
    const partners = this.#assigned.membersOf(sets[0]).filter((other) => matchesAll(other.pod));
    const found = terms.map(({ topologyKey: key }) => ({ key, domains: new Set(this.#domainsOf(partners, key)) }));
    const isFirst = found.every(({ domains }) => domains.size === 0) && matchesAll(pod);
    return found.map(({ key, domains }) =>
      isFirst ? needingLabel("podAffinity", key) : within("podAffinity", key, domains),
    );
  }

  /** How many of the constraint's pods each domain holds, and how many domains there are, the empty ones included. */
  #census(constraint: SpreadConstraint, pod: Pod): { counts: Map<string, number>; domains: number } {
    const { domainByNode, domains } = this.#topology.scopeOf(constraint, pod);
    const counts = new Map<string, number>();
    for (const member of this.#assigned.membersOf(podsOfConstraint(constraint, pod))) {
      const domain = domainByNode.get(member.node);
      if (domain !== undefined && !member.pod.metadata.deletionTimestamp)
        counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
    return { counts, domains };
  }

  #skewed(constraint: SpreadConstraint, pod: Pod): Restriction[] {
    const { topologyKey: key, maxSkew, minDomains } = constraint;
    const { counts, domains } = this.#census(constraint, pod);
    const hasEmptyDomain = counts.size < Math.max(domains, minDomains ?? 1, 1);
    const fewest = hasEmptyDomain ? 0 : [...counts.values()].reduce((a, b) => Math.min(a, b));
    const most = fewest + maxSkew - (this.#assigned.includes(podsOfConstraint(constraint, pod), pod) ? 1 : 0);
    const full = new Set([...counts].filter(([, count]) => count > most).map(([domain]) => domain));
    return [needingLabel("topologySpreadConstraints", key), ...avoiding("topologySpreadConstraints", key, full)];
  }

  /** A term counts once for each pod that it matches in a domain. So do the terms of other pods that match this one. */
  #preferredAffinity(pod: Pod): Preference[] {
    const groups = this.#assigned.groupsThatWeighOn(pod);
    if (!pod.spec.affinity && groups.length === 0) return [];
    const weights = new DomainWeights();
    const weigh = (key: string, pods: Iterable<AssignedPod>, weight: number): void => {
      for (const domain of this.#domainsOf(pods, key)) weights.add(key, domain, weight);
    };
    for (const { term, weight } of preferredTermsOf(pod)) {
      weigh(term.topologyKey, this.#assigned.membersOf(podsOfTerm(term, pod)), weight);
    }
    for (const { key, owners, weight } of groups) weigh(key, owners, weight);
    return weights.toPreferences();
  }

  /** The fewer pods in a node's domains, the better. A node that lacks one of the keys comes last. */
  #softSpread(pod: Pod): Preference[] {
    const constraints = pod.spec.topologySpreadConstraints?.filter((constraint) => !isHard(constraint));
    if (!constraints?.length) return [];
    const weights = new DomainWeights();
    for (const constraint of constraints) {
      const { counts, domains } = this.#census(constraint, pod);
      // As in kube-scheduler, a pod weighs more among many small domains than among a few large ones.
      const perPod = SOFT_SPREAD_WEIGHT * Math.log(domains + 2);
      for (const [domain, count] of counts) weights.add(constraint.topologyKey, domain, -perPod * count);
    }
    return weights.toPreferences(constraints.map(({ topologyKey }) => present(topologyKey)));
  }
}
