// What is known of the cluster, and where a pod can go in it. Nothing here talks to the API server.

import { type Policy, type Spread, TaskfitError, type TaskSpec, type WorkerState } from "taskfit";
import { MAX_PREFERENCES } from "../../support/limits.js";
import { MultiMap } from "../multimap.js";
import { avoidanceOf, NODE_NAME, type Preference, softTaintsOf } from "../node-rules.js";
import { idOf, type KubeObject, type Node, type Pod } from "../objects.js";
import { workerOf } from "../specs.js";
import { Table } from "../table.js";
import { type Known, uncheckedOf } from "../unsupported.js";
import { Attachments } from "../volumes/attachments.js";
import { NO_VOLUMES_PLAN, planVolumes, type VolumePlan } from "../volumes/plan.js";
import { Storage } from "../volumes/storage.js";
import { AssignedPods } from "./assigned-pods.js";
import { InterPodRules } from "./inter-pod-rules.js";
import { NodePool } from "./node-pool.js";
import { Nominations } from "./nominations.js";
import { isRefusal, type Refusal, refusalOfFit, refusalOfLimit, refusalOfUnchecked } from "./refusal.js";
import { type HeldPod, heldPod, holdSame, type PodRequest, reservedPod } from "./request.js";
import { avoiding, inGangDomain, type Restriction, restrictedSelectorOf } from "./restriction.js";
import { Topology } from "./topology.js";

export interface ClusterOptions {
  policy?: Policy;
  /** Places a pod as if it lacked the constraints that cannot be checked. By default such a pod is refused. */
  ignoreUnchecked?: boolean;
  /** Told of a node that is left out, because it is past one of the engine's limits. */
  warn?: (message: string) => void;
}

/** A node that is to be taken if it fits: after the pod's own preferences, before them, or as the only one. */
export interface Hint {
  node: string;
  strength: "weak" | "strong" | "only";
}

const HINT_WEIGHTS = { weak: 2 ** -20, strong: 2 ** 20 };

/** A pod's hard rules, as the cluster is now. */
interface Rules {
  task: TaskSpec;
  restrictions: Restriction[];
  volumes: VolumePlan;
}

/** A pod past one of the engine's limits waits, and is told why. */
function withinLimits<T>(action: () => T): T | Refusal {
  try {
    return action();
  } catch (error) {
    if (error instanceof TaskfitError) return refusalOfLimit(error);
    throw error;
  }
}

export class Cluster {
  /** Set `storage` or `namespaces` once the table of that name is complete. Rules that need it are unchecked till then. */
  readonly known: Known = { pods: true, storage: false, namespaces: false };
  readonly storage = new Storage();
  readonly namespaces = new Table<KubeObject>("cluster");
  readonly nominations: Nominations;
  readonly #pool: NodePool;
  readonly #attachments: Attachments;
  readonly #topology = new Topology();
  readonly #assigned = new AssignedPods(this.namespaces, this.known);
  readonly #interPodRules = new InterPodRules(this.#topology, this.#assigned);
  /** By name. Most updates to a node are heartbeats, which leave its fingerprint as it was. */
  readonly #nodes = new Map<string, { uid: string; fingerprint: string; softTaints: string[] }>();
  readonly #pods = new Map<string, HeldPod>();
  readonly #podsByNode = new MultiMap<string, HeldPod>();
  readonly #podsByPriority = new MultiMap<number, HeldPod>();
  /** The keys of all nodes' PreferNoSchedule taints, once worked out. */
  #softTaints: string[] | undefined;
  #lastSerial = 0;
  readonly #ignoresUnchecked: boolean;

  constructor({ policy = "best-fit", ignoreUnchecked = false, warn = () => {} }: ClusterOptions = {}) {
    this.#pool = new NodePool(policy, warn);
    this.#attachments = new Attachments(this.storage, this.#pool);
    this.nominations = new Nominations(this.#pool);
    this.#ignoresUnchecked = ignoreUnchecked;
  }

  get usableNodes(): number {
    return this.#pool.nodes;
  }

  get heldPods(): number {
    return this.#pods.size;
  }

  /** Of the pod that last got room. */
  get lastSerial(): number {
    return this.#lastSerial;
  }

  /** Of the pods that hold room. */
  get lowestPriority(): number {
    return Math.min(...this.#podsByPriority.keys());
  }

  /** Each usable node, with what it has and what is free. */
  workers(): WorkerState[] {
    return this.#pool.workers();
  }

  totals(): ReturnType<NodePool["totals"]> {
    return this.#pool.totals();
  }

  /** What is free in the whole cluster, less the room that this pod must leave to others. */
  freeFor(request: PodRequest): Record<string, number> {
    this.#countRivalsOf(request);
    return this.#pool.totals().free;
  }

  held(id: string): HeldPod | undefined {
    return this.#pods.get(id);
  }

  domainOf(node: string, key: string): string | undefined {
    return this.#topology.domainOf(node, key);
  }

  heldOn(node: string): ReadonlySet<HeldPod> {
    return this.#podsByNode.get(node);
  }

  /** The path of the pod's first hard constraint that cannot be checked. */
  uncheckedFieldOf(pod: Pod): string | undefined {
    return uncheckedOf(pod, this.known)?.field;
  }

  /** Whether the pod's nodes would be worked out otherwise if these were known too. */
  wouldGainFrom(known: Known, pod: Pod): boolean {
    if (uncheckedOf(pod, known)) return false;
    if (uncheckedOf(pod, this.known)) return true;
    if (this.known.namespaces || !known.namespaces) return false;
    return this.#assigned.groupsThatForbid(pod).some(({ pods }) => pods.namespaceSelector?.length);
  }

  nodesOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#nodes].filter(([, { uid }]) => !uids.has(uid)).map(([name]) => name);
  }

  podsOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#pods.keys(), ...this.nominations.ids()].filter((uid) => !uids.has(uid));
  }

