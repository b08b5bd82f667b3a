// Keeps room for a pod or a gang that later pods keep passing, so that they cannot starve it.
//
// The rules follow the library's queue, which cannot serve here: a task's selector is fixed when it is submitted, while
// a pod's changes with every pod and volume around it, and only the queue's own starts heed the room that it holds.
// Nor is the room written as a nomination, since an autoscaler adds no node for a pod that has one.

import type { KeptRoom } from "../manifests/cluster/nominations.js";
import type { HeldPod } from "../manifests/cluster/request.js";
import { isStillRoomFor, nodesOpenTo, passersOn, roomWithout, type Waiter } from "../manifests/cluster/starvation.js";
import type { Cluster } from "../manifests/index.js";
import { fullNameOf, idOf, type Pod, priorityOf } from "../manifests/objects.js";
import { groupKeyOf } from "./pod-group.js";
import { compareRanks, type QueuedPod, type Rank, shapeOf } from "./scheduling-queue.js";

/** How many pods are bound while one waits, before room is kept for it. It is the library's default. */
const PATIENCE = 16;
const SHORTEST_KEEP_MS = 15_000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** Searches are paid for by bindings, in pods taken off their nodes, so that their cost for each stays constant. */
const WORK_PER_BINDING = 32;
/** Listing this many nodes costs about as much as taking one pod off. */
const NODES_PER_WORK = 8;

export interface RoomKeeperHost {
  /** Undefined unless the pod waits for this scheduler. */
  rankOf(uid: string): Rank | undefined;
  /** Room that was kept is now open to all. */
  noteFreed(): void;
}

interface Keep extends KeptRoom {
  readonly rank: Rank;
  readonly nodes: ReadonlySet<string>;
  /** All the nodes that the waiter could use. */
  readonly wanted: ReadonlySet<string>;
  timer?: NodeJS.Timeout;
}

function overlap(few: ReadonlySet<string>, many: ReadonlySet<string>): boolean {
  return [...few].some((node) => many.has(node));
}

export class RoomKeeper {
  /** The times in these fields are counts of bindings. */
  #bindings = 0;
  #nextSearch = 0;
  /** By shape: when to search again for a waiter for which nothing was found. */
  readonly #futile = new Map<string, number>();
  /** By the gang's key, or the pod's uid. No two share a node, so no two wait for each other. */
  readonly #keeps = new Map<string, Keep>();
  readonly #cluster: Cluster;
  readonly #host: RoomKeeperHost;

  constructor(cluster: Cluster, host: RoomKeeperHost) {
    this.#cluster = cluster;
    this.#host = host;
  }

  noteBinding(): void {
    this.#bindings++;
  }

