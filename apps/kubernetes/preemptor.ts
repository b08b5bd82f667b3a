// Carries out preemptions: nominates the pod, and then deletes its victims.
//
// The nomination comes first, so that whatever becomes of this process, the room that is freed is kept for the pod, and
// the next scheduler finishes on the same node.

import { type Preemption, planPreemption } from "../manifests/cluster/preemption.js";
import type { HeldPod } from "../manifests/cluster/request.js";
import type { Cluster, Refusal } from "../manifests/index.js";
import { type DisruptionBudget, fullNameOf, type Pod, priorityOf } from "../manifests/objects.js";
import { Table } from "../manifests/table.js";
import { backoffMs, sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, isOutdated, Status } from "./api/client.js";
import { deletePod, markPreempted, nominate } from "./api/writes.js";
import { log, messageOf } from "./log.js";
import type { Metrics } from "./metrics.js";
import type { Reporter } from "./reporter.js";
import { type QueuedPod, shapeOf } from "./scheduling-queue.js";

/** A preemption's writes go one after another, so this also bounds the requests in flight. */
const MAX_UNDER_WAY = 16;
const CHECK_EVERY_MS = 25;
const WATCH_LAG_MS = 30_000;

/** After "freed" the pod may fit at once, and after "pending" it will be retried when the writes are done. */
export type PreemptionOutcome = "freed" | "pending" | "none";

export interface PreemptorHost {
  isReady(): boolean;
  /** The newest version of a pod that waits. */
  pending(uid: string): QueuedPod | undefined;
  /** Takes back the room of a pod that is not bound yet, if that can still be done. */
  withdraw(victim: HeldPod): boolean;
  /** A nomination has changed. */
  reconsider(): void;
  /** Tries the pod again, if it is still unschedulable. */
  retry(uid: string): void;
}

/** A write to a pod that has gone, or whose name another has taken, has nothing left to do. */
function ignoreIfGone(error: unknown): void {
  // An admission policy denies with the same status.
  const isAnotherPod = hasStatus(error, Status.Invalid) && messageOf(error).includes("metadata.uid: Invalid value");
  if (!isOutdated(error) && !isAnotherPod) throw error;
}

/** Adds why the pod's last preemption failed, if it did. */
export function withPreemptionFailure(reason: Refusal, { history: { preemptionFailure } }: QueuedPod): Refusal {
  if (preemptionFailure === undefined) return reason;
  const message = `${reason.message}. Its last preemption failed: ${preemptionFailure}`;
  return { ...reason, message, reasonKey: `${reason.reasonKey}, preemption failed` };
}

export class Preemptor {
  readonly budgets = new Table<DisruptionBudget>("namespace");
  /** By uid: the nomination that is being written, and that the pod's own status may not show yet. */
  readonly #underWay = new Map<string, string | undefined>();
  /** Victims whose deletion the watch has yet to show. */
  readonly #doomed = new Set<string>();
  /** Uids of pods that came while too many preemptions were under way. */
  readonly #deferred = new Set<string>();
  /** The shapes of pods that no eviction helps, until the batch ends and the cluster may change. */
  readonly #hopeless = new Set<string>();
  #failures = 0;
  readonly #client: ApiClient;
  readonly #cluster: Cluster;
  readonly #name: string;
  readonly #host: PreemptorHost;
  readonly #reporter: Reporter;
  readonly #metrics: Metrics;

  constructor(
    client: ApiClient,
    cluster: Cluster,
    name: string,
    host: PreemptorHost,
    reporter: Reporter,
    metrics: Metrics,
  ) {
    this.#client = client;
    this.#cluster = cluster;
    this.#name = name;
    this.#host = host;
    this.#reporter = reporter;
    this.#metrics = metrics;
  }

  nominationOf({ metadata, status }: Pod): string | undefined {
    const uid = metadata.uid as string;
    return this.#underWay.has(uid) ? this.#underWay.get(uid) : status?.nominatedNodeName;
  }

