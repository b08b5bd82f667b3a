// The scheduling loop: watches nodes and pods, decides in batches, and hands the decisions to the binder.

import { setTimeout as delay } from "node:timers/promises";
import type { Policy } from "taskfit";
import { Cluster } from "../manifests/index.js";
import { isFinished, type Node, type Pod } from "../manifests/objects.js";
import type { ApiClient } from "./api/client.js";
import { Watch } from "./api/watch.js";
import { Binder } from "./binder.js";
import { log } from "./log.js";
import { Metrics } from "./metrics.js";
import { Reporter } from "./reporter.js";
import { type QueuedPod, SchedulingQueue } from "./scheduling-queue.js";

/** Watches and health checks wait while a batch is decided. */
const MAX_BATCH_MS = 500;
const UNFINISHED = { fieldSelector: "status.phase!=Succeeded,status.phase!=Failed" };
const STOP_WITHIN_MS = 5000;

export class Scheduler {
  #isStopping = false;
  #isPassDue = false;
  #hasAnnounced = false;
  /** The last batch ran out of time, mostly on pods that fit nowhere. */
  #isBehind = false;
  readonly #isCurrent = { nodes: false, pods: false };
  readonly #name: string;
  readonly #client: ApiClient;
  readonly #cluster: Cluster;
  readonly #queue = new SchedulingQueue();
  readonly #metrics = new Metrics();
  readonly #reporter: Reporter;
  readonly #binder: Binder;