  /** For a pod, or a gang's members in their order, that has just found too little room. */
  consider(key: string, members: QueuedPod[], needed: number): void {
    const first = members[0] as QueuedPod;
    first.history.refusedAt ??= { bindings: this.#bindings, serial: this.#cluster.lastSerial };
    const { bindings, serial } = first.history.refusedAt;
    const isPasser = (held: HeldPod): boolean => held.serial > serial && held.priority <= priorityOf(first.pod);
    const waiter = { members, needed, isPasser };
    const keep = this.#keeps.get(key);
    const isNominated = this.#isNominated(first.pod);
    if (keep && !isNominated && isStillRoomFor(this.#cluster, keep.pods, waiter)) return;
    this.drop(key);
    if (!isNominated && this.#bindings >= Math.max(bindings + PATIENCE, this.#nextSearch)) this.#search(key, waiter);
  }

  drop(key: string): void {
    const keep = this.#keeps.get(key);
    if (!keep) return;
    clearTimeout(keep.timer);
    this.#keeps.delete(key);
    this.#cluster.nominations.deleteKept(keep);
    this.#host.noteFreed();
  }

  /** The pod waits no longer. */
  forget(uid: string): void {
    for (const [key, { pods }] of this.#keeps) {
      if (pods.some(({ id }) => id === uid)) this.drop(key);
    }
  }

  #isNominated(pod: Pod): boolean {
    return this.#cluster.nominations.nodeOf(idOf(pod)) !== undefined;
  }

  #search(key: string, waiter: Waiter<QueuedPod>): void {
    const first = waiter.members[0] as QueuedPod;
    const shape = shapeOf(first);
    if (this.#bindings < (this.#futile.get(shape) ?? 0)) return;
    const rank = this.#host.rankOf(first.uid) as Rank;
    const wanted = nodesOpenTo(this.#cluster, waiter);
    const passers = this.#hasRivalBefore(rank, wanted) ? [] : passersOn(this.#cluster, wanted, waiter);
    const pods = roomWithout(this.#cluster, passers, waiter);
    const work = waiter.members.length + wanted.size / NODES_PER_WORK + passers.flat().length;
    this.#nextSearch = Math.max(this.#nextSearch, this.#bindings - PATIENCE) + work / WORK_PER_BINDING;
    if (pods) this.#keep(key, waiter, { pods, rank, wanted });
    else this.#noteFutile(shape, work);
  }

  /** Of waiters that want the same nodes, only the first has room kept, so that few nodes stand idle. */
  #hasRivalBefore(rank: Rank, wanted: ReadonlySet<string>): boolean {
    return [...this.#keeps.values()].some((keep) => compareRanks(keep.rank, rank) < 0 && overlap(keep.nodes, wanted));
  }

  /** The more shapes there are, the longer each pauses, so that the searches reach those at the back too. */
  #noteFutile(shape: string, work: number): void {
    for (const [other, until] of this.#futile) {
      if (until <= this.#bindings) this.#futile.delete(other);
    }
    this.#futile.set(shape, this.#bindings + work * (0.5 + this.#futile.size / PATIENCE));
  }

  #keep(key: string, waiter: Waiter<QueuedPod>, found: Pick<Keep, "pods" | "rank" | "wanted">): void {
    const { pod, uid, history } = waiter.members[0] as QueuedPod;
    const nodes = new Set(found.pods.map(({ node }) => node));
    const owner = key === uid ? fullNameOf(pod) : `the PodGroup ${key}`;
    const isOwn = (other: Pod): boolean => groupKeyOf(other) === key || idOf(other) === key;
    // A gang that is bound in part comes before all, but that is no reason to keep a higher priority waiting.
    const bars = (other: Pod): boolean =>
      priorityOf(other) <= priorityOf(pod) && !isOwn(other) && this.#comesAfter(found.rank, other);
    for (const [other, { rank, wanted }] of this.#keeps) {
      if (compareRanks(found.rank, rank) < 0 && overlap(nodes, wanted)) this.drop(other);
    }
    const keep = { ...found, nodes, owner, bars };
    this.#keeps.set(key, keep);
    this.#cluster.nominations.addKept(keep);
    this.#watch(key, keep, waiter, Math.max(performance.now() - history.firstSeen, SHORTEST_KEEP_MS));
  }

  /** A nominee has had pods evicted for its room, and would evict more if it lost that. */
  #comesAfter(rank: Rank, pod: Pod): boolean {
    const other = this.#host.rankOf(idOf(pod));
    return other !== undefined && compareRanks(rank, other) < 0 && !this.#isNominated(pod);
  }

  /** The room is kept for as long as each period sees a passer leave it. */
  #watch(key: string, keep: Keep, waiter: Waiter, periodMs: number): void {
    const inTheWay = (): HeldPod[] => passersOn(this.#cluster, keep.nodes, waiter).flat();
    const before = inTheWay().length;
    const check = (): void => {
      const left = inTheWay();
      if (left.length < before) this.#watch(key, keep, waiter, periodMs);
      else this.#giveUp(key, left);
    };
    keep.timer = setTimeout(check, Math.min(periodMs, LONGEST_TIMER_MS)).unref();
  }

  /** They may never end, so from now on they count as having been there first, for every waiter. */
  #giveUp(key: string, longLived: HeldPod[]): void {
    for (const held of longLived) held.serial = 0;
    this.#nextSearch = Math.max(this.#nextSearch, this.#bindings + PATIENCE);
    this.drop(key);
  }
}
