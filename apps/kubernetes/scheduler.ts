// The scheduling loop: follows the cluster, decides in batches, and hands the decisions on to be bound.

import { setTimeout as delay } from "node:timers/promises";
import type { Policy } from "taskfit";
import { Cluster, type Refusal } from "../manifests/index.js";
import { fullNameOf, isFinished, type KubeObject, type Node, type Pod } from "../manifests/objects.js";
import { backoffMs } from "./api/backoff.js";
import type { ApiClient } from "./api/client.js";
import type { Observer } from "./api/watch.js";
import { Binder, type BinderHost, type Decision } from "./binder.js";
import { Decider, type DeciderHost, rankOf } from "./decider.js";
import { Gangs } from "./gangs.js";
import { log } from "./log.js";
import { type Gauges, Metrics } from "./metrics.js";
import { groupKeyOf, withinOf } from "./pod-group.js";
import { Prebinder, type PrebinderHost } from "./prebinder.js";
import { Preemptor, type PreemptorHost, withPreemptionFailure } from "./preemptor.js";
import { Reporter, type ReporterHost } from "./reporter.js";
import { RoomKeeper, type RoomKeeperHost } from "./room-keeper.js";
import { Change, type QueuedPod, type Rank, SchedulingQueue } from "./scheduling-queue.js";
import { followStorage } from "./storage-changes.js";
import { Watches } from "./watches.js";

/** Watches and health checks wait while a batch is decided. */
const MAX_BATCH_MS = 500;
const STOP_WITHIN_MS = 5000;

export interface SchedulingOptions {
  schedulerName: string;
  policy: Policy;
  preempt?: boolean;
}

type Host = BinderHost & DeciderHost & PrebinderHost & PreemptorHost & ReporterHost & RoomKeeperHost;

export class Scheduler {
  #isStopping = false;
  #isPassDue = false;
  #hasAnnounced = false;
  /** The last batch ran out of time, mostly on pods that fit nowhere. */
  #isBehind = false;
  readonly #name: string;
  readonly #client: ApiClient;
  readonly #cluster: Cluster;
  readonly #gangs: Gangs;
  readonly #queue = new SchedulingQueue((queued) => rankOf(queued, this.#cluster, this.#gangs));
  readonly #metrics = new Metrics();
  readonly #keeper: RoomKeeper;
  readonly #decider: Decider;
  readonly #reporter: Reporter;
  readonly #prebinder: Prebinder;
  readonly #binder: Binder;
  readonly #preemptor: Preemptor;
  readonly #watches: Watches;

  constructor(client: ApiClient, { schedulerName, policy, preempt }: SchedulingOptions) {
    const cluster = new Cluster({ policy, warn: log });
    const host = this.#host();
    this.#name = schedulerName;
    this.#client = client;
    this.#cluster = cluster;
    this.#gangs = new Gangs(cluster);
    this.#keeper = new RoomKeeper(cluster, host);
    this.#decider = new Decider(cluster, this.#queue, this.#gangs, this.#keeper, host, this.#metrics);
    this.#reporter = new Reporter(client, schedulerName, host);
    this.#prebinder = new Prebinder(client, cluster, host);
    this.#binder = new Binder(client, host, this.#reporter, this.#metrics);
    this.#preemptor = new Preemptor(client, cluster, schedulerName, host, this.#reporter, this.#metrics);
    const observers = {
      nodes: this.#nodeObserver(),
      pods: this.#podObserver(),
      podGroups: this.#gangs.groups,
      budgets: preempt ? this.#preemptor.budgets : undefined,
      onReport: (isNews: boolean) => this.#noteWatchReport(isNews),
    };
    this.#watches = new Watches(client, cluster, observers, this.#metrics);
    this.#followTables();
  }

  /** Whether it knows the cluster as it is now, and may act on it. It decides nothing otherwise. */
  get isReady(): boolean {
    return this.#watches.areCurrent && !this.#isStopping && this.#client.mayWrite();
  }

