// The scheduling loop: hears of nodes and pods, decides in batches, and hands the decisions to the binder.

import { setTimeout as delay } from "node:timers/promises";
import type { Policy } from "taskfit";
import { isFinished, type Node, type Pod } from "../manifests/objects.js";
import type { ApiClient } from "./api/client.js";
import { Watch } from "./api/watch.js";
import { Backlog, type Ticket } from "./backlog.js";
import { Binder } from "./binder.js";
import { Cluster } from "./cluster/cluster.js";
import { log } from "./log.js";
import { Metrics } from "./metrics.js";
import { Reporter } from "./reporter.js";

/** Watches and health checks wait while a batch is decided. */
const LONGEST_BATCH_MS = 500;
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
  readonly #backlog = new Backlog();
  readonly #metrics = new Metrics();
  readonly #reporter: Reporter;
  readonly #binder: Binder;

  constructor(client: ApiClient, name: string, policy: Policy) {
    this.#name = name;
    this.#client = client;
    this.#cluster = new Cluster(policy);
    this.#reporter = new Reporter(client, name, {
      explain: (ticket) => (this.#backlog.isParked(ticket) ? this.#cluster.explain(ticket) : undefined),
      isBinding: () => !this.#binder.isIdle,
    });
    const decider = {
      isCurrent: (ticket: Ticket) => this.#backlog.isCurrent(ticket),
      undo: (ticket: Ticket) => this.#undo(ticket),
      proceed: () => this.#proceed(),
    };
    this.#binder = new Binder(client, decider, this.#reporter, this.#metrics);
  }

  /** Whether it knows the cluster as it is now. It decides nothing otherwise. */
  get isReady(): boolean {
    return this.#isCurrent.nodes && this.#isCurrent.pods && !this.#isStopping;
  }

  metrics(): string {
    const { size: pending, unschedulable } = this.#backlog;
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
        for (const uid of [...this.#cluster.podsOtherThan(uids), ...this.#backlog.otherThan(uids)])
          this.#deletePod(uid);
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
    const known = this.#backlog.get(uid);
    if (known?.pod.metadata.resourceVersion === pod.metadata.resourceVersion) return;
    const ticket = this.#backlog.issue(pod);
    if (!known) this.#binder.makeWayFor(ticket);
    this.#requeue(ticket);
  }

  #setBound(pod: Pod, node: string): void {
    this.#forget(pod.metadata.uid as string);
    const outcome = this.#cluster.setBound(pod, node);
    if (outcome === "changed") this.#reconsider();
    if (outcome !== "added") return;
    this.#binder.recall();
    this.#backlog.wakeSkewed();
    this.#proceed();
  }

  #deletePod(uid: string): void {
    this.#forget(uid);
    if (this.#cluster.release(uid)) this.#reconsider();
  }

  #forget(uid: string): void {
    this.#backlog.delete(uid);
    this.#reporter.forget(uid);
  }

  /** After a change that could alter any decision. */
  #reconsider(): void {
    this.#binder.recall();
    this.#backlog.wakeAll();
    this.#proceed();
  }

  #undo(ticket: Ticket): void {
    if (this.#backlog.isCurrent(ticket)) this.#requeue(ticket);
  }

  /** Gives up any room that was held for the pod, and gives it another turn. */
  #requeue(ticket: Ticket): void {
    if (this.#cluster.release(ticket.uid)) this.#reconsider();
    const enqueue = (): void => {
      this.#backlog.enqueue(ticket);
      this.#proceed();
    };
    const waitMs = ticket.history.notBefore - performance.now();
    if (waitMs > 0) setTimeout(enqueue, waitMs).unref();
    else enqueue();
  }

  /** One pass serves all the news that arrives together. */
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
    const canDecideMore = this.isReady && this.#backlog.hasReady && this.#binder.unsent === 0;
    if (canDecideMore) this.#proceed();
  }

  #decideBatch(): void {
    const deadline = performance.now() + LONGEST_BATCH_MS;
    // In a cluster that keeps changing, starting over each time would never reach the pods at the back.
    if (!this.#isBehind) this.#backlog.unpark();
    const parkedBefore = this.#backlog.unschedulable;
    while (!this.#binder.isBatchFull && performance.now() < deadline) {
      const ticket = this.#backlog.next();
      if (!ticket) break;
      this.#decide(ticket);
    }
    const refused = this.#backlog.unschedulable - parkedBefore;
    this.#isBehind = performance.now() >= deadline && refused > this.#binder.unsent;
    if (this.#binder.unsent > 0) this.#backlog.wakeSkewed();
  }

  #decide(ticket: Ticket): void {
    const started = performance.now();
    const node = this.#cluster.reserve(ticket);
    this.#metrics.noteDecision((performance.now() - started) / 1000);
    if (node !== undefined) {
      this.#binder.add({ ticket, node });
      return;
    }
    this.#backlog.park(ticket);
    this.#reporter.noteWaiting(ticket);
  }
}
