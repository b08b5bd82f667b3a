// The pods that name this scheduler and have no node yet, in the order in which they are tried.

import { type PodRequest, requestOf } from "../manifests/index.js";
import type { Pod } from "../manifests/objects.js";

/** What is kept from one version of a pod to the next. */
interface History {
  readonly arrival: number;
  failedBinds: number;
  /** On the clock of `performance.now`. */
  notBefore: number;
  /** The `reasonKey` of the last event that said why the pod waits. */
  lastReasonKey: string | undefined;
}

/** One version of a pod. A newer version replaces it, after which `isCurrent` is false for this one. */
export interface QueuedPod extends PodRequest {
  readonly uid: string;
  readonly history: History;
}

export function priorityOf({ pod }: QueuedPod): number {
  return pod.spec.priority ?? 0;
}

/** Higher priority, then the older, then the first seen. The next pod sorts last. */
function byQueueOrder(a: QueuedPod, b: QueuedPod): number {
  const aCreated = a.pod.metadata.creationTimestamp ?? "";
  const bCreated = b.pod.metadata.creationTimestamp ?? "";
  const byAge = aCreated === bCreated ? b.history.arrival - a.history.arrival : aCreated < bCreated ? 1 : -1;
  return priorityOf(a) - priorityOf(b) || byAge;
}

export class SchedulingQueue {
  #arrivals = 0;
  /** The pods to try next. */
  #active: QueuedPod[] = [];
  #isSorted = true;
  readonly #pods = new Map<string, QueuedPod>();
  /** Pods that fit nowhere when last tried. Those with a spread constraint may fit once another pod is bound. */
  readonly #unschedulable = new Set<QueuedPod>();
  readonly #unschedulableWithSpread = new Set<QueuedPod>();
  /** Which of those two sets `activateWoken` will move to the active pods. */
  readonly #woken = new Set<Set<QueuedPod>>();

  get size(): number {
    return this.#pods.size;
  }

  get unschedulable(): number {
    return this.#unschedulable.size + this.#unschedulableWithSpread.size;
  }

  get hasActive(): boolean {
    return this.#active.length > 0 || [...this.#woken].some(({ size }) => size > 0);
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
    return this.#unschedulable.has(queued) || this.#unschedulableWithSpread.has(queued);
  }

  /** Replaces any earlier version of the pod. The new one is not tried until `enqueue` is called for it. */
  put(pod: Pod): QueuedPod {
    const uid = pod.metadata.uid as string;
    const fresh = { arrival: this.#arrivals++, failedBinds: 0, notBefore: 0, lastReasonKey: undefined };
    const queued = { uid, history: this.#pods.get(uid)?.history ?? fresh, ...requestOf(pod) };
    this.delete(uid);
    this.#pods.set(uid, queued);
    return queued;
  }

  delete(uid: string): void {
    const queued = this.#pods.get(uid);
    if (!queued) return;
    this.#pods.delete(uid);
    this.#unschedulable.delete(queued);
    this.#unschedulableWithSpread.delete(queued);
  }

  enqueue(queued: QueuedPod): void {
    this.#active.push(queued);
    this.#isSorted = false;
  }

  next(): QueuedPod | undefined {
    if (!this.#isSorted) this.#active = this.#active.filter((queued) => this.isCurrent(queued)).sort(byQueueOrder);
    this.#isSorted = true;
    let queued = this.#active.pop();
    while (queued && !this.isCurrent(queued)) queued = this.#active.pop();
    return queued;
  }

  addUnschedulable(queued: QueuedPod): void {
    (queued.pod.spec.topologySpreadConstraints ? this.#unschedulableWithSpread : this.#unschedulable).add(queued);
  }

  wakeAll(): void {
    this.#woken.add(this.#unschedulable).add(this.#unschedulableWithSpread);
  }

  wakePodsWithSpread(): void {
    this.#woken.add(this.#unschedulableWithSpread);
  }

  activateWoken(): void {
    for (const pods of this.#woken) {
      for (const queued of pods) this.enqueue(queued);
      pods.clear();
    }
    this.#woken.clear();
  }
}
