// Kubernetes' pods on its nodes, through the model of a cluster that `taskfit kubernetes` schedules with.

import type { Explanation, Policy, WorkerState } from "taskfit";
import type { PodFacts } from "../../files/index.js";
import { Cluster, type Node, type Pod, type PodRequest, requestOf } from "../../manifests/index.js";
import { MAX_BATCH } from "../../support/limits.js";
import { printable } from "../../support/text.js";
import type { Inputs } from "../inputs.js";
import { uncheckedNotes } from "../pods.js";
import { Assignments } from "./assignments.js";
import { EngineScheduler, FITS_NOW } from "./engine-scheduler.js";
import { causeOf, explanationsFor, type Refusal } from "./reasons.js";
import type { Scheduler } from "./scheduler.js";

const OTHER_PODS = "its rules on other pods leave it no node";
const UNEXPLAINED: Refusal = { cause: "no node can take it", reason: "no node can take it" };

/** A real node always says how many pods it takes. One that was written by hand may not, and then takes any number. */
function withPodLimit(node: Node): Node {
  const allocatable = node.status?.allocatable ?? node.status?.capacity;
  return { ...node, status: { ...node.status, allocatable: { pods: MAX_BATCH, ...allocatable } } };
}

/** Whether placing other pods could let it in. */
function dependsOnOthers({ spec }: Pod): boolean {
  return Boolean(spec.topologySpreadConstraints?.length || spec.affinity?.podAffinity);
}

export class ClusterScheduler implements Scheduler {
  readonly #cluster: Cluster;
  readonly #inputs: Inputs;
  readonly #policy: Policy;
  readonly #assignments: Assignments;
  readonly #warnings: string[] = [];
  /** A workload's replicas share one. */
  readonly #requests = new Map<PodFacts, PodRequest>();

  constructor(inputs: Inputs, policy: Policy, assignments: Assignments) {
    this.#cluster = new Cluster({ policy, ignoreUnchecked: true, warn: (message) => this.#warnings.push(message) });
    this.#inputs = inputs;
    this.#policy = policy;
    this.#assignments = assignments;
    for (const node of inputs.workers.nodes ?? []) this.#cluster.setNode(withPodLimit(node));
  }

  adopt(index: number, worker: string): void {
    this.#cluster.setBound(this.#requestAt(index).pod, worker);
    this.#assignments.record(index, { worker });
  }

  offer(indices: readonly number[]): void {
    for (const index of indices) this.#reserve(index);
  }

  /** The engine's search proposes a node for each pod. The cluster's rules have the last word. */
  optimize(indices: readonly number[]): void {
    const proposed = new Assignments(this.#inputs.tasks.specs.length);
    const search = new EngineScheduler(this.#inputs, this.#policy, proposed);
    for (const [index, worker] of this.#assignments.workers.entries()) {
      if (worker !== undefined) search.adopt(index, worker);
    }
    search.optimize(indices);
    this.offer(
      indices.filter(
        (index) => proposed.workers[index] === undefined || !this.#reserve(index, proposed.workers[index]),
      ),
    );
  }

  retry(indices: readonly number[]): void {
    let waiting = indices.filter((index) => dependsOnOthers(this.#factsAt(index).object));
    for (let before = Infinity; waiting.length < before; waiting = waiting.filter((index) => !this.#reserve(index)))
      before = waiting.length;
  }

  explain(index: number): Explanation {
    const { message = FITS_NOW, explanation } = this.#cluster.explain(this.#requestAt(index)) ?? {};
    return { reasons: [], verdict: message === FITS_NOW ? "now" : "infeasible", ...explanation, message };
  }

  refusalsOf(indices: readonly number[]): (Refusal | undefined)[] {
    const { workers, tasks } = this.#inputs;
    const refusals = new Array<Refusal | undefined>(tasks.specs.length);
    const known = new Map<unknown, Refusal>();
    const limit = explanationsFor(workers.specs.length);
    for (const index of indices) {
      const spec = tasks.specs[index];
      if (!known.has(spec) && known.size < limit) known.set(spec, this.#refusalOf(index));
      refusals[index] = known.get(spec) ?? UNEXPLAINED;
    }
    return refusals;
  }

  workers(ids?: ReadonlySet<string>): WorkerState[] {
    return this.#cluster.workers().filter(({ id }) => ids?.has(id) ?? true);
  }

  notes(isKept: (index: number) => boolean): string[] {
    const fieldOf = ({ object }: PodFacts, index: number): string | undefined =>
      isKept(index) ? undefined : this.#cluster.uncheckedFieldOf(object);
    return [...this.#warnings.map(printable), ...uncheckedNotes(this.#inputs.tasks, fieldOf)];
  }

  #factsAt(index: number): PodFacts {
    return this.#inputs.tasks.pods.get(index) as PodFacts;
  }

  #requestAt(index: number): PodRequest {
    const facts = this.#factsAt(index);
    const worker = this.#inputs.tasks.specs[index]?.worker;
    const request = this.#requests.get(facts) ?? requestOf(facts.object);
    this.#requests.set(facts, request);
    const pod = { ...request.pod, metadata: { ...request.pod.metadata, uid: this.#inputs.tasks.ids[index] } };
    return { ...request, pod, task: worker === undefined ? request.task : { ...request.task, worker } };
  }

  #reserve(index: number, on?: string): boolean {
    const worker = this.#cluster.reserve(
      this.#requestAt(index),
      on === undefined ? undefined : { node: on, strength: "only" },
    );
    if (worker !== undefined) this.#assignments.record(index, { worker });
    return worker !== undefined;
  }

  #refusalOf(index: number): Refusal {
    const { message: reason = FITS_NOW, explanation } = this.#cluster.explain(this.#requestAt(index)) ?? {};
    if (!explanation) return { cause: reason, reason };
    // The cluster adds to the engine's message when it has put rules on other pods into the selector.
    const isByOthers = reason !== explanation.message && explanation.reasons.some(({ kind }) => kind === "selector");
    const hasRoom = explanation.reasons.every(({ kind }) => kind !== "busy" && kind !== "max-tasks");
    return { cause: isByOthers && hasRoom ? OTHER_PODS : causeOf(explanation), reason };
  }
}