  /** Returns whether anything that bears on scheduling has changed. */
  setNode(node: Node): boolean {
    const { name, uid = "" } = node.metadata;
    const worker = workerOf(node);
    // To kube-scheduler, a node that does not say how many pods it takes has room for none.
    worker.maxTasks ??= 0;
    const fingerprint = JSON.stringify([uid, worker]);
    if (this.#nodes.get(name)?.fingerprint === fingerprint) return false;
    this.#nodes.set(name, { uid, fingerprint, softTaints: softTaintsOf(node).map(({ key }) => key) });
    this.#softTaints = undefined;
    this.#pool.setNode(worker);
    this.#topology.setNode(node);
    return true;
  }

  deleteNode(name: string): void {
    this.#nodes.delete(name);
    this.#softTaints = undefined;
    this.#pool.deleteNode(name);
    this.#topology.deleteNode(name);
  }

  /** Counts a pod that is bound, whether or not it fits. */
  setBound(pod: Pod, node: string): "added" | "changed" | "same" {
    const held = heldPod(pod, node);
    const before = this.#pods.get(held.id);
    if (before && holdSame(before, held)) {
      Object.assign(before, { isBound: true, startTime: held.startTime, isPreempted: held.isPreempted });
      return "same";
    }
    held.isBound = true;
    held.serial = before?.serial ?? ++this.#lastSerial;
    this.release(held.id);
    this.hold(held);
    return before ? "changed" : "added";
  }

  /** Also puts back a pod that was released to see what would then fit. */
  hold(held: HeldPod): void {
    this.#pods.set(held.id, held);
    this.#update("add", held);
  }

  /** Returns whether the pod held anything. */
  release(id: string): boolean {
    const held = this.#pods.get(id);
    if (held) this.#update("delete", held);
    return this.#pods.delete(id);
  }

  /** Chooses a node, and holds room on it until `release`. A pod's own nomination is the default hint. */
  reserve(request: PodRequest, hint = this.#nominationOf(request)): string | undefined {
    const held = withinLimits(() => {
      const rules = this.#rulesBesideNominees(request, hint);
      if (isRefusal(rules)) return rules;
      const placed = this.#pool.place(rules.task);
      if (!placed) return undefined;
      const reserved = reservedPod(request, placed.worker, rules.volumes.choicesOn(placed.worker));
      reserved.lease = placed.lease;
      reserved.serial = ++this.#lastSerial;
      return reserved;
    });
    if (!held || isRefusal(held)) return undefined;
    this.hold(held);
    return held.node;
  }

  /** Undefined if the pod fits now. */
  explain(request: PodRequest): Refusal | undefined {
    return withinLimits(() => {
      const rules = this.#rulesBesideNominees(request);
      if (isRefusal(rules)) return rules;
      return refusalOfFit(this.#pool.explain(rules.task), rules.restrictions, this.nominations.describeCounted());
    });
  }

  fitsOn(request: PodRequest, node: string): boolean {
    this.#countRivalsOf(request);
    return withinLimits(() => this.#passesOn(request, node) && this.#passesBesideNominees(request, node)) === true;
  }

  /** The nodes that the pod might fit if other pods left them. */
  nodesWorthFreeing(request: PodRequest): string[] {
    const nodes = withinLimits(() => {
      const rules = this.#rulesOf(request);
      if (isRefusal(rules) && !rules.isDueToPods) return [];
      return this.#pool.explain(request.task).verdict === "infeasible" ? [] : this.#topology.nodesFor(request.task);
    });
    return isRefusal(nodes) ? [] : nodes;
  }

  /** A node for each pod, such that all have room at once. Of their rules about each other, only `spreadOf` counts. */
  chooseForGroup(requests: PodRequest[], spreadOf: (pod: Pod) => Spread[]): string[] | undefined {
    const nodes = withinLimits(() => {
      const tasks: TaskSpec[] = [];
      for (const request of requests) {
        const rules = this.#rulesOf(request);
        if (isRefusal(rules)) return undefined;
        const spread = spreadOf(request.pod);
        tasks.push(spread.length > 0 ? { ...rules.task, spread } : rules.task);
      }
      if (requests[0]) this.#countRivalsOf(requests[0]);
      return this.#pool.chooseForGroup(tasks, requests[0]?.within?.key);
    });
    return Array.isArray(nodes) ? nodes : undefined;
  }

  #update(change: "add" | "delete", held: HeldPod): void {
    this.#pool[change](held);
    this.#podsByNode[change](held.node, held);
    this.#podsByPriority[change](held.priority, held);
    this.#updateRules(change, held);
  }

  #updateRules(change: "add" | "delete", held: HeldPod): void {
    this.#assigned[change](held);
    this.storage[change](held);
    this.#attachments[change](held);
  }

  #nominationOf({ pod }: PodRequest): Hint | undefined {
    const node = this.nominations.nodeOf(idOf(pod));
    return node === undefined ? undefined : { node, strength: "strong" };
  }