  metrics(health: Pick<Gauges, "ready" | "leader">): string {
    const { size: pending, unschedulable } = this.#queue;
    const { usableNodes: nodes, heldPods: held } = this.#cluster;
    return this.#metrics.render({ ...health, nodes, held, pending, unschedulable });
  }

  /** Ends after `stop`. */
  run(): Promise<void> {
    return this.#watches.run();
  }

  /** Decides no more, and gives what is under way a few seconds. Returns whether every binding has had its answer. */
  async stop(): Promise<boolean> {
    const deadline = performance.now() + STOP_WITHIN_MS;
    const isBusy = (): boolean => !(this.#binder.isIdle && this.#reporter.isIdle);
    this.#isStopping = true;
    this.#proceed();
    while (isBusy() && this.#client.mayWrite() && performance.now() < deadline) await delay(20);
    const isSettled = this.#binder.isIdle;
    this.#client.close();
    return isSettled;
  }

  /** What the parts may ask of the whole. */
  #host(): Host {
    return {
      isReady: () => this.isReady,
      isCurrent: (queued) => this.#queue.isCurrent(queued),
      isBound: (decision) => this.#isBound(decision),
      isBinding: () => !this.#binder.isIdle,
      pending: (uid) => this.#queue.get(uid),
      rankOf: (uid) => this.#rankOf(uid),
      noteFreed: () => this.#wake(Change.Anything),
      gangsState: () => this.#watches.gangs.state,
      isHeldUp: ({ pod }) => this.#watches.holdsUp(pod),
      explain: (queued) => this.#explain(queued),
      accept: (key, decisions) => this.#prebinder.keep(key, decisions) || this.#binder.add(decisions),
      bind: (decisions) => this.#bindPrepared(decisions),
      refuse: (queued, reason) => this.#refuse(queued, reason),
      postpone: (queued, until) => this.#enqueueAt(queued, until),
      preemptFor: (queued) => (this.#watches.preemption?.isOn ? this.#preemptor.consider(queued) : "none"),
      renounce: (queued) => (this.#watches.preemption?.isOn ? this.#preemptor.renounce(queued) : "none"),
      withdraw: ({ id }) => !this.#gangs.isCutShort(this.#queue.get(id)?.group) && this.#prebinder.abandon(id),
      undo: (pods) => this.#undo(pods),
      noteFailure: (queued, message) => this.#noteFailure(queued, message),
      retry: (uid) => this.#retry(uid),
      reconsider: () => this.#reconsider(),
      proceed: () => this.#proceed(),
    };
  }

  #explain(queued: QueuedPod): Refusal | undefined {
    if (!this.#queue.isUnschedulable(queued)) return undefined;
    const reason = queued.refusal ?? this.#cluster.explain(queued);
    return reason && withPreemptionFailure(reason, queued);
  }

  #isBound({ queued, node }: Decision): boolean {
    const held = this.#cluster.held(queued.uid);
    return held?.node === node && held.isBound;
  }

  #rankOf(uid: string): Rank | undefined {
    const queued = this.#queue.get(uid);
    return queued && rankOf(queued, this.#cluster, this.#gangs);
  }

  #nodeObserver(): Observer<Node> {
    return {
      set: (node) => this.#cluster.setNode(node) && this.#reconsider(),
      delete: (node) => this.#deleteNode(node.metadata.name),
      keepOnly: (uids) => {
        for (const name of this.#cluster.nodesOtherThan(uids)) this.#deleteNode(name);
      },
    };
  }

  #podObserver(): Observer<Pod> {
    return {
      set: (pod) => this.#setPod(pod),
      delete: (pod) => this.#deletePod(pod.metadata.uid as string),
      keepOnly: (uids) => {
        const holdingOrWaiting = [...this.#cluster.podsOtherThan(uids), ...this.#queue.otherThan(uids)];
        for (const uid of [...holdingOrWaiting, ...this.#gangs.membersOtherThan(uids)]) this.#deletePod(uid);
      },
    };
  }

  #followTables(): void {
    followStorage(this.#cluster.storage, { wake: (change) => this.#wake(change), recall: () => this.#binder.recall() });
    this.#cluster.namespaces.onChange(() => this.#reconsider());
    this.#gangs.groups.onChange((before, after) => {
      // Its controller updates its status as each member starts.
      const isSame =
        JSON.stringify(before?.spec) === JSON.stringify(after?.spec) && withinOf(before) === withinOf(after);
      if (isSame && before && after) return;
      const key = fullNameOf((after ?? before) as KubeObject);
      if (before) this.#binder.recall();
      if (before) this.#prebinder.abandonGang(key);
      this.#wake(Change.group(key));
    });
  }

  #noteWatchReport(isNews: boolean): void {
    if (this.isReady && !this.#hasAnnounced) {
      log(`Scheduling pods whose schedulerName is ${this.#name}; nodes: ${this.#cluster.usableNodes}`);
      this.#hasAnnounced = true;
    }
    if (isNews) this.#reconsider();
    else this.#proceed();
  }

  #deleteNode(name: string): void {
    this.#cluster.deleteNode(name);
    this.#prebinder.abandonNode(name);
    this.#binder.intercept(name);
    this.#reconsider();
  }

