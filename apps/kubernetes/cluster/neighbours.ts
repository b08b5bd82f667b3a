// Where the pods already on nodes keep a new pod from going.
//
// The engine's `spread` counts the tasks that name a group. Kubernetes counts whichever pods match a selector, whoever
// placed them and whatever rules they have, and measures skew over nodes that the pod may not tolerate. So the pods are
// counted here, and the domains that they close go to the engine as part of the task's selector.

import { NODE_NAME } from "../../manifests/node-rules.js";
import type { Pod, PodAffinityTerm, SpreadConstraint } from "../../manifests/objects.js";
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
} from "../../manifests/pod-rules.js";
import type { Topology } from "./topology.js";

/** As much as the heaviest affinity term. */
const SOFT_SPREAD_WEIGHT = 100;
/** Keeping a set up to date costs a little for every pod, so it goes once no pod has asked about it for this long. */
const CENSUS_LASTS_MS = 60_000;

/** A pod that is bound to a node, or about to be. */
export interface Neighbour {
  readonly pod: Pod;
  readonly node: string;
  readonly ports: HostPort[];
}

/** Values of a node label that a pod must avoid, or should if there is a `weight`. */
export interface Restriction {
  cause: string;
  key: string;
  closed: string[];
  /** Whether a node without the label is closed too. */
  needsKey?: boolean;
  weight?: number;
}

/** The neighbours that are in a set. */
interface Census {
  pods: PodSet;
  members: Set<Neighbour>;
  lastUsed: number;
}

/** The neighbours that have one anti-affinity term. */
interface Repellers {
  pods: PodSet;
  key: string;
  members: Set<Neighbour>;
}

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && (a.address === b.address || a.address === ANY_ADDRESS || b.address === ANY_ADDRESS);
}

export class Neighbours {
  readonly #topology: Topology;
  readonly #all: ReadonlyMap<string, Neighbour>;
  readonly #byPort = new Map<string, Set<Neighbour>>();
  readonly #repellers = new Map<string, Repellers>();
  readonly #censuses = new Map<string, Census>();

  /** `all` is the caller's, who calls `add` and `delete` as it changes. */
  constructor(topology: Topology, all: ReadonlyMap<string, Neighbour>) {
    this.#all = all;
    this.#topology = topology;
  }

  add(neighbour: Neighbour): void {
    const { pod, ports } = neighbour;
    for (const { port } of ports) this.#byPort.set(port, (this.#byPort.get(port) ?? new Set()).add(neighbour));
    for (const term of antiAffinityOf(pod)) this.#repellersOf(term, pod)[1].members.add(neighbour);
    for (const [name, { pods, members, lastUsed }] of this.#censuses) {
      if (performance.now() - lastUsed > CENSUS_LASTS_MS) this.#censuses.delete(name);
      else if (includes(pods, pod)) members.add(neighbour);
    }
  }

  delete(neighbour: Neighbour): void {
    const { pod, ports } = neighbour;
    for (const { members } of this.#censuses.values()) members.delete(neighbour);
    for (const { port } of ports) {
      const users = this.#byPort.get(port);
      if (users?.delete(neighbour) && users.size === 0) this.#byPort.delete(port);
    }
    for (const term of antiAffinityOf(pod)) {
      const [name, { members }] = this.#repellersOf(term, pod);
      members.delete(neighbour);
      if (members.size === 0) this.#repellers.delete(name);
    }
  }

  restrictionsOn(pod: Pod, ports: HostPort[]): Restriction[] {
    const { affinity, topologySpreadConstraints } = pod.spec;
    if (!affinity?.podAntiAffinity && !topologySpreadConstraints && ports.length + this.#repellers.size === 0)
      return [];
    const preferred = affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
    const repellers = [...this.#repellers.values()].filter(({ pods }) => includes(pods, pod));
    return [
      ...ports.map((port) => this.#portInUse(port)),
      ...antiAffinityOf(pod).map((term) => this.#avoided(term, pod)),
      ...preferred.map(({ podAffinityTerm, weight }) => ({ ...this.#avoided(podAffinityTerm, pod), weight })),
      ...repellers.map(({ key, members }) => this.#occupied("another pod's podAntiAffinity", key, members)),
      ...(topologySpreadConstraints ?? []).map((constraint) => this.#skewed(constraint, pod)),
    ].filter(({ closed, needsKey }) => needsKey || closed.length > 0);
  }

  #repellersOf(term: PodAffinityTerm, owner: Pod): [name: string, Repellers] {
    const pods = podsOfTerm(term, owner);
    const name = `${term.topologyKey} ${nameOfSet(pods)}`;
    const repellers = this.#repellers.get(name) ?? { pods, key: term.topologyKey, members: new Set() };
    this.#repellers.set(name, repellers);
    return [name, repellers];
  }

  #membersOf(pods: PodSet): Set<Neighbour> {
    const name = nameOfSet(pods);
    const known = this.#censuses.get(name)?.members;
    const members = known ?? new Set([...this.#all.values()].filter(({ pod }) => includes(pods, pod)));
    this.#censuses.set(name, { pods, members, lastUsed: performance.now() });
    return members;
  }

  #occupied(cause: string, key: string, occupants: Iterable<Neighbour>): Restriction {
    const domains = new Set(Array.from(occupants, ({ node }) => this.#topology.domainOf(node, key)));
    return { cause, key, closed: [...domains].filter((domain) => domain !== undefined) };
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
      closed: [...counts].filter(([, count]) => count > most).map(([domain]) => domain),
      needsKey: true,
      weight: isHard(constraint) ? undefined : SOFT_SPREAD_WEIGHT,
    };
  }
}
