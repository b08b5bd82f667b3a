// What is known of the cluster, and where a pod can go in it. Nothing here talks to the API server.

import { type Explanation, type Policy, TaskfitError, type TaskSpec, type WorkerState } from "taskfit";
import { plural } from "../../support/format.js";
import { MAX_PREFERENCES } from "../../support/limits.js";
import { showName } from "../../support/text.js";
import { requestsOf } from "../amounts.js";
import { allOf, avoidanceOf, selectorOf, softTaintsOf } from "../node-rules.js";
import { idOf, type Node, type Pod, type Requirement } from "../objects.js";
import { type HostPort, hostPortsOf } from "../pod-rules.js";
import { taskOf, workerOf } from "../specs.js";
import { unsupportedFieldOf } from "../unsupported.js";
import { type AssignedPod, InterPodRules, type Restriction } from "./inter-pod-rules.js";
import { type Allocation, NodePool } from "./node-pool.js";
import { Topology } from "./topology.js";

/** A pending pod, translated once. */
export interface PodRequest {
  readonly pod: Pod;
  readonly task: TaskSpec;
  readonly ports: HostPort[];
}

/** Why a pod has no node. `reasonKey` is the same for messages that differ only in their counts. */
export interface Refusal {
  message: string;
  reasonKey: string;
  /** The engine's own account, unless the pod was refused before any node was tried. */
  explanation?: Explanation;
}

export interface ClusterOptions {
  policy?: Policy;
  /** Places a pod as if it lacked the constraints that cannot be checked. By default such a pod is refused. */
  ignoreUnchecked?: boolean;
  /** Told of a node that is left out, because it is past one of the engine's limits. */
  warn?: (message: string) => void;
}

type TrackedPod = Allocation & AssignedPod;

const NO_RULES: Pod["spec"] = {};

export function requestOf(pod: Pod): PodRequest {
  return { pod, task: taskOf(pod), ports: hostPortsOf(pod) };
}

/** Only the fields of an assigned pod that later decisions need. A cluster has too many pods to keep them whole. */
function essentialsOf(pod: Pod): Pod {
  const { name, namespace, labels, deletionTimestamp } = pod.metadata;
  const podAntiAffinity = pod.spec.affinity?.podAntiAffinity;
  const spec = podAntiAffinity ? { affinity: { podAntiAffinity } } : NO_RULES;
  return { metadata: { name, namespace, labels, deletionTimestamp }, spec };
}

function fingerprintOf({ node, resources, pod }: TrackedPod): string {
  return JSON.stringify([node, resources, pod.metadata]);
}

function requirementsOf({ key, excluded, needsKey }: Restriction): Requirement[] {
  const avoids = excluded.length > 0 ? [{ key, operator: "NotIn", values: excluded }] : [];
  return needsKey ? [...avoids, { key, operator: "Exists" }] : avoids;
}

function isRequired({ weight }: Restriction): boolean {
  return weight === undefined;
}

function describe({ cause, key, excluded }: Restriction): string {
  if (excluded.length === 0) return `${cause} needs the label ${showName(key)}`;
  return `${cause} rules out ${plural(excluded.length, "value")} of ${showName(key)}`;
}

export class Cluster {
  readonly #pool: NodePool;
  readonly #topology = new Topology();
  /** By name. Most updates to a node are heartbeats, which leave its fingerprint as it was. */
  readonly #nodes = new Map<string, { uid: string; fingerprint: string; softTaints: string[] }>();
  /** By uid. */
  readonly #pods = new Map<string, TrackedPod>();
  readonly #interPodRules = new InterPodRules(this.#topology, this.#pods);
  /** The keys of all nodes' PreferNoSchedule taints, once worked out. */
  #softTaints: string[] | undefined;
  readonly #ignoresUnchecked: boolean;

  constructor({ policy = "best-fit", ignoreUnchecked = false, warn = () => {} }: ClusterOptions = {}) {
    this.#pool = new NodePool(policy, warn);
    this.#ignoresUnchecked = ignoreUnchecked;
  }

  get usableNodes(): number {
    return this.#pool.nodes;
  }

  get heldPods(): number {
    return this.#pods.size;
  }

  /** Each usable node, with what it has and what is free. */
  workers(): WorkerState[] {
    return this.#pool.workers();
  }