  constructor(client: ApiClient, name: string, policy: Policy) {
    this.#name = name;
    this.#client = client;
    this.#cluster = new Cluster({ policy, warn: log });
    this.#reporter = new Reporter(client, name, {
      explain: (queued) => (this.#queue.isUnschedulable(queued) ? this.#cluster.explain(queued) : undefined),
      isBinding: () => !this.#binder.isIdle,
    });
    const host = {
      isCurrent: (queued: QueuedPod) => this.#queue.isCurrent(queued),
      undo: (queued: QueuedPod) => this.#undo(queued),
      proceed: () => this.#proceed(),
    };
    this.#binder = new Binder(client, host, this.#reporter, this.#metrics);
  }

  /** Whether it knows the cluster as it is now. It decides nothing otherwise. */
  get isReady(): boolean {
    return this.#isCurrent.nodes && this.#isCurrent.pods && !this.#isStopping;
  }

  metrics(): string {
    const { size: pending, unschedulable } = this.#queue;
    const { usableNodes: nodes, heldPods: held } = this.#cluster;
    return this.#metrics.render({ ready: Number(this.isReady), nodes, held, pending, unschedulable });
  }

  /** Ends after `stop`. */
  async run(): Promise<void> {
    const nodes = new Watch<Node>(
      this.#client,
      "nodes",
      {},
      {
        set: (node) => this.#setNode(node),
        delete: (node) => this.#deleteNode(node.metadata.name),
        keepOnly: (uids) => {
          for (const name of this.#cluster.nodesOtherThan(uids)) this.#deleteNode(name);
        },
        setCurrent: (isCurrent) => this.#setCurrent("nodes", isCurrent),
      },
    );
    const pods = new Watch<Pod>(this.#client, "pods", UNFINISHED, {
      set: (pod) => this.#setPod(pod),
      delete: (pod) => this.#deletePod(pod.metadata.uid as string),
      keepOnly: (uids) => {
        for (const uid of [...this.#cluster.podsOtherThan(uids), ...this.#queue.otherThan(uids)]) this.#deletePod(uid);
      },
      setCurrent: (isCurrent) => this.#setCurrent("pods", isCurrent),
    });
    const { watchFailures } = this.#metrics;
    await Promise.all([nodes.run(() => watchFailures.nodes++), pods.run(() => watchFailures.pods++)]);
  }

  /** Decides no more, and gives what is under way a few seconds to finish. */
  async stop(): Promise<void> {
    const deadline = performance.now() + STOP_WITHIN_MS;
    this.#isStopping = true;
    this.#proceed();
    while (!(this.#binder.isIdle && this.#reporter.isIdle) && performance.now() < deadline) await delay(20);
    this.#client.close();
  }

  #setCurrent(resource: "nodes" | "pods", isCurrent: boolean): void {
    this.#isCurrent[resource] = isCurrent;
    if (this.isReady && !this.#hasAnnounced) {
      log(`Scheduling pods whose schedulerName is ${this.#name}; nodes: ${this.#cluster.usableNodes}`);
      this.#hasAnnounced = true;
    }
    this.#proceed();
  }

  #setNode(node: Node): void {
    if (this.#cluster.setNode(node)) this.#reconsider();
  }

  #deleteNode(name: string): void {
    this.#cluster.deleteNode(name);
    this.#binder.intercept(name);
    this.#reconsider();
  }

  #setPod(pod: Pod): void {
    const { schedulerName, nodeName, schedulingGates } = pod.spec;
    const uid = pod.metadata.uid as string;
    const wantsNode = schedulerName === this.#name && !schedulingGates?.length && !pod.metadata.deletionTimestamp;
    if (isFinished(pod) || !(nodeName || wantsNode)) this.#deletePod(uid);
    else if (nodeName) this.#setBound(pod, nodeName);
    else this.#setPending(pod, uid);
  }

  #setPending(pod: Pod, uid: string): void {
    const known = this.#queue.get(uid);
    if (known?.pod.metadata.resourceVersion === pod.metadata.resourceVersion) return;
    const queued = this.#queue.put(pod);
    if (!known) this.#binder.makeWayFor(queued);
    this.#requeue(queued);
  }

  #setBound(pod: Pod, node: string): void {
    this.#forget(pod.metadata.uid as string);
    const outcome = this.#cluster.setBound(pod, node);
    if (outcome === "changed") this.#reconsider();
    if (outcome !== "added") return;
    this.#binder.recall();
    this.#queue.wakePodsWithSpread();
    this.#proceed();
  }

  #deletePod(uid: string): void {
    this.#forget(uid);
    if (this.#cluster.release(uid)) this.#reconsider();
  }

  #forget(uid: string): void {
    this.#queue.delete(uid);
    this.#reporter.forget(uid);
  }

  /** Undoes the unsent decisions and retries the unschedulable pods, after a change that could alter any decision. */
  #reconsider(): void {
    this.#binder.recall();
    this.#queue.wakeAll();
    this.#proceed();
  }

  #undo(queued: QueuedPod): void {
    if (this.#queue.isCurrent(queued)) this.#requeue(queued);
  }

  /** Gives up any room that was held for the pod, and queues it again. */
  #requeue(queued: QueuedPod): void {
    if (this.#cluster.release(queued.uid)) this.#reconsider();
    const enqueue = (): void => {
      this.#queue.enqueue(queued);
      this.#proceed();
    };
    const waitMs = queued.history.notBefore - performance.now();
    if (waitMs > 0) setTimeout(enqueue, waitMs).unref();
    else enqueue();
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
    else {
      if (this.#binder.unsent === 0) this.#decideBatch();
      this.#binder.send();
    }
    this.#reporter.resume();
    this.#isPassDue = false;
    const canDecideMore = this.isReady && this.#queue.hasActive && this.#binder.unsent === 0;
    if (canDecideMore) this.#proceed();
  }

  #decideBatch(): void {
    const deadline = performance.now() + MAX_BATCH_MS;
    // In a cluster that keeps changing, starting over each time would never reach the pods at the back.
    if (!this.#isBehind) this.#queue.activateWoken();
    const unschedulableBefore = this.#queue.unschedulable;
    while (!this.#binder.isBatchFull && performance.now() < deadline) {
      const queued = this.#queue.next();
      if (!queued) break;
      this.#decide(queued);
    }
    const refused = this.#queue.unschedulable - unschedulableBefore;
    this.#isBehind = performance.now() >= deadline && refused > this.#binder.unsent;
    if (this.#binder.unsent > 0) this.#queue.wakePodsWithSpread();
  }

  #decide(queued: QueuedPod): void {
    const started = performance.now();
    const node = this.#cluster.reserve(queued);
    this.#metrics.noteDecision((performance.now() - started) / 1000);
    if (node !== undefined) {
      this.#binder.add({ queued, node });
      return;
    }
    this.#queue.addUnschedulable(queued);
    this.#reporter.noteWaiting(queued);
  }
}
