// What is known of the cluster, and where a pod can go in it. Nothing here talks to the API server.

import { type Policy, TaskfitError, type TaskSpec } from "taskfit";
import { requestsOf } from "../../manifests/amounts.js";
import { allOf, avoidanceOf, selectorOf, softTaintsOf } from "../../manifests/node-rules.js";
import type { Node, Pod, Requirement } from "../../manifests/objects.js";
import { type HostPort, hostPortsOf } from "../../manifests/pod-rules.js";
import { taskOf, workerOf } from "../../manifests/specs.js";
import { unsupportedFieldOf } from "../../manifests/unsupported.js";
import { formatCount } from "../../support/format.js";
import { MAX_PREFERENCES } from "../../support/limits.js";
import { showName } from "../../support/text.js";
import { type Holding, Ledger } from "./ledger.js";
import { type Neighbour, Neighbours, type Restriction } from "./neighbours.js";
import { Topology } from "./topology.js";

/** A pod that wants a node, translated once. */
export interface Request {
  readonly pod: Pod;
  readonly task: TaskSpec;
  readonly ports: HostPort[];
  readonly unsupported: string | undefined;
}

/** Why a pod has no node. `gist` is the same for messages that differ only in their counts. */
export interface Refusal {
  message: string;
  gist: string;
}

type Resident = Holding & Neighbour;

const NO_RULES: Pod["spec"] = {};

export function requestOf(pod: Pod): Request {
  return { pod, task: taskOf(pod), ports: hostPortsOf(pod), unsupported: unsupportedFieldOf(pod) };
}

/** All that later decisions need of a pod on a node, since a cluster has very many. */
function essentialsOf(pod: Pod): Pod {
  const { name, namespace, labels, deletionTimestamp } = pod.metadata;
  const podAntiAffinity = pod.spec.affinity?.podAntiAffinity;
  const spec = podAntiAffinity ? { affinity: { podAntiAffinity } } : NO_RULES;
  return { metadata: { name, namespace, labels, deletionTimestamp }, spec };
}

function fingerprintOf({ node, resources, pod }: Resident): string {
  return JSON.stringify([node, resources, pod.metadata]);
}

function requirementsOf({ key, closed, needsKey }: Restriction): Requirement[] {
  const avoids = closed.length > 0 ? [{ key, operator: "NotIn", values: closed }] : [];
  return needsKey ? [...avoids, { key, operator: "Exists" }] : avoids;
}

function isRequired({ weight }: Restriction): boolean {
  return weight === undefined;
}

function describe({ cause, key, closed }: Restriction): string {
  if (closed.length === 0) return `${cause} needs the label ${showName(key)}`;
  return `${cause} rules out ${formatCount(closed.length)} ${closed.length === 1 ? "value" : "values"} of ${showName(key)}`;
}

export class Cluster {
  readonly #ledger: Ledger;
  readonly #topology = new Topology();
  /** By name. Most updates to a node are heartbeats, which leave its fingerprint as it was. */
  readonly #nodes = new Map<string, { uid: string; fingerprint: string; softTaints: string[] }>();
  /** By uid. */
  readonly #residents = new Map<string, Resident>();
  readonly #neighbours = new Neighbours(this.#topology, this.#residents);
  /** The keys of all nodes' PreferNoSchedule taints, once worked out. */
  #softTaints: string[] | undefined;

  constructor(policy: Policy) {
    this.#ledger = new Ledger(policy);
  }

  get usableNodes(): number {
    return this.#ledger.nodes;
  }

  get heldPods(): number {
    return this.#residents.size;
  }

  nodesOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#nodes].filter(([, { uid }]) => !uids.has(uid)).map(([name]) => name);
  }

  podsOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#residents.keys()].filter((uid) => !uids.has(uid));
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
    this.#ledger.setNode(worker);
    this.#topology.setNode(node);
    return true;
  }

  deleteNode(name: string): void {
    this.#nodes.delete(name);
    this.#softTaints = undefined;
    this.#ledger.deleteNode(name);
    this.#topology.deleteNode(name);
  }

  /** Counts a pod that is bound, whether or not it fits. */
  setBound(pod: Pod, node: string): "added" | "changed" | "same" {
    const uid = pod.metadata.uid as string;
    const resources = requestsOf(pod);
    const resident = { pod: essentialsOf(pod), node, resources, ports: hostPortsOf(pod), lease: undefined };
    const before = this.#residents.get(uid);
    if (before && fingerprintOf(before) === fingerprintOf(resident)) return "same";
    this.release(uid);
    this.#settle(uid, resident);
    return before ? "changed" : "added";
  }

  /** Returns whether the pod held anything. */
  release(uid: string): boolean {
    const resident = this.#residents.get(uid);
    if (!resident) return false;
    this.#residents.delete(uid);
    this.#ledger.delete(resident);
    this.#neighbours.delete(resident);
    return true;
  }

  /** Chooses a node, and holds room on it until `release`. */
  reserve(request: Request): string | undefined {
    const { pod, task, ports, unsupported } = request;
    if (unsupported) return undefined;
    try {
      const placed = this.#ledger.place(this.#inContext(request, this.#neighbours.restrictionsOn(pod, ports)));
      if (!placed) return undefined;
      const { worker: node, lease } = placed;
      this.#settle(pod.metadata.uid as string, {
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
  explain(request: Request): Refusal | undefined {
    const { unsupported } = request;
    if (unsupported)
      return { message: `taskfit does not support ${unsupported}, so it will not bind this pod`, gist: unsupported };
    try {
      return this.#explainFit(request);
    } catch (error) {
      if (!(error instanceof TaskfitError)) throw error;
      return { message: `taskfit cannot place this pod: ${error.message}`, gist: error.code };
    }
  }

  #explainFit(request: Request): Refusal | undefined {
    const restrictions = this.#neighbours.restrictionsOn(request.pod, request.ports);
    const { verdict, message, reasons } = this.#ledger.explain(this.#inContext(request, restrictions));
    if (verdict === "now") return undefined;
    const notes = new Set(restrictions.filter(isRequired).map(describe));
    return {
      message: notes.size > 0 ? `${message}. In the selector, ${[...notes].join(", and ")}` : message,
      gist: String(reasons.map(({ kind, name }) => `${kind} ${name}`).sort()),
    };
  }

  #settle(uid: string, resident: Resident): void {
    this.#residents.set(uid, resident);
    this.#ledger.add(resident);
    this.#neighbours.add(resident);
  }

  /** The pod's task, with what depends on the rest of the cluster added. */
  #inContext({ pod, task }: Request, restrictions: Restriction[]): TaskSpec {
    this.#softTaints ??= [...new Set([...this.#nodes.values()].flatMap(({ softTaints }) => softTaints))];
    if (restrictions.length + this.#softTaints.length === 0) return task;
    const wishes = restrictions.filter((restriction) => !isRequired(restriction));
    const prefer = [
      ...(task.prefer ?? []),
      ...wishes.map((wish) => ({ selector: allOf(requirementsOf(wish)), weight: wish.weight })),
      ...this.#softTaints.flatMap((key) => avoidanceOf(pod, key)),
    ];
    const selector = selectorOf(pod, restrictions.filter(isRequired).flatMap(requirementsOf));
    return { ...task, selector, prefer: prefer.slice(0, MAX_PREFERENCES) };
  }
}
