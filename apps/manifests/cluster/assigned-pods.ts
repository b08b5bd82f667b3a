// The pods that are on nodes, and the ways in which rules among pods look them up.

import { MultiMap } from "../multimap.js";
import { type KubeObject, labelOf, type Pod, type PodAffinityTerm } from "../objects.js";
import {
  affinityOf,
  antiAffinityOf,
  type HostPort,
  includes,
  type NamespaceLabels,
  nameOfSet,
  type PodSet,
  podsOfTerm,
  preferredTermsOf,
} from "../pod-rules.js";
import type { Table } from "../table.js";
import type { Known } from "../unsupported.js";

/** kube-scheduler's `hardPodAffinityWeight`: how much a pod's required affinity draws the pods that it names. */
const REQUIRED_AFFINITY_WEIGHT = 1;
const FORBIDDEN = -Infinity;

/** A pod that is bound to a node, or about to be. */
export interface AssignedPod {
  readonly pod: Pod;
  readonly node: string;
  readonly ports: HostPort[];
}

/** The assigned pods that have the same affinity or anti-affinity term. */
export interface TermGroup {
  pods: PodSet;
  key: string;
  weight: number;
  owners: Set<AssignedPod>;
}

function weightedTermsOf(pod: Pod): { term: PodAffinityTerm; weight: number }[] {
  if (!pod.spec.affinity) return [];
  return [
    ...antiAffinityOf(pod).map((term) => ({ term, weight: FORBIDDEN })),
    ...affinityOf(pod).map((term) => ({ term, weight: REQUIRED_AFFINITY_WEIGHT })),
    ...preferredTermsOf(pod),
  ];
}

export class AssignedPods {
  readonly #all = new Set<AssignedPod>();
  readonly #byPort = new MultiMap<string, AssignedPod>();
  /** By key and then value, for the keys that selectors have named. */
  readonly #byLabel = new Map<string, MultiMap<string, AssignedPod>>();
  readonly #requiredGroups = new Map<string, TermGroup>();
  readonly #preferredGroups = new Map<string, TermGroup>();
  readonly #namespaceLabels: NamespaceLabels;
  readonly #known: Known;

  constructor(namespaces: Table<KubeObject>, known: Known) {
    this.#namespaceLabels = (name) => namespaces.get(name)?.metadata.labels;
    this.#known = known;
  }

  add(assigned: AssignedPod): void {
    const { pod, ports } = assigned;
    this.#all.add(assigned);
    for (const { port } of ports) this.#byPort.add(port, assigned);
    for (const [key, value] of Object.entries(pod.metadata.labels ?? {})) this.#byLabel.get(key)?.add(value, assigned);
    this.#updateGroupsOf(pod, (owners) => owners.add(assigned));
  }

  delete(assigned: AssignedPod): void {
    const { pod, ports } = assigned;
    this.#all.delete(assigned);
    for (const { port } of ports) this.#byPort.delete(port, assigned);
    for (const [key, value] of Object.entries(pod.metadata.labels ?? {})) {
      const index = this.#byLabel.get(key);
      index?.delete(value, assigned);
      if (index?.size === 0) this.#byLabel.delete(key);
    }
    this.#updateGroupsOf(pod, (owners) => owners.delete(assigned));
  }

  includes(pods: PodSet, pod: Pod): boolean {
    return includes(pods, pod, this.#known.namespaces ? this.#namespaceLabels : undefined);
  }

  usersOf(port: string): Iterable<AssignedPod> {
    return this.#byPort.get(port);
  }

  membersOf(pods: PodSet): AssignedPod[] {
    if (pods.namespaces.length === 0 && !pods.namespaceSelector) return [];
    return this.#shortlistFor(pods).filter(({ pod }) => this.includes(pods, pod));
  }

  /** The required anti-affinity terms of assigned pods that name this one. */
  groupsThatForbid(pod: Pod): TermGroup[] {
    return this.#groupsNaming(pod, this.#requiredGroups);
  }

  /** The other terms that name it. They draw it, or repel it if their weight is below zero. */
  groupsThatWeighOn(pod: Pod): TermGroup[] {
    return this.#groupsNaming(pod, this.#preferredGroups);
  }

  #groupsNaming(pod: Pod, groups: Map<string, TermGroup>): TermGroup[] {
    const found: TermGroup[] = [];
    for (const group of groups.values()) {
      if (this.includes(group.pods, pod)) found.push(group);
    }
    return found;
  }

  #updateGroupsOf(owner: Pod, update: (owners: Set<AssignedPod>) => void): void {
    for (const { term, weight } of weightedTermsOf(owner)) {
      const groups = weight === FORBIDDEN ? this.#requiredGroups : this.#preferredGroups;
      const pods = podsOfTerm(term, owner);
      const name = `${weight} ${term.topologyKey} ${nameOfSet(pods)}`;
      const group = groups.get(name) ?? { pods, key: term.topologyKey, weight, owners: new Set() };
      update(group.owners);
      if (group.owners.size > 0) groups.set(name, group);
      else groups.delete(name);
    }
  }

  /** The pods that meet the set's rarest `In` requirement. */
  #shortlistFor({ requirements }: PodSet): AssignedPod[] {
    let shortest: ReadonlySet<AssignedPod>[] = [this.#all];
    let fewest = this.#all.size;
    for (const { key, operator, values } of requirements) {
      if (operator !== "In") continue;
      const sets = Array.from(new Set(values), (value) => this.#indexOf(key).get(value));
      const count = sets.reduce((sum, { size }) => sum + size, 0);
      if (count >= fewest) continue;
      shortest = sets;
      fewest = count;
    }
    return shortest.flatMap((set) => [...set]);
  }

  #indexOf(key: string): MultiMap<string, AssignedPod> {
    const known = this.#byLabel.get(key);
    if (known) return known;
    const index = new MultiMap<string, AssignedPod>();
    for (const assigned of this.#all) {
      const value = labelOf(assigned.pod.metadata.labels, key);
      if (value !== undefined) index.add(value, assigned);
    }
    // An empty index has no pod whose going would remove it.
    if (index.size > 0) this.#byLabel.set(key, index);
    return index;
  }
}