  #setPod(pod: Pod): void {
    const { nodeName } = pod.spec;
    const uid = pod.metadata.uid as string;
    if (pod.status?.phase === "Succeeded") this.#setSucceeded(pod, uid);
    else if (isFinished(pod) || (!nodeName && pod.metadata.deletionTimestamp)) this.#deletePod(uid);
    else if (nodeName) this.#setBound(pod, nodeName);
    else this.#setPending(pod, uid);
  }

  #setPending(pod: Pod, uid: string): void {
    if (this.#cluster.nominations.set(pod, this.#preemptor.nominationOf(pod))) this.#reconsider();
    if (pod.spec.schedulerName !== this.#name || pod.spec.schedulingGates?.length) return;
    const known = this.#queue.get(uid);
    if (known?.pod.metadata.resourceVersion === pod.metadata.resourceVersion) return;
    const queued = this.#queue.put(pod);
    this.#gangs.setMember(pod);
    if (!known) this.#binder.makeWayFor(queued);
    this.#prebinder.abandon(uid);
    this.#requeue(queued);
  }

  #setBound(pod: Pod, node: string): void {
    const uid = pod.metadata.uid as string;
    const group = groupKeyOf(pod);
    if (this.#queue.get(uid)) this.#keeper.noteBinding();
    const wasNominated = this.#forget(uid);
    const outcome = this.#cluster.setBound(pod, node);
    this.#gangs.setMember(pod);
    // A member that another scheduler has bound counts too, and once the quorum is bound, the rest may preempt.
    if (group !== undefined && (outcome === "added" || this.#gangs.hasQuorum(group))) this.#wake(Change.group(group));
    if (outcome === "changed" || wasNominated) this.#reconsider();
    if (outcome !== "added") return;
    this.#binder.recall();
    this.#wake(Change.PodAdded);
  }

  #setSucceeded(pod: Pod, uid: string): void {
    const group = groupKeyOf(pod);
    this.#gangs.setMember(pod);
    this.#release(uid);
    if (group !== undefined) this.#wake(Change.group(group));
  }

  #deletePod(uid: string): void {
    const group = this.#gangs.deleteMember(uid);
    this.#release(uid);
    if (group !== undefined) this.#wake(Change.group(group));
  }

  #release(uid: string): void {
    const wasNominated = this.#forget(uid);
    if (this.#cluster.release(uid) || wasNominated) this.#reconsider();
  }

  /** The pod waits no longer. Returns whether it had a nomination. */
  #forget(uid: string): boolean {
    this.#queue.delete(uid);
    this.#reporter.forget(uid);
    this.#keeper.forget(uid);
    this.#prebinder.abandon(uid);
    return this.#cluster.nominations.delete(uid);
  }

  #wake(change: string): void {
    this.#queue.wake(change);
    this.#proceed();
  }

  /** Undoes the unsent decisions and retries the unschedulable pods, after a change that could alter any decision. */
  #reconsider(): void {
    this.#binder.recall();
    this.#wake(Change.Anything);
  }

  #retry(uid: string): void {
    const queued = this.#queue.get(uid);
    if (queued && this.#queue.isUnschedulable(queued)) this.#enqueueAt(queued, 0);
  }

  #refuse(queued: QueuedPod, reason: Refusal | undefined): void {
    queued.refusal = reason;
    this.#queue.addUnschedulable(queued);
    this.#reporter.noteWaiting(queued);
  }

  #bindPrepared(decisions: Decision[]): void {
    this.#binder.commit(decisions);
    this.#proceed();
  }

  #noteFailure(queued: QueuedPod, message: string): void {
    queued.history.notBefore = performance.now() + backoffMs(++queued.history.failedBinds);
    this.#reporter.noteError(queued, message);
  }

  #undo(pods: QueuedPod[]): void {
    for (const queued of pods) {
      if (this.#queue.isCurrent(queued)) this.#requeue(queued);
    }
    this.#wake(Change.Anything);
  }

  /** Gives up any room that was held for the pod, and queues it again. A gang sees to its members' backoff itself. */
  #requeue(queued: QueuedPod): void {
    if (this.#cluster.release(queued.uid)) this.#reconsider();
    const isInGang = queued.group !== undefined && this.#watches.gangs.isOn && !this.#gangs.hasQuorum(queued.group);
    this.#enqueueAt(queued, isInGang ? 0 : queued.history.notBefore);
  }

  #enqueueAt(queued: QueuedPod, time: number): void {
    const waitMs = time - performance.now();
    if (waitMs > 0) {
      setTimeout(() => this.#enqueueAt(queued, time), waitMs).unref();
      return;
    }
    // Another member may have brought its gang's turn on sooner.
    if (!this.#cluster.held(queued.uid)) this.#queue.enqueue(queued);
    this.#proceed();
  }

  /** Schedules a pass, unless one is due already. Events that arrive together thus share one. */
  #proceed(): void {
    if (this.#isPassDue) return;
    this.#isPassDue = true;
    const waitMs = this.#isStopping ? 0 : this.#client.throttledMs;
    if (waitMs > 0) setTimeout(() => this.#pass(), waitMs).unref();
    else setImmediate(() => this.#pass());
  }

  #pass(): void {
    const isThrottled = this.#client.throttledMs > 0;
    if (!this.isReady || isThrottled) this.#binder.recall();
    else if (this.#binder.unsent === 0) this.#decideBatch();
    // What is left after a recall is the rest of a gang, or has its volumes, and so goes even when stopping.
    if (!isThrottled && this.#client.mayWrite()) this.#binder.send();
    this.#prebinder.send();
    this.#reporter.resume();
    this.#isPassDue = false;
    const canDecideMore = this.#queue.hasActive && this.#binder.unsent === 0;
    if (this.isReady && (canDecideMore || isThrottled)) this.#proceed();
  }

  #decideBatch(): void {
    const deadline = performance.now() + MAX_BATCH_MS;
    // In a cluster that keeps changing, starting over each time would never reach the pods at the back.
    if (!this.#isBehind) this.#queue.activateWoken();
    const unschedulableBefore = this.#queue.unschedulable;
    const heldBefore = this.#cluster.heldPods;
    while (!this.#binder.isBatchFull && performance.now() < deadline) {
      const queued = this.#queue.next();
      if (!queued) break;
      this.#decider.decide(queued);
    }
    const refused = this.#queue.unschedulable - unschedulableBefore;
    const reserved = this.#cluster.heldPods - heldBefore;
    this.#isBehind = performance.now() >= deadline && refused > reserved;
    if (reserved > 0) this.#queue.wake(Change.PodAdded);
  }
}
