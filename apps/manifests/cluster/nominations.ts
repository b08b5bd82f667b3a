// Pending pods for which some scheduler is making room on a node. Pods of no higher priority must leave them that room.

import { MultiMap } from "../multimap.js";
import { idOf, type Pod } from "../objects.js";
import type { NodePool } from "./node-pool.js";
import { type HeldPod, heldPod, holdSame } from "./request.js";

export class Nominations {
  readonly #nominees = new Map<string, HeldPod>();
  /** By node: the nominees whose room is held in the pool at present. */
  readonly #counted = new MultiMap<string, HeldPod>();
  readonly #pool: NodePool;

  constructor(pool: NodePool) {
    this.#pool = pool;
  }

  get countedNodes(): number {
    return this.#counted.size;
  }

  ids(): Iterable<string> {
    return this.#nominees.keys();
  }

  nodeOf(id: string): string | undefined {
    return this.#nominees.get(id)?.node;
  }

  on(node: string): HeldPod[] {
    return [...this.#nominees.values()].filter((nominee) => nominee.node === node);
  }

  countedOn(node: string): ReadonlySet<HeldPod> {
    return this.#counted.get(node);
  }

  /** Returns whether anything has changed. */
  set(pod: Pod, node: string | undefined): boolean {
    if (!node) return this.delete(idOf(pod));
    const nominee = heldPod(pod, node);
    const before = this.#nominees.get(nominee.id);
    if (before && holdSame(before, nominee)) return false;
    this.delete(nominee.id);
    this.#nominees.set(nominee.id, nominee);
    return true;
  }

  delete(id: string): boolean {
    const nominee = this.#nominees.get(id);
    if (nominee) this.#setCounted(nominee, false);
    return this.#nominees.delete(id);
  }

  /** Holds room for these nominees and no others. Pods are tried by priority, so little changes from one to the next. */
  countOnly(isRival: (nominee: HeldPod) => boolean): void {
    for (const nominee of this.#nominees.values()) this.#setCounted(nominee, isRival(nominee));
  }

  #setCounted(nominee: HeldPod, isCounted: boolean): void {
    if (this.#counted.get(nominee.node).has(nominee) === isCounted) return;
    const change = isCounted ? "add" : "delete";
    this.#counted[change](nominee.node, nominee);
    this.#pool[change](nominee);
  }
}
