// A runner at work: it holds room for what it is offered, claims those jobs, and has BullMQ run them.

import type { JobJson } from "bullmq";
import { type Claim, FOLLOWING_TIME, type Message, type Offer, type RunnerState } from "../protocol.js";
import type { Claimed } from "../redis/claim.js";
import type { Connection } from "../redis/connection.js";
import { Nap, within } from "../waiting.js";
import { Link } from "./link.js";
import type { Room } from "./room.js";

/** Few enough that one call does not keep Redis from its other clients for long. */
const MOST_CLAIMS = 32;
/** In milliseconds, as are the next two. */
const RETRY_DELAY = 250;
const DRAINING_HEARTBEAT = 500;
/** A claim that takes longer is waiting for Redis to come back, which a runner that closes does not do. */
const LONGEST_CLAIM = 2000;

/** The parts of a runner that are BullMQ's. */
export interface Host {
  /** False once it is paused or closing. */
  isOpen(): boolean;
  /** True once it has closed, which a forced close does with jobs in hand. */
  isClosed(): boolean;
  concurrency(): number;
  claim(claims: Claim[]): Promise<Claimed>;
  /** Runs a job and records its result. It calls `onEnd` as soon as the processor has ended. */
  process(claim: Claim, job: JobJson, devices: Offer["devices"], onEnd: () => void): Promise<void>;
  onDrained(): void;
  onError(error: unknown): void;
}

/** One job's turn in the room of an offer. */
interface Turn {
  offer: Offer;
  claim: Claim;
  /** How many jobs have had the room before it. */
  position: number;
  /** No follower starts after this. */
  deadline: number;
}

function byPriority(a: Turn, b: Turn): number {
  return (b.offer.task.priority ?? 0) - (a.offer.task.priority ?? 0);
}

export class Shift {
  readonly #host: Host;
  readonly #room: Room;
  readonly #link: Link;
  readonly #mainNap = new Nap();
  readonly #claimNap = new Nap();
  /** They stay here, with their room, while the queue is at a limit. */
  readonly #unclaimed: Turn[] = [];
  #isClaiming = false;
  #jobsInHand = 0;
  #isQueueEmpty = false;

  constructor(host: Host, room: Room, connection: Connection) {
    this.#host = host;
    this.#room = room;
    this.#link = new Link(connection, () => this.#state(), host.onError);
  }

  /** Ends once the runner is paused or closing, and its jobs have ended. */
  async work(): Promise<void> {
    do {
      await this.#takeOffers();
      await this.#drain();
      await within(DRAINING_HEARTBEAT, this.#link.reportState());
    } while (this.#host.isOpen());
  }

  /** For when the runner has been paused, resumed or closed. */
  wake(): void {
    this.#link.reportState();
    this.#mainNap.end();
    this.#claimNap.end();
  }

  #state(): RunnerState {
    const maxTasks = Math.floor(this.#host.concurrency());
    return { worker: { ...this.#room.worker, maxTasks, draining: !this.#host.isOpen() }, held: this.#room.held };
  }

  async #takeOffers(): Promise<void> {
    this.#link.reportState();
    while (this.#host.isOpen()) {
      try {
        for (const message of await this.#link.read()) this.#receive(message);
      } catch (error) {
        this.#host.onError(error);
        if (this.#host.isOpen()) await this.#mainNap.take(RETRY_DELAY);
      }
    }
  }

  /** BullMQ has cut the connection that brings messages, so the runner reports unasked. */
  async #drain(): Promise<void> {
    const host = this.#host;
    const deadline = performance.now() + LONGEST_CLAIM;
    const isBusy = (): boolean => this.#jobsInHand > 0 || (this.#isClaiming && performance.now() < deadline);
    while (!host.isOpen() && !host.isClosed() && isBusy()) {
      this.#link.reportState();
      await this.#mainNap.take(DRAINING_HEARTBEAT);
    }
  }

  #receive(message: Message): void {
    // A new dispatcher finds these jobs waiting, and offers them itself.
    if (message.term !== this.#link.term) this.#returnUnclaimed();
    if (!this.#link.acknowledge(message)) return;
    if (message.wantsState) this.#link.reportState();
    for (const offer of message.offers) this.#consider(offer);
  }

  #consider(offer: Offer): void {
    const hasSlot = this.#host.isOpen() && this.#room.size + 1 <= this.#host.concurrency();
    if (hasSlot && this.#room.tryHold(offer)) {
      this.#claimSoon({ offer, claim: offer, position: 0, deadline: performance.now() + FOLLOWING_TIME });
      return;
    }
    this.#link.reportTicket("returned", offer.ticket);
    this.#link.reportState();
  }

  #release({ ticket }: Offer, fate: "ended" | "returned"): void {
    if (this.#room.release(ticket)) this.#link.reportTicket(fate, ticket);
  }

  #returnUnclaimed(): void {
    for (const { offer } of this.#unclaimed.splice(0)) this.#release(offer, "returned");
  }

  /** In a microtask, so that turns which come together share a call. */
  #claimSoon(turn: Turn): void {
    this.#unclaimed.push(turn);
    if (!this.#isClaiming) queueMicrotask(() => this.#claimAll());
    this.#isClaiming = true;
  }

  async #claimAll(): Promise<void> {
    while (this.#unclaimed.length > 0 && this.#host.isOpen()) {
      const delay = await this.#claimSome();
      if (delay > 0 && this.#host.isOpen()) await this.#claimNap.take(delay);
    }
    this.#returnUnclaimed();
    this.#isClaiming = false;
    this.#noteProgress();
  }

  /** Returns how long to wait before the next try. */
  async #claimSome(): Promise<number> {
    const turns = this.#unclaimed.sort(byPriority).splice(0, MOST_CLAIMS);
    try {
      const { outcomes, delay, isQueueEmpty } = await this.#host.claim(turns.map(({ claim }) => claim));
      this.#isQueueEmpty = isQueueEmpty;
      for (const outcome of outcomes) this.#act(turns.shift() as Turn, outcome);
      return delay;
    } catch (error) {
      this.#host.onError(error);
      return RETRY_DELAY;
    } finally {
      this.#unclaimed.unshift(...turns);
    }
  }

  #act(turn: Turn, outcome: Claimed["outcomes"][number]): void {
    if (outcome === "gone") this.#endTurn(turn);
    else if (outcome === "changed") this.#release(turn.offer, "returned");
    else if (!this.#host.isClosed()) this.#run(turn, outcome);
  }

  #endTurn({ offer, position, deadline }: Turn): void {
    const claim = offer.followers[position];
    if (claim && performance.now() < deadline) this.#claimSoon({ offer, claim, position: position + 1, deadline });
    else this.#release(offer, claim ? "returned" : "ended");
  }

  async #run(turn: Turn, job: JobJson): Promise<void> {
    let hasEnded = false;
    const end = (): void => {
      if (!hasEnded) this.#endTurn(turn);
      hasEnded = true;
    };
    this.#jobsInHand++;
    await this.#host.process(turn.claim, job, turn.offer.devices, end).catch(this.#host.onError);
    // BullMQ fails some jobs without calling the processor.
    end();
    this.#jobsInHand--;
    // It may have been what kept the queue at its limit.
    this.#claimNap.end();
    if (this.#isQueueEmpty) this.#host.onDrained();
    this.#noteProgress();
  }

  #noteProgress(): void {
    if (!this.#host.isOpen() && this.#jobsInHand === 0) this.#mainNap.end();
  }
}
