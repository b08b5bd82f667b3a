// Pending pods to which others must leave room on a node: those for which some scheduler is making room, against pods of
// no higher priority, and those for which this one keeps room.

import { plural } from "../../support/format.js";
import { MultiMap } from "../multimap.js";
import { idOf, type Pod, priorityOf } from "../objects.js";
import type { NodePool } from "./node-pool.js";
import { type HeldPod, heldPod, holdSame } from "./request.js";

export interface KeptRoom {
  /** For people. */
  readonly owner: string;
  readonly pods: HeldPod[];
  /** Whether this pod must leave the room alone, other than on a node to which it is nominated. */
  bars(pod: Pod): boolean;
}

const NO_ROOM: readonly HeldPod[] = [];

export class Nominations {
  readonly #nominees = new Map<string, HeldPod>();
  /** With the part of each that is held in the pool at present. */
  readonly #kept = new Map<KeptRoom, readonly HeldPod[]>();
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

  addKept(room: KeptRoom): void {
    this.#kept.set(room, NO_ROOM);
  }

  deleteKept(room: KeptRoom): void {
    this.#setKeptCounted(room, NO_ROOM);
    this.#kept.delete(room);
  }

  /** Holds just the room that this pod must leave. Pods are tried in order, so little changes from one to the next. */
  countRivalsOf(pod: Pod, hasRoom: (id: string) => boolean, heedsKeptRoom: boolean): void {
    for (const nominee of this.#nominees.values()) {
      const { id, priority } = nominee;
      this.#setCounted(nominee, priority >= priorityOf(pod) && id !== idOf(pod) && !hasRoom(id));
    }
    for (const room of this.#kept.keys())
      this.#setKeptCounted(room, heedsKeptRoom ? this.#partBarredTo(pod, room) : NO_ROOM);
  }

  /** Sentences about the room that is held at present. */
  describeCounted(): string[] {
    const counted = [...this.#nominees.values()].filter((nominee) => this.countedOn(nominee.node).has(nominee));
    const { size } = new Set(counted.map(({ node }) => node));
    const owners = [...this.#kept].filter(([, part]) => part.length > 0).map(([{ owner }]) => owner);
    return [
      ...(size > 0 ? [`Room on ${plural(size, "node")} is kept for nominated pods`] : []),
      ...(owners.length === 1 ? [`Room is kept for ${owners[0]}, which comes first`] : []),
      ...(owners.length > 1 ? [`Room is kept for ${owners[0]} and ${owners.length - 1} more, which come first`] : []),
    ];
  }

  /** A nominee has had pods evicted for its room on that node, and would evict more if it lost that. */
  #partBarredTo(pod: Pod, room: KeptRoom): readonly HeldPod[] {
    if (!room.bars(pod)) return NO_ROOM;
    const nominated = this.nodeOf(idOf(pod));
    return nominated === undefined ? room.pods : room.pods.filter(({ node }) => node !== nominated);
  }

  #setKeptCounted(room: KeptRoom, part: readonly HeldPod[]): void {
    const before = this.#kept.get(room) ?? NO_ROOM;
    if (before === part) return;
    this.#kept.set(room, part);
    for (const held of before) this.#setCounted(held, false);
    for (const held of part) this.#setCounted(held, true);
  }

  #setCounted(nominee: HeldPod, isCounted: boolean): void {
    if (this.#counted.get(nominee.node).has(nominee) === isCounted) return;
    const change = isCounted ? "add" : "delete";
    this.#counted[change](nominee.node, nominee);
    this.#pool[change](nominee);
  }
}
