// Leader election through a Lease, with client-go's protocol and default times.

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Metadata } from "../manifests/objects.js";
import { sleep } from "./api/backoff.js";
import { type ApiClient, hasStatus, Status } from "./api/client.js";
import { LEASES, pathOf } from "./api/resources.js";
import { log, messageOf } from "./log.js";

const LEASE_SECONDS = 15;
/** Shorter than the lease, so that a leader's last writes have time to land before another can take over. */
const RENEW_DEADLINE_MS = 10_000;
const RETRY_MS = 2000;
const REQUEST_TIMEOUT_MS = 5000;

interface Lease {
  metadata: Metadata;
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

/** A Lease's times must have six decimals. */
function microTime(): string {
  return new Date().toISOString().replace("Z", "000Z");
}

export class LeaderElection {
  readonly #identity = `${hostname()}_${randomUUID()}`;
  /** When the last renewal that worked was sent. Times are on the clock of `performance.now`. */
  #renewedAt = -Infinity;
  /** The Lease as last seen, and since when it has been so. Its own times are another machine's, and are not read. */
  #seen: { lease: Lease; since: number } | undefined;
  #lastProblem: string | undefined;
  readonly #client: ApiClient;
  readonly #metadata: Metadata;

  /** It needs a client of its own, so that a burst of bindings cannot hold up a renewal. */
  constructor(client: ApiClient, namespace: string, name: string) {
    this.#client = client;
    this.#metadata = { namespace, name };
  }

  /** It reads the clock, so a process that was stopped past its deadline knows at once when it wakes. */
  get isLeader(): boolean {
    return performance.now() - this.#renewedAt < RENEW_DEADLINE_MS;
  }

  /** Whether it could take over now, if it had to. */
  get isInTouch(): boolean {
    return this.#seen !== undefined && this.#lastProblem === undefined;
  }

  /** Ends once it leads, or the signal aborts. */
  async acquire(signal: AbortSignal): Promise<void> {
    const { namespace, name } = this.#metadata;
    log(`Waiting for the Lease ${namespace}/${name}, as ${this.#identity}`);
    while (!signal.aborted) {
      this.#renewedAt = -Infinity;
      await this.#tryToHold();
      if (this.isLeader) return log("Leading");
      await sleep(RETRY_MS * (1 + Math.random() / 5), signal);
    }
  }

  /** Ends once it no longer leads, or the signal aborts. */
  async renew(signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(RETRY_MS, signal);
      if (signal.aborted || !this.isLeader) return;
      await this.#tryToHold();
      if (!this.isLeader) return;
    }
  }

  /** Lets another take over at once. The caller must have stopped writing. */
  async release(): Promise<void> {
    const lease = this.isLeader ? this.#seen?.lease : undefined;
    this.#renewedAt = -Infinity;
    if (!lease) return;
    const spec = { ...lease.spec, holderIdentity: "", leaseDurationSeconds: 1, renewTime: microTime() };
    await this.#call("PUT", { ...lease, spec }).catch((error) => log(`Cannot give up the Lease: ${messageOf(error)}`));
  }

  #call(method: "GET" | "POST" | "PUT", lease?: Lease): Promise<Lease> {
    const path = pathOf(LEASES, method === "POST" ? { namespace: this.#metadata.namespace } : this.#metadata);
    return this.#client.call(method, path, lease, REQUEST_TIMEOUT_MS);
  }

  async #tryToHold(): Promise<void> {
    try {
      const lease = await this.#read();
      if (!lease || this.#isFree(lease)) await this.#hold(lease);
      else this.#renewedAt = -Infinity;
      this.#lastProblem = undefined;
    } catch (error) {
      // Another has written it first, and the next read will say who.
      if (hasStatus(error, Status.Conflict)) return;
      const problem = messageOf(error);
      if (problem !== this.#lastProblem) log(`Cannot hold the Lease, and schedules only while it does: ${problem}`);
      this.#lastProblem = problem;
    }
  }

  async #read(): Promise<Lease | undefined> {
    try {
      return this.#observe(await this.#call("GET"));
    } catch (error) {
      if (!hasStatus(error, Status.NotFound)) throw error;
      // The holder of a Lease that was deleted goes on leading until it next fails to renew.
      if (this.#seen && !this.#isFree(this.#seen.lease)) throw new Error("it was deleted while another held it");
      return undefined;
    }
  }

  #observe(lease: Lease): Lease {
    const isSame = JSON.stringify(lease.spec) === JSON.stringify(this.#seen?.lease.spec);
    this.#seen = { lease, since: isSame && this.#seen ? this.#seen.since : performance.now() };
    return lease;
  }

  #isFree({ spec }: Lease): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.#identity) return true;
    return performance.now() - (this.#seen?.since ?? Infinity) > 1000 * (spec.leaseDurationSeconds ?? LEASE_SECONDS);
  }

  async #hold(lease: Lease | undefined): Promise<void> {
    const sentAt = performance.now();
    const hasLed = this.#renewedAt > -Infinity;
    const isOurs = lease?.spec?.holderIdentity === this.#identity;
    const spec = {
      holderIdentity: this.#identity,
      leaseDurationSeconds: LEASE_SECONDS,
      acquireTime: isOurs ? lease?.spec?.acquireTime : microTime(),
      renewTime: microTime(),
      leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + Number(!isOurs) : 0,
    };
    this.#observe(await this.#call(lease ? "PUT" : "POST", { metadata: this.#metadata, ...lease, spec }));
    // A lapse is final, since writes were refused during it.
    if (this.isLeader || !hasLed) this.#renewedAt = sentAt;
  }
}
