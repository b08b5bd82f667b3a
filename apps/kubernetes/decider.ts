// What becomes of the next pod in the queue: a node, with its gang if it has one, or a wait, with a preemption or
// kept room where those can help.

import { isRefusal, type Refusal, refusal } from "../manifests/cluster/refusal.js";
import type { GangDomain } from "../manifests/cluster/request.js";
import type { Cluster } from "../manifests/index.js";
import { priorityOf } from "../manifests/objects.js";
import type { Decision } from "./binder.js";
import type { FeatureState } from "./feature.js";
import type { Gangs } from "./gangs.js";
import type { Metrics } from "./metrics.js";
import type { PreemptionOutcome } from "./preemptor.js";
import type { RoomKeeper } from "./room-keeper.js";
import type { QueuedPod, Rank, SchedulingQueue } from "./scheduling-queue.js";

/** Longer than the wait between two looks for the kind PodGroup, with time for the answer. */
const DEFINITION_GRACE_MS = 4000;

export interface DeciderHost {
  gangsState(): FeatureState;
  /** It needs a kind that cannot be read at present. So it keeps any nomination or kept room, and evicts nobody. */
  isHeldUp(queued: QueuedPod): boolean;
  /** These hold room, and are to be bound together. `key` is the gang's, or the pod's own. */
  accept(key: string, decisions: Decision[]): void;
  refuse(queued: QueuedPod, reason?: Refusal): void;
  preemptFor(queued: QueuedPod): PreemptionOutcome;
  /** Clears any nomination of the pod's. */
  renounce(queued: QueuedPod): PreemptionOutcome;
  postpone(queued: QueuedPod, until: number): void;
}

/**
 * A gang that was cut short goes before all else, since it holds room for nothing until it is whole. Then come the
 * higher priority, a pod whose volumes are being bound already, the older pod or gang, and the first seen.
 */
export function rankOf(queued: QueuedPod, cluster: Cluster, gangs: Gangs): Rank {
  const { pod, group, volumes, history } = queued;
  const { creationTimestamp } = (gangs.groups.get(group) ?? pod).metadata;
  return [
    Number(!gangs.isCutShort(group, history.wasCommitted)),
    -priorityOf(pod),
    Number(!cluster.storage.isBinding(volumes)),
    Date.parse(creationTimestamp ?? "") || 0,
    history.arrival,
  ];
}

function setGangRules(member: QueuedPod, within: GangDomain | undefined, startsWithGang: boolean): void {
  member.within = within;
  member.startsWithGang = startsWithGang;
}

export class Decider {
  readonly #cluster: Cluster;
  readonly #queue: SchedulingQueue;
  readonly #gangs: Gangs;
  readonly #keeper: RoomKeeper;
  readonly #host: DeciderHost;
  readonly #metrics: Metrics;

  constructor(
    cluster: Cluster,
    queue: SchedulingQueue,
    gangs: Gangs,
    keeper: RoomKeeper,
    host: DeciderHost,
    metrics: Metrics,
  ) {
    this.#cluster = cluster;
    this.#queue = queue;
    this.#gangs = gangs;
    this.#keeper = keeper;
    this.#host = host;
    this.#metrics = metrics;
  }

  decide(queued: QueuedPod): void {
    const { group, history } = queued;
    const state = this.#host.gangsState();
    // A PodGroup's definition may have been installed together with the pod, and not have been noticed yet.
    const graceEnds = history.firstSeen + DEFINITION_GRACE_MS;
    if (group === undefined || state === "forbidden") this.#decideAlone(queued);
    else if (state === "absent" && performance.now() < graceEnds) this.#host.postpone(queued, graceEnds);
    else if (state === "absent" || this.#gangs.hasQuorum(group)) this.#decideAlone(queued);
    else if (state === "current") this.#decideGang(group);
    else this.#host.refuse(queued, refusal("taskfit cannot read PodGroups at present"));
  }

  #decideAlone(queued: QueuedPod): void {
    const started = performance.now();
    if (queued.group !== undefined) setGangRules(queued, this.#gangs.domainOf(queued.group), false);
    const node = this.#cluster.reserve(queued);
    this.#metrics.noteDecision((performance.now() - started) / 1000);
    if (node !== undefined) this.#accept(queued.uid, [{ queued, node }]);
    else if (this.#host.isHeldUp(queued)) this.#host.refuse(queued);
    else this.#makeRoomFor(queued);
  }

  #makeRoomFor(queued: QueuedPod): void {
    this.#wait(queued, this.#preemptFor(queued));
    this.#keeper.consider(queued.uid, [queued], 1);
  }

  #accept(key: string, decisions: Decision[]): void {
    for (const { queued } of decisions) this.#keeper.forget(queued.uid);
    this.#keeper.drop(key);
    this.#host.accept(key, decisions);
  }

