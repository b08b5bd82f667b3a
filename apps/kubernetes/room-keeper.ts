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
import { SearchRation } from "./search-ration.js";

/** How many pods are bound while one waits, before room is kept for it. It is the library's default. */
const PATIENCE = 16;
const SHORTEST_KEEP_MS = 15_000;
/** The most that a first keep lasts with no passer leaving. It doubles with each that the waiter gives up. */
const FIRST_LONGEST_KEEP_MS = 2 * 3_600_000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** A waiter gets no room kept while those before it have this share of the nodes that it could use. */
const MOST_KEPT_SHARE = 1 / 32;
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

/** As long as it has waited, within bounds. Most of that time may have gone to a claim or to missing members. */
function periodOf(waiter: Waiter<QueuedPod>): number {
  const { firstSeen, refused } = (waiter.members[0] as QueuedPod).history;
  const longest = FIRST_LONGEST_KEEP_MS * 2 ** (refused?.keepsGivenUp ?? 0);
  return Math.min(Math.max(performance.now() - firstSeen, SHORTEST_KEEP_MS), longest);
}

export class RoomKeeper {
  readonly #ration = new SearchRation();
  /** By the gang's key, or the pod's uid. Each heeds only those before it, so no two wait for each other. */
  readonly #keeps = new Map<string, Keep>();
  readonly #cluster: Cluster;
  readonly #host: RoomKeeperHost;

  constructor(cluster: Cluster, host: RoomKeeperHost) {
    this.#cluster = cluster;
    this.#host = host;
  }

  noteBinding(): void {
    this.#ration.noteBinding();
  }

  /** For a pod, or a gang's members in their order, that has just found too little room. */
  consider(key: string, members: QueuedPod[], needed: number): void {
    const first = members[0] as QueuedPod;
    first.history.refused ??= {
      serial: this.#cluster.lastSerial,
      searchAfter: this.#ration.now + PATIENCE,
      keepsGivenUp: 0,
    };
    const { refused } = first.history;
    const { serial } = refused;
    const isPasser = (held: HeldPod): boolean => held.serial > serial && held.priority <= priorityOf(first.pod);
    const waiter = { members, needed, isPasser };
    const keep = this.#keeps.get(key);
    const isNominated = this.#isNominated(first.pod);
    if (keep && !isNominated && isStillRoomFor(this.#cluster, keep.pods, waiter)) return;
    this.drop(key);
    if (isNominated || !this.#ration.isOpen || this.#ration.now < refused.searchAfter) return;
    refused.searchAfter = this.#ration.pausedUntil(shapeOf(first));
    if (this.#ration.now >= refused.searchAfter) this.#search(key, waiter);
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
    const rank = this.#host.rankOf(first.uid) as Rank;
    const wanted = nodesOpenTo(this.#cluster, waiter);
    const passers = passersOn(this.#cluster, this.#nodesToKeepAmong(wanted, rank), waiter);
    const { room, lifted } = roomWithout(this.#cluster, passers, waiter);
    const work = waiter.members.length + wanted.size / NODES_PER_WORK + lifted;
    this.#ration.spend(work);
    if (room) this.#keep(key, waiter, { pods: room, rank, wanted });
    else this.#ration.noteFutile(shapeOf(first), rank, work);
  }

  #keptBefore(rank: Rank, wanted: ReadonlySet<string>): Set<string> {
    const earlier = [...this.#keeps.values()].filter((keep) => compareRanks(keep.rank, rank) < 0);
    return new Set(earlier.flatMap(({ nodes }) => [...nodes].filter((node) => wanted.has(node))));
  }

  #nodesToKeepAmong(wanted: ReadonlySet<string>, rank: Rank): string[] {
    const kept = this.#keptBefore(rank, wanted);
    return kept.size < wanted.size * MOST_KEPT_SHARE ? [...wanted].filter((node) => !kept.has(node)) : [];
  }

  #dropDisplacedBy(earlier: Keep): void {
    for (const [key, { rank, nodes, wanted }] of this.#keeps) {
      if (compareRanks(earlier.rank, rank) >= 0) continue;
      const isTaken = [...nodes].some((node) => earlier.nodes.has(node));
      if (isTaken || this.#keptBefore(rank, wanted).size >= wanted.size * MOST_KEPT_SHARE) this.drop(key);
    }
  }

  #keep(key: string, waiter: Waiter<QueuedPod>, found: Pick<Keep, "pods" | "rank" | "wanted">): void {
    const { pod, uid } = waiter.members[0] as QueuedPod;
    const nodes = new Set(found.pods.map(({ node }) => node));
    const owner = key === uid ? fullNameOf(pod) : `the PodGroup ${key}`;
    const isOwn = (other: Pod): boolean => groupKeyOf(other) === key || idOf(other) === key;
    // A gang that is bound in part comes before all, but that is no reason to keep a higher priority waiting.
    const bars = (other: Pod): boolean =>
      priorityOf(other) <= priorityOf(pod) && !isOwn(other) && this.#comesAfter(found.rank, other);
    const keep = { ...found, nodes, owner, bars };
    this.#keeps.set(key, keep);
    this.#cluster.nominations.addKept(keep);
    this.#dropDisplacedBy(keep);
    this.#watch(key, keep, waiter, periodOf(waiter));
  }

  #comesAfter(rank: Rank, pod: Pod): boolean {
    const other = this.#host.rankOf(idOf(pod));
    return other !== undefined && compareRanks(rank, other) < 0;
  }

  /** The room is kept for as long as each period sees a passer leave it. */
  #watch(key: string, keep: Keep, waiter: Waiter<QueuedPod>, periodMs: number): void {
    const inTheWay = (): HeldPod[] => passersOn(this.#cluster, keep.nodes, waiter).flat();
    const before = inTheWay().length;
    const check = (): void => {
      const left = inTheWay();
      if (left.length < before) this.#watch(key, keep, waiter, periodMs);
      else this.#giveUp(key, waiter, left);
    };
    keep.timer = setTimeout(check, Math.min(periodMs, LONGEST_TIMER_MS)).unref();
  }

  /** They may never end, so from now on they count as having been there first, for every waiter. */
  #giveUp(key: string, waiter: Waiter<QueuedPod>, longLived: HeldPod[]): void {
    const { refused } = (waiter.members[0] as QueuedPod).history;
    if (refused) refused.keepsGivenUp++;
    for (const held of longLived) held.serial = 0;
    this.#ration.pauseAll(PATIENCE);
    this.drop(key);
  }
}
