// Each PodGroup's members, and whether enough of them can start.

import { reserveGang } from "../manifests/cluster/gang.js";
import { isRefusal, type Refusal, refusal } from "../manifests/cluster/refusal.js";
import type { GangDomain } from "../manifests/cluster/request.js";
import type { Cluster } from "../manifests/index.js";
import { MultiMap } from "../manifests/multimap.js";
import type { Pod } from "../manifests/objects.js";
import { Table } from "../manifests/table.js";
import { showName } from "../support/text.js";
import { groupKeyOf, type PodGroup, type Quorum, quorumOf, withinOf } from "./pod-group.js";
import type { QueuedPod } from "./scheduling-queue.js";

function about(key: string, reason: Refusal): Refusal {
  return { ...reason, message: `The PodGroup ${key} ${reason.message}` };
}

interface Membership {
  key: string;
  /** The group with the pod's controller. A later Job may use the same PodGroup, and starts afresh. */
  run: string;
}

function membershipOf({ metadata }: Pod, key: string): Membership {
  return { key, run: `${key} ${metadata.ownerReferences?.find(({ controller }) => controller)?.uid}` };
}

export class Gangs {
  readonly groups = new Table<PodGroup>("namespace");
  /** Uids by group. The bound ones are any scheduler's, and the pending ones are this one's. */
  readonly #bound = new MultiMap<string, string>();
  readonly #pending = new MultiMap<string, string>();
  /** Uids by run. */
  readonly #succeeded = new MultiMap<string, string>();
  readonly #memberships = new Map<string, Membership>();
  /** The groups that have had their quorum, for as long as any member stays bound. */
  readonly #wereWhole = new Set<string>();
  readonly #cluster: Cluster;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** For a pod that is bound, has succeeded, or waits for this scheduler. One that is being deleted is no member. */
  setMember(pod: Pod): void {
    const uid = pod.metadata.uid as string;
    const key = groupKeyOf(pod);
    const earlierKey = this.#remove(uid);
    if (key !== undefined && !pod.metadata.deletionTimestamp) this.#add(pod, uid, membershipOf(pod, key));
    this.#forgetIfEnded(earlierKey);
  }

  /** Gives the key of the group that it was in. */
  deleteMember(uid: string): string | undefined {
    const key = this.#remove(uid);
    this.#forgetIfEnded(key);
    return key;
  }

  membersOtherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#memberships.keys()].filter((uid) => !uids.has(uid));
  }

  /** The pending members that hold no room. */
  waitingIn(key: string): string[] {
    return [...this.#pending.get(key)].filter((uid) => !this.#cluster.held(uid));
  }

  /** Enough are bound, or have succeeded, that the rest go one by one. */
  hasQuorum(key: string): boolean {
    const size = this.#startedIn(key);
    const group = size > 0 ? this.groups.get(key) : undefined;
    const quorum = group && quorumOf(group);
    return typeof quorum === "object" && size >= quorum.minMember;
  }

  /** Some are bound, and too few. */
  isPartlyBound(key: string): boolean {
    return this.#bound.get(key).size > 0 && !this.hasQuorum(key);
  }

  /**
   * Its start was cut short, as by a crash, so it holds room for nothing until the rest follow. With `mayHaveBegun`, a
   * binding was sent that the watch may not show yet.
   */
  isCutShort(key: string | undefined, mayHaveBegun = false): boolean {
    if (key === undefined || !this.groups.get(key)) return false;
    const hasRun = this.#wereWhole.has(key) || this.#succeededIn(key) > 0 || this.hasQuorum(key);
    return !hasRun && (mayHaveBegun || this.#bound.get(key).size > 0);
  }

  /** For a group that keeps to one domain. It is that of the members that hold room, if any do. */
  domainOf(key: string): GangDomain | undefined {
    return this.#domainBy(key, (uid) => this.#cluster.held(uid)?.node);
  }

  /** Until it has a domain, a member's nomination gives one, so that all its evictions serve the same domain. */
  domainToEvictIn(key: string): GangDomain | undefined {
    const held = this.domainOf(key);
    if (!held || held.value !== undefined) return held;
    return this.#domainBy(key, (uid) => this.#cluster.nominations.nodeOf(uid));
  }

  /** How many of the waiting members must get room at once, or why none may yet. */
  neededOf(key: string, waiting: QueuedPod[]): number | Refusal {
    const group = this.groups.get(key);
    if (!group) return about(key, refusal("does not exist"));
    const quorum = quorumOf(group);
    if (typeof quorum === "string") return about(key, refusal(`is not valid: ${quorum}`));
    const members = this.#startedIn(key) + this.#pending.get(key).size;
    const count = { message: `has ${members} of its ${quorum.minMember} members`, reasonKey: "too few members" };
    if (members < quorum.minMember) return about(key, count);
    const holding = members - waiting.length;
    const lacking = holding === 0 ? this.#lackingFor(quorum, waiting[0] as QueuedPod) : undefined;
    if (lacking === undefined) return Math.max(quorum.minMember - holding, 1);
    return about(key, refusal(`needs more ${showName(lacking)} than is free, by its minResources`));
  }

  /** Reserves that many, and as many more as fit, or none. */
  reserve(key: string, waiting: QueuedPod[], needed: number): Map<QueuedPod, string> | Refusal {
    const result = reserveGang(this.#cluster, waiting, needed);
    return isRefusal(result) ? about(key, result) : result;
  }

  #domainBy(key: string, nodeOf: (uid: string) => string | undefined): GangDomain | undefined {
    const label = withinOf(this.groups.get(key));
    if (label === undefined) return undefined;
    for (const uids of [this.#bound.get(key), this.#pending.get(key)]) {
      for (const uid of uids) {
        const node = nodeOf(uid);
        const value = node === undefined ? undefined : this.#cluster.domainOf(node, label);
        if (value !== undefined) return { key: label, value };
      }
    }
    return { key: label, value: undefined };
  }

  #startedIn(key: string): number {
    return this.#bound.get(key).size + this.#succeededIn(key);
  }

  /** Of the run whose members wait, or else of the one whose members are bound. */
  #succeededIn(key: string): number {
    const [pending] = this.#pending.get(key);
    const [bound] = this.#bound.get(key);
    const member = this.#memberships.get(pending ?? bound ?? "");
    return member ? this.#succeeded.get(member.run).size : 0;
  }

  #add({ spec, status }: Pod, uid: string, membership: Membership): void {
    this.#memberships.set(uid, membership);
    if (status?.phase === "Succeeded") this.#succeeded.add(membership.run, uid);
    else (spec.nodeName ? this.#bound : this.#pending).add(membership.key, uid);
  }

  #remove(uid: string): string | undefined {
    const membership = this.#memberships.get(uid);
    if (!membership) return undefined;
    const { key, run } = membership;
    if (this.hasQuorum(key)) this.#wereWhole.add(key);
    this.#memberships.delete(uid);
    this.#bound.delete(key, uid);
    this.#pending.delete(key, uid);
    this.#succeeded.delete(run, uid);
    return key;
  }

  #forgetIfEnded(key: string | undefined): void {
    if (key !== undefined && this.#bound.get(key).size === 0) this.#wereWhole.delete(key);
  }

  #lackingFor({ minResources }: Quorum, member: QueuedPod): string | undefined {
    if (minResources.length === 0) return undefined;
    const free = new Map(Object.entries(this.#cluster.freeFor(member)));
    return minResources.find(([name, amount]) => amount > Math.max(free.get(name) ?? 0, 0))?.[0];
  }
}