  #preemptFor(queued: QueuedPod): PreemptionOutcome {
    if (queued.group !== undefined) queued.within = this.#gangs.domainToEvictIn(queued.group);
    return this.#host.preemptFor(queued);
  }

  /** Room that is freed at once lets the gang start there, so the other members evict nobody until it has. */
  #preemptForEach(members: QueuedPod[]): void {
    let outcome: PreemptionOutcome | undefined;
    for (const member of members) {
      if (outcome !== "freed") outcome = this.#preemptFor(member);
      this.#wait(member, outcome);
    }
  }

  /** A pod is told that it waits only once its nomination has been written, so that the two never disagree. */
  #wait(queued: QueuedPod, outcome: PreemptionOutcome, reason?: Refusal): void {
    if (outcome === "freed") this.#queue.enqueue(queued);
    else if (outcome === "pending") this.#queue.addUnschedulable(queued);
    else this.#host.refuse(queued, reason);
  }

  #decideGang(key: string): void {
    const members = this.#gangs.waitingIn(key).map((uid) => this.#queue.get(uid) as QueuedPod);
    members.sort((a, b) => priorityOf(b.pod) - priorityOf(a.pod) || a.history.arrival - b.history.arrival);
    for (const member of members) this.#queue.take(member);
    // Once some are bound, the rest keep their room through a backoff. Until then, the gang leaves it to others.
    const notBefore = members.reduce((latest, { history }) => Math.max(latest, history.notBefore), 0);
    if (notBefore <= performance.now() || this.#gangs.isPartlyBound(key)) this.#reserveGang(key, members);
    else for (const member of members) this.#host.postpone(member, notBefore);
  }

  #reserveGang(key: string, members: QueuedPod[]): void {
    const started = performance.now();
    const within = this.#gangs.domainOf(key);
    for (const member of members) setGangRules(member, within, true);
    const needed = this.#gangs.neededOf(key, members);
    const result = typeof needed === "number" ? this.#gangs.reserve(key, members, needed) : needed;
    const secondsEach = (performance.now() - started) / 1000 / members.length;
    for (const _ of members) this.#metrics.noteDecision(secondsEach);
    if (!isRefusal(result)) this.#acceptGang(key, members, result);
    else if (typeof needed !== "number") this.#refuseGang(key, members, result);
    else if (members.some((member) => this.#host.isHeldUp(member))) this.#refuseEach(members, result);
    else this.#makeRoomForGang(key, members, needed, result);
  }

  #acceptGang(key: string, members: QueuedPod[], nodes: Map<QueuedPod, string>): void {
    const decisions = Array.from(nodes, ([queued, node]) => ({ queued, node }));
    this.#refuseEach(members.filter((member) => !nodes.has(member)));
    this.#accept(key, decisions);
  }

  #refuseEach(members: QueuedPod[], reason?: Refusal): void {
    for (const member of members) this.#host.refuse(member, reason);
  }

  /** A gang that may not preempt must not leave a node idle for a member that did. */
  #renounceEach(members: QueuedPod[], reason: Refusal): void {
    for (const member of members) this.#wait(member, this.#host.renounce(member), reason);
  }

  /** More room would not let it start. */
  #refuseGang(key: string, members: QueuedPod[], reason: Refusal): void {
    this.#renounceEach(members, reason);
    this.#keeper.drop(key);
  }

  #makeRoomForGang(key: string, members: QueuedPod[], needed: number, reason: Refusal): void {
    // Evictions are for one pod, so they serve a gang only if one more member is all that it needs.
    if (needed === 1) this.#preemptForEach(members);
    else this.#renounceEach(members, reason);
    this.#keeper.consider(key, members, needed);
  }
}
