// The pods that name this scheduler and have no node yet, and whose turn is next.

import type { Pod } from "../manifests/objects.js";
import { type Request, requestOf } from "./cluster/cluster.js";

/** What outlasts each version of a pod. */
interface History {
  readonly arrival: number;
  failedBinds: number;
  /** On the clock of `performance.now`. */
  notBefore: number;
  /** The gist of the last event that said why it waits. */
  told: string | undefined;
}

/** One version of a pod. A newer one takes its place, and whatever still holds the old one must drop it. */
export interface Ticket extends Request {
  readonly uid: string;
  readonly history: History;
}

export function priorityOf({ pod }: Ticket): number {
  return pod.spec.priority ?? 0;
}

/** Higher priority, then the older, then the first heard of. The next pod sorts last. */
function byTurn(a: Ticket, b: Ticket): number {
  const aCreated = a.pod.metadata.creationTimestamp ?? "";
  const bCreated = b.pod.metadata.creationTimestamp ?? "";
  const byAge = aCreated === bCreated ? b.history.arrival - a.history.arrival : aCreated < bCreated ? 1 : -1;
  return priorityOf(a) - priorityOf(b) || byAge;
}

export class Backlog {
  #arrivals = 0;
  #ready: Ticket[] = [];
  #isSorted = true;
  readonly #tickets = new Map<string, Ticket>();
  /** Pods that fit nowhere when last tried. Those with a spread constraint may fit when another pod lands. */
  readonly #parked = new Set<Ticket>();
  readonly #parkedOnSkew = new Set<Ticket>();
  /** Those of the two sets whose pods get a turn at the next `unpark`. */
  readonly #woken = new Set<Set<Ticket>>();

  get size(): number {
    return this.#tickets.size;
  }

  get unschedulable(): number {
    return this.#parked.size + this.#parkedOnSkew.size;
  }

  get hasReady(): boolean {
    return this.#ready.length > 0 || [...this.#woken].some(({ size }) => size > 0);
  }

  get(uid: string): Ticket | undefined {
    return this.#tickets.get(uid);
  }

  otherThan(uids: ReadonlySet<string>): string[] {
    return [...this.#tickets.keys()].filter((uid) => !uids.has(uid));
  }

  isCurrent(ticket: Ticket): boolean {
    return this.#tickets.get(ticket.uid) === ticket;
  }

  isParked(ticket: Ticket): boolean {
    return this.#parked.has(ticket) || this.#parkedOnSkew.has(ticket);
  }

  /** Replaces any earlier ticket of the pod. The new one has no turn until `enqueue`. */
  issue(pod: Pod): Ticket {
    const uid = pod.metadata.uid as string;
    const fresh = { arrival: this.#arrivals++, failedBinds: 0, notBefore: 0, told: undefined };
    const ticket = { uid, history: this.#tickets.get(uid)?.history ?? fresh, ...requestOf(pod) };
    this.delete(uid);
    this.#tickets.set(uid, ticket);
    return ticket;
  }

  delete(uid: string): void {
    const ticket = this.#tickets.get(uid);
    if (!ticket) return;
    this.#tickets.delete(uid);
    this.#parked.delete(ticket);
    this.#parkedOnSkew.delete(ticket);
  }

  enqueue(ticket: Ticket): void {
    this.#ready.push(ticket);
    this.#isSorted = false;
  }

  next(): Ticket | undefined {
    if (!this.#isSorted) this.#ready = this.#ready.filter((ticket) => this.isCurrent(ticket)).sort(byTurn);
    this.#isSorted = true;
    let ticket = this.#ready.pop();
    while (ticket && !this.isCurrent(ticket)) ticket = this.#ready.pop();
    return ticket;
  }

  park(ticket: Ticket): void {
    (ticket.pod.spec.topologySpreadConstraints ? this.#parkedOnSkew : this.#parked).add(ticket);
  }

  wakeAll(): void {
    this.#woken.add(this.#parked).add(this.#parkedOnSkew);
  }

  wakeSkewed(): void {
    this.#woken.add(this.#parkedOnSkew);
  }

  unpark(): void {
    for (const parked of this.#woken) {
      for (const ticket of parked) this.enqueue(ticket);
      parked.clear();
    }
    this.#woken.clear();
  }
}
