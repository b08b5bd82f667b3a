// The pods that name this scheduler and have no node yet, in the order in which they are tried.

import { type PodRequest, type Refusal, requestOf } from "../manifests/index.js";
import { MultiMap } from "../manifests/multimap.js";
import type { Pod } from "../manifests/objects.js";
import { affinityOf, isHard } from "../manifests/pod-rules.js";
import { uncheckedOf } from "../manifests/unsupported.js";
import { groupKeyOf } from "./pod-group.js";

/** What is kept from one version of a pod to the next. Times are on the clock of `performance.now`. */
interface History {
  readonly arrival: number;
  readonly firstSeen: number;
  failedBinds: number;
  notBefore: number;
  /** A binding of it has been sent, or of another pod that was decided with it. */
  wasCommitted: boolean;
  /** Once it has found no room: the serial of the last pod to have got any, and when to look for room to keep. */
  refused: { readonly serial: number; searchAfter: number; keepsGivenUp: number } | undefined;
  /** What the server said, if the pod's last preemption failed. */
  preemptionFailure: string | undefined;
  /** The last event that said why the pod waits. `serial` counts how often the reason has changed. */
  warning: { reasonKey: string; serial: number; at: number } | undefined;
}

/** One version of a pod. A newer version replaces it, after which `isCurrent` is false for this one. */
export interface QueuedPod extends PodRequest {
  readonly uid: string;
  readonly history: History;
  /** The `namespace/name` of the PodGroup that it names. */
  readonly group: string | undefined;
  /** Why it waits, where that is not for the cluster to say. */
  refusal: Refusal | undefined;
}

/** Compared in turn, and the lowest goes first. */
export type Rank = number[];

/** The changes that may let some waiting pods fit. Any other change that matters wakes them all. */
export const Change = {
  Anything: "anything",
  PodAdded: "pod added",
  Storage: "storage",
  claim: (key: string): string => `claim ${key}`,
  group: (key: string): string => `group ${key}`,
} as const;

function changesAwaitedBy({ pod, volumes: { claims }, group }: QueuedPod): string[] {
  const changes: string[] = [Change.Anything, ...claims.map(({ key }) => Change.claim(key))];
  if (claims.length > 0) changes.push(Change.Storage);
  if (group !== undefined) changes.push(Change.group(group));
  if (pod.spec.topologySpreadConstraints?.some(isHard) || affinityOf(pod).length > 0) changes.push(Change.PodAdded);
  return changes;
}

/** All that bears on where the pod could fit. A nominee is alone in not having to leave room for itself. */
export function shapeOf({ uid, pod, task, ports, volumes, within, startsWithGang }: QueuedPod): string {
  const { metadata, spec, status } = pod;
  const rules = [
    spec.priority,
    spec.affinity,
    spec.topologySpreadConstraints,
    task,
    ports,
    volumes,
    within,
    startsWithGang,
  ];
  const unchecked = uncheckedOf({ metadata, spec });
  return JSON.stringify([metadata.namespace, metadata.labels, rules, unchecked, status?.nominatedNodeName && uid]);
}

export function compareRanks(a: Rank, b: Rank): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : (a[index] as number) - (b[index] as number);
}

export class SchedulingQueue {
  #arrivals = 0;
  readonly #pods = new Map<string, QueuedPod>();
  /** The pods to try next. */
  readonly #active = new Set<QueuedPod>();
  /** Those of them that have been ranked, the next one last. It may also have some that are no longer active. */
  #ranked: { queued: QueuedPod; rank: Rank }[] = [];
  readonly #unranked = new Set<QueuedPod>();
  /** Pods that fit nowhere when last tried, by each change that they wait for. */
  readonly #unschedulable = new MultiMap<string, QueuedPod>();
  /** The changes whose pods `activateWoken` will make active. */
  readonly #woken = new Set<string>();
  readonly #rankOf: (queued: QueuedPod) => Rank;

  constructor(rankOf: (queued: QueuedPod) => Rank) {
    this.#rankOf = rankOf;
  }

  get size(): number {
    return this.#pods.size;
  }

  get unschedulable(): number {
    return this.#unschedulable.get(Change.Anything).size;
  }

  get hasActive(): boolean {
    return this.#active.size + this.#woken.size > 0;
  }

  get(uid: string): QueuedPod | undefined {
    return this.#pods.get(uid);
  }

  otherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#pods.keys()].filter((uid) => !uids.has(uid));
  }

  isCurrent(queued: QueuedPod): boolean {
    return this.#pods.get(queued.uid) === queued;
  }

  isUnschedulable(queued: QueuedPod): boolean {
    return this.#unschedulable.get(Change.Anything).has(queued);
  }

  /** Replaces any earlier version of the pod. The new one is not tried until `enqueue` is called for it. */
  put(pod: Pod): QueuedPod {
    const uid = pod.metadata.uid as string;
    const history = this.#pods.get(uid)?.history ?? this.#newHistory();
    const queued = { uid, history, group: groupKeyOf(pod), refusal: undefined, ...requestOf(pod) };
    this.delete(uid);
    this.#pods.set(uid, queued);
    return queued;
  }

  delete(uid: string): void {
    const queued = this.#pods.get(uid);
    if (queued) this.take(queued);
    this.#pods.delete(uid);
  }

  enqueue(queued: QueuedPod): void {
    if (!this.isCurrent(queued) || this.#active.has(queued)) return;
    this.take(queued);
    this.#active.add(queued);
    this.#unranked.add(queued);
  }

  /** The pod is then neither active nor unschedulable, as after `next`. */
  take(queued: QueuedPod): void {
    this.#active.delete(queued);
    this.#unranked.delete(queued);
    if (!this.isUnschedulable(queued)) return;
    for (const change of changesAwaitedBy(queued)) this.#unschedulable.delete(change, queued);
  }

  next(): QueuedPod | undefined {
    if (this.#unranked.size > 0) this.#rank();
    for (let entry = this.#ranked.pop(); entry; entry = this.#ranked.pop()) {
      if (this.#active.delete(entry.queued)) return entry.queued;
    }
    return undefined;
  }

  addUnschedulable(queued: QueuedPod): void {
    for (const change of changesAwaitedBy(queued)) this.#unschedulable.add(change, queued);
  }

  wake(change: string): void {
    if (this.#unschedulable.get(change).size > 0) this.#woken.add(change);
  }

  activateWoken(): void {
    for (const change of this.#woken) {
      for (const queued of this.#unschedulable.get(change)) this.enqueue(queued);
    }
    this.#woken.clear();
  }

  #newHistory(): History {
    return {
      arrival: this.#arrivals++,
      firstSeen: performance.now(),
      failedBinds: 0,
      notBefore: 0,
      wasCommitted: false,
      refused: undefined,
      preemptionFailure: undefined,
      warning: undefined,
    };
  }

  #rank(): void {
    this.#ranked = this.#ranked.filter(({ queued }) => this.#active.has(queued) && !this.#unranked.has(queued));
    for (const queued of this.#unranked) this.#ranked.push({ queued, rank: this.#rankOf(queued) });
    this.#unranked.clear();
    this.#ranked.sort((a, b) => compareRanks(b.rank, a.rank));
  }
}