  /** For a pod that fits nowhere. */
  consider(queued: QueuedPod): PreemptionOutcome {
    const { uid, pod } = queued;
    if (pod.spec.preemptionPolicy === "Never") return "none";
    if (this.#mustWait(uid)) return this.#outcomeWhileWriting(queued);
    const plan = this.#plan(queued);
    if (plan === "waiting" || this.#isCarriedOut(uid, plan)) return "none";
    const unbound = plan?.victims.filter(({ isBound }) => !isBound) ?? [];
    if (unbound.some((victim) => this.#host.withdraw(victim))) return "freed";
    if (unbound.length === 0) {
      void this.#carryOut(queued, plan);
      return this.#outcomeWhileWriting(queued);
    }
    // A binding that is on its way cannot be stopped, so the pod is deleted once it has arrived.
    setTimeout(() => this.#host.retry(uid), backoffMs(1)).unref();
    return "none";
  }

  /** For a pod that could not start even with room. Any nomination of its own is cleared. */
  renounce(queued: QueuedPod): PreemptionOutcome {
    const { uid, pod } = queued;
    if (!this.nominationOf(pod)) return "none";
    if (!this.#mustWait(uid)) void this.#carryOut(queued, undefined);
    return this.#outcomeWhileWriting(queued);
  }

  /** If so, the pod is tried again when the writes before it are done. */
  #mustWait(uid: string): boolean {
    if (this.#underWay.has(uid)) return true;
    if (this.#underWay.size < MAX_UNDER_WAY) return false;
    this.#deferred.add(uid);
    return true;
  }

  /** While writes fail, the pod is told why it waits all the same. */
  #outcomeWhileWriting({ history }: QueuedPod): PreemptionOutcome {
    return this.#failures === 0 && history.preemptionFailure === undefined ? "pending" : "none";
  }

  /** A search that finds nothing has tried every node, so a pod's replicas are spared it. */
  #plan(queued: QueuedPod): ReturnType<typeof planPreemption> {
    if (this.#cluster.lowestPriority >= priorityOf(queued.pod)) return undefined;
    const shape = shapeOf(queued);
    if (this.#hopeless.has(shape)) return undefined;
    const plan = planPreemption(this.#cluster, queued, this.budgets.values());
    if (plan) return plan;
    if (this.#hopeless.size === 0) queueMicrotask(() => this.#hopeless.clear());
    this.#hopeless.add(shape);
    return undefined;
  }

  /** Without a plan, it clears a nomination that has come to nothing. */
  async #carryOut({ uid, pod, history }: QueuedPod, plan: Preemption | undefined): Promise<void> {
    const { closed } = this.#client;
    const victims = plan?.victims.filter(({ id }) => !this.#doomed.has(id)) ?? [];
    this.#underWay.set(uid, plan?.node);
    this.#cluster.nominations.set(pod, plan?.node);
    for (const { id } of victims) this.#doomed.add(id);
    try {
      await nominate(this.#client, pod, plan?.node);
      if (plan) await this.#evictAll(pod, plan.node, victims);
      await this.#untilSeen(uid, plan);
      this.#failures = 0;
      history.preemptionFailure = undefined;
    } catch (error) {
      history.preemptionFailure = messageOf(error);
      if (this.#host.pending(uid) && !closed.aborted) log(`Cannot preempt for ${fullNameOf(pod)}: ${messageOf(error)}`);
      await sleep(Math.max(backoffMs(++this.#failures), this.#client.throttledMs), closed);
    }
    for (const { id } of victims) this.#doomed.delete(id);
    this.#finish(uid, pod.status?.nominatedNodeName);
  }

  #finish(uid: string, earlierNode: string | undefined): void {
    const node = this.#underWay.get(uid);
    const pod = this.#host.pending(uid)?.pod;
    this.#underWay.delete(uid);
    const hasFailed = pod && this.#cluster.nominations.set(pod, pod.status?.nominatedNodeName);
    if (hasFailed || (earlierNode && earlierNode !== node)) this.#host.reconsider();
    for (const waiting of [uid, ...this.#deferred]) this.#host.retry(waiting);
    this.#deferred.clear();
  }

  #stillNeedsRoom(uid: string): boolean {
    return this.#host.isReady() && this.#host.pending(uid) !== undefined && !this.#cluster.held(uid);
  }

  #isLeaving({ id }: HeldPod): boolean {
    const held = this.#cluster.held(id);
    return !held || held.pod.metadata.deletionTimestamp !== undefined;
  }

  #isCarriedOut(uid: string, plan: Preemption | undefined): boolean {
    const nominated = this.#host.pending(uid)?.pod.status?.nominatedNodeName || undefined;
    return nominated === plan?.node && (plan?.victims ?? []).every((victim) => this.#isLeaving(victim));
  }

  async #evictAll(pod: Pod, node: string, victims: HeldPod[]): Promise<void> {
    const { uid } = pod.metadata;
    for (const victim of victims) {
      if (!this.#stillNeedsRoom(uid as string)) return;
      if (!this.#isLeaving(victim))
        await this.#evict(victim.pod, `Preempted by pod ${uid} on node ${node}`).catch(ignoreIfGone);
    }
    const outranked = this.#cluster.nominations.on(node).filter(({ priority }) => priority < priorityOf(pod));
    for (const nominee of outranked) await nominate(this.#client, nominee.pod, undefined).catch(ignoreIfGone);
  }

  async #evict(victim: Pod, account: string): Promise<void> {
    await markPreempted(this.#client, victim, `${this.#name}: preempting to make room for a pod of higher priority`);
    await deletePod(this.#client, victim);
    this.#metrics.evictions++;
    this.#reporter.noteEvent(victim, "Preempted", account);
  }

  /** Were the pod tried again before the watch shows these writes, it would choose more victims. */
  async #untilSeen(uid: string, plan: Preemption | undefined): Promise<void> {
    const deadline = performance.now() + WATCH_LAG_MS;
    while (this.#stillNeedsRoom(uid) && !this.#isCarriedOut(uid, plan) && performance.now() < deadline) {
      await sleep(CHECK_EVERY_MS, this.#client.closed);
    }
  }
}
