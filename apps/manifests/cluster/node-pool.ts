// The nodes, and what each pod on them holds, kept in an engine.

import {
  Engine,
  type Explanation,
  type GroupStrategy,
  type Placement,
  type Policy,
  type Resources,
  type Task,
  TaskfitError,
  type WorkerSpec,
  type WorkerState,
} from "taskfit";
import type { Labels } from "../objects.js";
import { decimalsFor } from "../specs.js";

export interface Allocation {
  readonly node: string;
  readonly resources: Resources | undefined;
  /** Set only while its node is in the engine. */
  lease: number | undefined;
}

export class NodePool {
  #engine: Engine;
  #decimals = decimalsFor([]);
  readonly #policy: Policy;
  readonly #workers = new Map<string, WorkerSpec>();
  /** The nodes that are in the engine. The others were left out, because they are past one of its limits. */
  readonly #inEngine = new Set<string>();
  /** By node. A pod may be seen before its node, and may outlive it. */
  readonly #allocations = new Map<string, Set<Allocation>>();
  /** By node: labels that follow from what it holds. */
  readonly #derivedLabels = new Map<string, Labels>();
  readonly #warn: (message: string) => void;

  constructor(policy: Policy, warn: (message: string) => void) {
    this.#warn = warn;
    this.#policy = policy;
    this.#engine = new Engine({ policy, decimals: this.#decimals });
  }

  get nodes(): number {
    return this.#inEngine.size;
  }

  workers(): WorkerState[] {
    return this.#engine.workers();
  }

  setNode(worker: WorkerSpec): void {
    const { id, ...change } = this.#withDerivedLabels(worker);
    this.#workers.set(id, worker);
    if (this.#inEngine.has(id)) this.#changeOrLeaveOut(id, () => this.#engine.updateWorker(id, change));
    else this.#addToEngine(id);
  }

  /** Replaces the labels that the node has besides its own. */
  setDerivedLabels(name: string, labels: Labels): void {
    if (JSON.stringify(labels) === JSON.stringify(this.#derivedLabels.get(name) ?? {})) return;
    if (Object.keys(labels).length > 0) this.#derivedLabels.set(name, labels);
    else this.#derivedLabels.delete(name);
    const worker = this.#workers.get(name);
    if (worker) this.setNode(worker);
  }

  deleteNode(name: string): void {
    this.#removeFromEngine(name);
    this.#workers.delete(name);
  }

  /** The caller records the placement with `add`, as an allocation that has its lease. */
  place(task: Task): Placement | null {
    return this.#engine.place(task);
  }

  /** Where `place` would put the task. */
  choose(task: Task): string | undefined {
    return this.#engine.candidates(task, 1)[0]?.worker;
  }

  /** A node for each task, such that all fit at once, in one domain of `within` if that is given. Nothing is held. */
  chooseForGroup(tasks: Task[], within?: string): string[] | undefined {
    const strategy: GroupStrategy = this.#policy === "least-loaded" ? "spread" : "pack";
    const placements = this.#engine.placeGroup(tasks, strategy, within === undefined ? undefined : { within });
    if (placements) this.#engine.releaseAll(placements.map(({ lease }) => lease));
    return placements?.map(({ worker }) => worker);
  }

  totals(): ReturnType<Engine["totals"]> {
    return this.#engine.totals();
  }

  explain(task: Task): Explanation {
    return this.#engine.explain(task);
  }

  add(allocation: Allocation): void {
    const { node } = allocation;
    const others = this.#allocations.get(node);
    if (others) others.add(allocation);
    else this.#allocations.set(node, new Set([allocation]));
    if (allocation.lease === undefined && this.#inEngine.has(node))
      this.#changeOrLeaveOut(node, () => this.#adopt(allocation));
  }

  delete(allocation: Allocation): void {
    const { node, lease } = allocation;
    const others = this.#allocations.get(node);
    others?.delete(allocation);
    if (others?.size === 0) this.#allocations.delete(node);
    allocation.lease = undefined;
    if (lease !== undefined) this.#engine.release(lease);
    else this.#addToEngine(node);
  }

  #withDerivedLabels(worker: WorkerSpec): WorkerSpec {
    const derived = this.#derivedLabels.get(worker.id);
    return derived ? { ...worker, labels: { ...worker.labels, ...derived } } : worker;
  }

  #adopt(allocation: Allocation): void {
    allocation.lease = this.#engine.adopt({ resources: allocation.resources }, allocation.node).lease;
  }

  #addToEngine(name: string): void {
    const worker = this.#workers.get(name);
    if (!worker) return;
    this.#changeOrLeaveOut(name, () => {
      this.#engine.addWorker(this.#withDerivedLabels(worker));
      this.#inEngine.add(name);
      for (const allocation of this.#allocations.get(name) ?? []) this.#adopt(allocation);
    });
  }

  #removeFromEngine(name: string): void {
    if (this.#inEngine.delete(name)) this.#engine.removeWorker(name);
    for (const allocation of this.#allocations.get(name) ?? []) allocation.lease = undefined;
  }

  /** If the engine refuses the change, the node is left out and gets no pods. The rest of the cluster goes on. */
  #changeOrLeaveOut(name: string, change: () => void): void {
    try {
      change();
    } catch (error) {
      if (!(error instanceof TaskfitError)) throw error;
      this.#removeFromEngine(name);
      if (!this.#rebuildForRange()) this.#warn(`Leaving out node ${name}: ${error.message}`);
    }
  }

  /** An engine's ranges are fixed when it is made, so a new resource with very large amounts needs a new engine. */
  #rebuildForRange(): boolean {
    const wanted = decimalsFor(this.#workers.values());
    if (Object.keys(wanted).every((name) => name in this.#decimals)) return false;
    this.#decimals = wanted;
    for (const name of this.#workers.keys()) this.#removeFromEngine(name);
    this.#engine = new Engine({ policy: this.#policy, decimals: wanted });
    for (const name of this.#workers.keys()) this.#addToEngine(name);
    return true;
  }
}
