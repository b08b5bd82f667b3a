// The nodes that a pod must avoid because of other pods: by host ports, anti-affinity and topology spread.
//
// The engine's `spread` counts the tasks that name a group. Kubernetes counts whichever pods match a selector, whoever
// placed them and whatever rules they have, and measures skew over nodes that the pod may not tolerate. So the pods are
// counted here, and the domains that they exclude go to the engine as part of the task's selector.

import { NODE_NAME } from "../node-rules.js";
import type { Pod, PodAffinityTerm, SpreadConstraint } from "../objects.js";
import {
  ANY_ADDRESS,
  antiAffinityOf,
  type HostPort,
  includes,
  isHard,
  nameOfSet,
  type PodSet,
  podsOfConstraint,
  podsOfTerm,
} from "../pod-rules.js";
import type { Topology } from "./topology.js";

/** As much as the heaviest affinity term. */
const SOFT_SPREAD_WEIGHT = 100;
/** Keeping a cached match up to date costs a little for every pod, so one that goes unused for this long is dropped. */
const CACHED_MATCH_LIFETIME_MS = 60_000;

/** A pod that is bound to a node, or about to be. */
export interface AssignedPod {
  readonly pod: Pod;
  readonly node: string;
  readonly ports: HostPort[];
}

/** Values of a node label that a pod must avoid, or should if there is a `weight`. */
export interface Restriction {
  cause: string;
  key: string;
  excluded: string[];
  /** Whether a node without the label is excluded too. */
  needsKey?: boolean;
  weight?: number;
}

/** The assigned pods that a `PodSet` matches, cached. */
interface CachedMatch {
  pods: PodSet;
  members: Set<AssignedPod>;
  lastUsed: number;
}

/** The assigned pods that have the same anti-affinity term. */
interface AntiAffinityGroup {
  pods: PodSet;
  key: string;
  members: Set<AssignedPod>;
}

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && (a.address === b.address || a.address === ANY_ADDRESS || b.address === ANY_ADDRESS);
}

export class InterPodRules {
  readonly #topology: Topology;
  readonly #all: ReadonlyMap<string, AssignedPod>;
  readonly #byPort = new Map<string, Set<AssignedPod>>();
  readonly #antiAffinityGroups = new Map<string, AntiAffinityGroup>();
  readonly #cachedMatches = new Map<string, CachedMatch>();

  /** The caller owns `all`, and reports each change to it with `add` or `delete`. */
  constructor(topology: Topology, all: ReadonlyMap<string, AssignedPod>) {
    this.#all = all;
    this.#topology = topology;
  }

  add(assigned: AssignedPod): void {
    const { pod, ports } = assigned;
    for (const { port } of ports) this.#byPort.set(port, (this.#byPort.get(port) ?? new Set()).add(assigned));
    for (const term of antiAffinityOf(pod)) this.#groupOf(term, pod)[1].members.add(assigned);
    for (const [name, { pods, members, lastUsed }] of this.#cachedMatches) {
      if (performance.now() - lastUsed > CACHED_MATCH_LIFETIME_MS) this.#cachedMatches.delete(name);
      else if (includes(pods, pod)) members.add(assigned);
    }
  }

  delete(assigned: AssignedPod): void {
    const { pod, ports } = assigned;
    for (const { members } of this.#cachedMatches.values()) members.delete(assigned);
    for (const { port } of ports) {
      const users = this.#byPort.get(port);
      if (users?.delete(assigned) && users.size === 0) this.#byPort.delete(port);
    }
    for (const term of antiAffinityOf(pod)) {
      const [name, { members }] = this.#groupOf(term, pod);
      members.delete(assigned);
      if (members.size === 0) this.#antiAffinityGroups.delete(name);
    }
  }

  restrictionsOn(pod: Pod, ports: HostPort[]): Restriction[] {
    const { affinity, topologySpreadConstraints } = pod.spec;
    if (!affinity?.podAntiAffinity && !topologySpreadConstraints && ports.length + this.#antiAffinityGroups.size === 0)
      return [];
    const preferred = affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
    const groups = [...this.#antiAffinityGroups.values()].filter(({ pods }) => includes(pods, pod));
    return [
      ...ports.map((port) => this.#portInUse(port)),
      ...antiAffinityOf(pod).map((term) => this.#avoided(term, pod)),
      ...preferred.map(({ podAffinityTerm, weight }) => ({ ...this.#avoided(podAffinityTerm, pod), weight })),
      ...groups.map(({ key, members }) => this.#occupied("another pod's podAntiAffinity", key, members)),
      ...(topologySpreadConstraints ?? []).map((constraint) => this.#skewed(constraint, pod)),
    ].filter(({ excluded, needsKey }) => needsKey || excluded.length > 0);
  }

  #groupOf(term: PodAffinityTerm, owner: Pod): [name: string, AntiAffinityGroup] {
    const pods = podsOfTerm(term, owner);
    const name = `${term.topologyKey} ${nameOfSet(pods)}`;
    const group = this.#antiAffinityGroups.get(name) ?? { pods, key: term.topologyKey, members: new Set() };
    this.#antiAffinityGroups.set(name, group);
    return [name, group];
  }

  #membersOf(pods: PodSet): Set<AssignedPod> {
    const name = nameOfSet(pods);
    const known = this.#cachedMatches.get(name)?.members;
    const members = known ?? new Set([...this.#all.values()].filter(({ pod }) => includes(pods, pod)));
    this.#cachedMatches.set(name, { pods, members, lastUsed: performance.now() });
    return members;
  }

  #occupied(cause: string, key: string, occupants: Iterable<AssignedPod>): Restriction {
    const domains = new Set(Array.from(occupants, ({ node }) => this.#topology.domainOf(node, key)));
    return { cause, key, excluded: [...domains].filter((domain) => domain !== undefined) };
  }

  #portInUse(wanted: HostPort): Restriction {
    const users = [...(this.#byPort.get(wanted.port) ?? [])];
    const clashing = users.filter(({ ports }) => ports.some((port) => clash(port, wanted)));
    return this.#occupied(`hostPort ${wanted.port}`, NODE_NAME, clashing);
  }

  #avoided(term: PodAffinityTerm, pod: Pod): Restriction {
    return this.#occupied("podAntiAffinity", term.topologyKey, this.#membersOf(podsOfTerm(term, pod)));
  }

  #skewed(constraint: SpreadConstraint, pod: Pod): Restriction {
    const pods = podsOfConstraint(constraint, pod);
    const { domainByNode, domains } = this.#topology.scopeOf(constraint, pod);
    const counts = new Map<string, number>();
    for (const member of this.#membersOf(pods)) {
      const domain = domainByNode.get(member.node);
      if (domain !== undefined && !member.pod.metadata.deletionTimestamp)
        counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
    const hasEmptyDomain = counts.size < Math.max(domains, constraint.minDomains ?? 1);
    const fewest = hasEmptyDomain ? 0 : [...counts.values()].reduce((a, b) => Math.min(a, b));
    const most = fewest + constraint.maxSkew - (includes(pods, pod) ? 1 : 0);
    return {
      cause: "topologySpreadConstraints",
      key: constraint.topologyKey,
      excluded: [...counts].filter(([, count]) => count > most).map(([domain]) => domain),
      needsKey: true,
      weight: isHard(constraint) ? undefined : SOFT_SPREAD_WEIGHT,
    };
  }
}