  /** A pod that is checked again on its only node had that room before any was kept. */
  #countRivalsOf({ pod }: PodRequest, hint?: Hint): void {
    this.nominations.countRivalsOf(pod, (id) => this.#pods.has(id), hint?.strength !== "only");
  }

  #rulesOf(request: PodRequest, more: Restriction[] = []): Rules | Refusal {
    const { pod, task, ports } = request;
    const unchecked = this.#ignoresUnchecked ? undefined : uncheckedOf(pod, this.known);
    if (unchecked) return refusalOfUnchecked(unchecked);
    const hasClaims = this.known.storage && request.volumes.claims.length > 0;
    const volumes = hasClaims ? planVolumes(request, this.storage, this.#topology) : NO_VOLUMES_PLAN;
    if (isRefusal(volumes)) return volumes;
    const restrictions = this.#interPodRules.restrictionsOn(pod, ports).concat(more);
    if (request.within) restrictions.push(inGangDomain(request.within));
    if (hasClaims) restrictions.push(...volumes.restrictions, ...this.#attachments.restrictionsOn(request.volumes));
    if (restrictions.length === 0) return { task, restrictions, volumes };
    return { task: { ...task, selector: restrictedSelectorOf(pod, restrictions) }, restrictions, volumes };
  }

  /** The nominees' room is in the pool. Their other rules bear on their own node alone, so are tried once it is chosen. */
  #rulesBesideNominees(request: PodRequest, hint?: Hint): Rules | Refusal {
    const ruledOut = new Set<string>();
    this.#countRivalsOf(request, hint);
    for (;;) {
      const rules = this.#rulesOf(request, avoiding("a nominated pod", NODE_NAME, ruledOut));
      if (isRefusal(rules)) return rules;
      rules.task = this.#withPreferences(rules.task, request.pod, hint);
      const node = this.nominations.countedNodes > 0 ? this.#pool.choose(rules.task) : undefined;
      if (node === undefined || this.#passesBesideNominees(request, node)) return rules;
      ruledOut.add(node);
    }
  }

  #passesOn(request: PodRequest, node: string): boolean {
    const rules = this.#rulesOf(request);
    return !isRefusal(rules) && this.#pool.choose({ ...rules.task, worker: node }) !== undefined;
  }

  #passesBesideNominees(request: PodRequest, node: string): boolean {
    const nominees = this.nominations.countedOn(node);
    for (const nominee of nominees) this.#updateRules("add", nominee);
    try {
      return nominees.size === 0 || this.#passesOn(request, node);
    } finally {
      for (const nominee of nominees) this.#updateRules("delete", nominee);
    }
  }

  #withPreferences(task: TaskSpec, pod: Pod, hint: Hint | undefined): TaskSpec {
    if (hint?.strength === "only") return { ...task, worker: hint.node };
    this.#softTaints ??= [...new Set([...this.#nodes.values()].flatMap(({ softTaints }) => softTaints))];
    const added: Preference[] = [
      ...(hint ? [{ selector: { [NODE_NAME]: hint.node }, weight: HINT_WEIGHTS[hint.strength] }] : []),
      ...this.#softTaints.flatMap((key) => avoidanceOf(pod, key)),
      ...this.#interPodRules.preferencesOf(pod),
    ];
    if (added.length === 0) return task;
    return { ...task, prefer: added.concat(task.prefer ?? []).slice(0, MAX_PREFERENCES) };
  }
}
