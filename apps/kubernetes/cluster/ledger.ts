// The nodes, and what each pod on them holds, kept in an engine.

import {
  Engine,
  type Explanation,
  type Placement,
  type Policy,
  type Resources,
  type Task,
  TaskfitError,
  type WorkerSpec,
} from "taskfit";
import { decimalsFor } from "../../manifests/specs.js";
import { log } from "../log.js";

export interface Holding {
  readonly node: string;
  readonly resources: Resources | undefined;
  /** Only while its node is in the engine. */
  lease: number | undefined;
}

export class Ledger {
  #engine: Engine;
  #decimals = decimalsFor([]);
  readonly #policy: Policy;
  readonly #workers = new Map<string, WorkerSpec>();
  /** Those of the workers that the engine has. The rest are past one of its limits. */
  readonly #counted = new Set<string>();
  /** By node. Pods can be heard of before their node, and can outlive it. */
  readonly #holdings = new Map<string, Set<Holding>>();

  constructor(policy: Policy) {
    this.#policy = policy;
    this.#engine = new Engine({ policy, decimals: this.#decimals });
  }

  get nodes(): number {
    return this.#counted.size;
  }

  setNode(worker: WorkerSpec): void {
    const { id, ...change } = worker;
    this.#workers.set(id, worker);
    if (this.#counted.has(id)) this.#attempt(id, () => this.#engine.updateWorker(id, change));
    else this.#count(id);
  }

  deleteNode(name: string): void {
    this.#uncount(name);
    this.#workers.delete(name);
  }

  /** Follow a placement with `add`, for a holding that has its lease. */
  place(task: Task): Placement | null {
    return this.#engine.place(task);
  }

  explain(task: Task): Explanation {
    return this.#engine.explain(task);
  }

  add(holding: Holding): void {
    const { node } = holding;
    const others = this.#holdings.get(node);
    if (others) others.add(holding);
    else this.#holdings.set(node, new Set([holding]));
    if (holding.lease === undefined && this.#counted.has(node)) this.#attempt(node, () => this.#adopt(holding));
  }

  delete(holding: Holding): void {
    const { node, lease } = holding;
    const others = this.#holdings.get(node);
    others?.delete(holding);
    if (others?.size === 0) this.#holdings.delete(node);
    if (lease !== undefined) this.#engine.release(lease);
    else this.#count(node);
  }

  #adopt(holding: Holding): void {
    holding.lease = this.#engine.adopt({ resources: holding.resources }, holding.node).lease;
  }

  #count(name: string): void {
    const worker = this.#workers.get(name);
    if (!worker) return;
    this.#attempt(name, () => {
      this.#engine.addWorker(worker);
      this.#counted.add(name);
      for (const holding of this.#holdings.get(name) ?? []) this.#adopt(holding);
    });
  }

  #uncount(name: string): void {
    if (this.#counted.delete(name)) this.#engine.removeWorker(name);
    for (const holding of this.#holdings.get(name) ?? []) holding.lease = undefined;
  }

  /** A node that cannot be counted in full gets no pods, and the rest of the cluster goes on. */
  #attempt(name: string, change: () => void): void {
    try {
      change();
    } catch (error) {
      if (!(error instanceof TaskfitError)) throw error;
      this.#uncount(name);
      if (!this.#widen()) log(`Leaving out node ${name}: ${error.message}`);
    }
  }

  /** An engine's ranges are fixed when it is made, so a new resource with very large amounts needs a new one. */
  #widen(): boolean {
    const wanted = decimalsFor(this.#workers.values());
    if (Object.keys(wanted).every((name) => name in this.#decimals)) return false;
    this.#decimals = wanted;
    for (const name of this.#workers.keys()) this.#uncount(name);
    this.#engine = new Engine({ policy: this.#policy, decimals: wanted });
    for (const name of this.#workers.keys()) this.#count(name);
    return true;
  }
}