  /** The path of the pod's first hard constraint that cannot be checked. */
  uncheckedFieldOf(pod: Pod): string | undefined {
    return unsupportedFieldOf(pod);
  }

  nodesOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#nodes].filter(([, { uid }]) => !uids.has(uid)).map(([name]) => name);
  }

  podsOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#pods.keys()].filter((uid) => !uids.has(uid));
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
    const uid = idOf(pod);
    const resources = requestsOf(pod);
    const tracked = { pod: essentialsOf(pod), node, resources, ports: hostPortsOf(pod), lease: undefined };
    const before = this.#pods.get(uid);
    if (before && fingerprintOf(before) === fingerprintOf(tracked)) return "same";
    this.release(uid);
    this.#assign(uid, tracked);
    return before ? "changed" : "added";
  }

  /** Returns whether the pod held anything. */
  release(uid: string): boolean {
    const tracked = this.#pods.get(uid);
    if (!tracked) return false;
    this.#pods.delete(uid);
    this.#pool.delete(tracked);
    this.#interPodRules.delete(tracked);
    return true;
  }

  /** Chooses a node, and holds room on it until `release`. */
  reserve(request: PodRequest): string | undefined {
    const { pod, task, ports } = request;
    if (this.#refusedFieldOf(pod)) return undefined;
    try {
      const placed = this.#pool.place(this.#withClusterRules(request, this.#interPodRules.restrictionsOn(pod, ports)));
      if (!placed) return undefined;
      const { worker: node, lease } = placed;
      this.#assign(idOf(pod), {
        pod: essentialsOf(pod),
        node,
        resources: task.resources,
        ports,
        lease,
      });
      return node;
    } catch (error) {
      // A pod past one of the engine's limits waits, and `explain` says why.
      if (error instanceof TaskfitError) return undefined;
      throw error;
    }
  }

  /** Undefined if the pod fits now. */
  explain(request: PodRequest): Refusal | undefined {
    const unsupported = this.#refusedFieldOf(request.pod);
    if (unsupported)
      return {
        message: `taskfit does not support ${unsupported}, so it will not bind this pod`,
        reasonKey: unsupported,
      };
    try {
      return this.#explainFit(request);
    } catch (error) {
      if (!(error instanceof TaskfitError)) throw error;
      return { message: `taskfit cannot place this pod: ${error.message}`, reasonKey: error.code };
    }
  }

  #refusedFieldOf(pod: Pod): string | undefined {
    return this.#ignoresUnchecked ? undefined : this.uncheckedFieldOf(pod);
  }

  #explainFit(request: PodRequest): Refusal | undefined {
    const restrictions = this.#interPodRules.restrictionsOn(request.pod, request.ports);
    const explanation = this.#pool.explain(this.#withClusterRules(request, restrictions));
    const { verdict, message, reasons } = explanation;
    if (verdict === "now") return undefined;
    const notes = new Set(restrictions.filter(isRequired).map(describe));
    return {
      message: notes.size > 0 ? `${message}. In the selector, ${[...notes].join(", and ")}` : message,
      reasonKey: String(reasons.map(({ kind, name }) => `${kind} ${name}`).sort()),
      explanation,
    };
  }

  #assign(uid: string, tracked: TrackedPod): void {
    this.#pods.set(uid, tracked);
    this.#pool.add(tracked);
    this.#interPodRules.add(tracked);
  }

  /** The pod's task, with what depends on the rest of the cluster added. */
  #withClusterRules({ pod, task }: PodRequest, restrictions: Restriction[]): TaskSpec {
    this.#softTaints ??= [...new Set([...this.#nodes.values()].flatMap(({ softTaints }) => softTaints))];
    if (restrictions.length + this.#softTaints.length === 0) return task;
    const preferred = restrictions.filter((restriction) => !isRequired(restriction));
    const prefer = [
      ...(task.prefer ?? []),
      ...preferred.map((restriction) => ({ selector: allOf(requirementsOf(restriction)), weight: restriction.weight })),
      ...this.#softTaints.flatMap((key) => avoidanceOf(pod, key)),
    ];
    const selector = selectorOf(pod, restrictions.filter(isRequired).flatMap(requirementsOf));
    return { ...task, selector, prefer: prefer.slice(0, MAX_PREFERENCES) };
  }
}
