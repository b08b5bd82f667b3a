// The runners, as workers in an engine.

import { isDeepStrictEqual } from "node:util";
import type { Engine, WorkerSpec } from "taskfit";
import type { Message, Offer, Report, RunnerState } from "../protocol.js";
import type { Backlog } from "./backlog.js";
import type { Cap } from "./cap.js";

interface Held {
  offer: Offer;
  /** Of the message that carried it. */
  sequence: number;
  sentAt: number;
}

/** A runner that has told this term its state. */
interface Member {
  worker: WorkerSpec;
  /** By ticket. */
  held: Map<string, Held>;
  /** The sequence number of the last message that it is known to have had. */
  acknowledged: number;
}

export class Fleet {
  readonly #engine: Engine;
  readonly #backlog: Backlog;
  readonly #cap: Cap;
  readonly #term: string;
  readonly #members = new Map<string, Member>();
  /** When each runner was last heard from, or first heard of. */
  readonly #heardAt = new Map<string, number>();
  #outbox = new Map<string, Message>();
  #sequence = 0;

  constructor(engine: Engine, backlog: Backlog, cap: Cap, term: string) {
    this.#engine = engine;
    this.#backlog = backlog;
    this.#cap = cap;
    this.#term = term;
  }

  get size(): number {
    return this.#members.size;
  }

  /** Whether every runner that is known of has told its state. */
  get isComplete(): boolean {
    return this.#members.size === this.#heardAt.size;
  }

  /** Greets those of the runners that are new. */
  meet(runners: string[]): void {
    for (const runner of runners.filter((each) => !this.#heardAt.has(each))) {
      this.#heardAt.set(runner, performance.now());
      this.#messageTo(runner).wantsState = true;
    }
  }

  askAllForState(): void {
    for (const runner of this.#heardAt.keys()) this.#messageTo(runner).wantsState = true;
  }

  offer(runner: string, offer: Offer): void {
    const { offers, sequence } = this.#messageTo(runner);
    offers.push(offer);
    this.#members.get(runner)?.held.set(offer.ticket, { offer, sequence, sentAt: performance.now() });
  }

  /** By runner. */
  takeMessages(): Map<string, Message> {
    const messages = this.#outbox;
    this.#outbox = new Map();
    return messages;
  }

  hear({ runner, term, sequence, ended, returned, state }: Report): void {
    const member = this.#members.get(runner);
    this.#heardAt.set(runner, performance.now());
    if (member) {
      if (term === this.#term) member.acknowledged = sequence;
      for (const ticket of ended) this.#release(member, ticket, "noteEnded");
      for (const ticket of returned) this.#release(member, ticket, "noteReturned");
    }
    // A runner that drains reads no more messages, so what it does not hold now, it never will.
    if (state?.worker.draining) this.#takeState(state, Infinity);
    else if (state && term === this.#term) this.#takeState(state, sequence);
    else if (!member || term !== this.#term) this.#messageTo(runner).wantsState = true;
  }

  /**
   * A runner that leaves an offer unanswered for so many milliseconds has probably died. Its offers go to others, and it
   * gets no more until it tells its state. What it runs goes on counting.
   */
  passOverSilent(patience: number): void {
    const cutOff = performance.now() - patience;
    for (const member of this.#members.values()) {
      const unanswered = [...member.held.values()].filter(({ sequence }) => sequence > member.acknowledged);
      if (!unanswered.some(({ sentAt }) => sentAt < cutOff)) continue;
      for (const { offer } of unanswered) this.#release(member, offer.ticket, "noteReturned");
      this.#update(member, { ...member.worker, draining: true });
      this.#messageTo(member.worker.id).wantsState = true;
    }
  }

  /** Removes the runners that have been silent for so many milliseconds, or have drained, and returns them. */
  removeGone(timeout: number): string[] {
    const gone = [...this.#heardAt.keys()].filter((runner) => this.#isGone(runner, performance.now() - timeout));
    for (const runner of gone) this.#remove(runner);
    return gone;
  }

  #isGone(runner: string, cutOff: number): boolean {
    const member = this.#members.get(runner);
    return (
      (this.#heardAt.get(runner) as number) < cutOff || (member?.worker.draining === true && member.held.size === 0)
    );
  }

  #remove(runner: string): void {
    const member = this.#members.get(runner);
    this.#heardAt.delete(runner);
    this.#outbox.delete(runner);
    if (!member) return;
    for (const ticket of member.held.keys()) this.#release(member, ticket, "noteReturned");
    this.#engine.removeWorker(runner);
    this.#members.delete(runner);
  }

  #messageTo(runner: string): Message {
    const message = this.#outbox.get(runner) ?? {
      term: this.#term,
      sequence: ++this.#sequence,
      offers: [],
      wantsState: false,
    };
    this.#outbox.set(runner, message);
    return message;
  }

  #release(member: Member, ticket: string, note: "noteEnded" | "noteReturned"): void {
    const held = member.held.get(ticket);
    if (!held) return;
    member.held.delete(ticket);
    this.#engine.release(ticket);
    this.#backlog[note](held.offer);
  }

  /** The state is as of the message with this sequence number. */
  #takeState({ worker, held }: RunnerState, sequence: number): void {
    const member = this.#members.get(worker.id) ?? this.#add(worker);
    if (!isDeepStrictEqual(member.worker, worker)) this.#update(member, worker);
    const tickets = new Set(held.map(({ ticket }) => ticket));
    for (const [ticket, known] of member.held) {
      if (known.sequence <= sequence && !tickets.has(ticket)) this.#release(member, ticket, "noteReturned");
    }
    for (const offer of held.filter(({ ticket }) => !member.held.has(ticket))) {
      this.#engine.adopt(this.#cap.onTask(offer.task, offer.ticket), worker.id, offer.devices);
      member.held.set(offer.ticket, { offer, sequence: 0, sentAt: 0 });
    }
  }

  #add(worker: WorkerSpec): Member {
    const member = { worker, held: new Map(), acknowledged: 0 };
    this.#engine.addWorker(this.#cap.onWorker(worker));
    this.#members.set(worker.id, member);
    return member;
  }

  /** Nothing else of a runner can change. */
  #update(member: Member, worker: WorkerSpec): void {
    this.#engine.updateWorker(worker.id, { maxTasks: worker.maxTasks, draining: worker.draining });
    member.worker = worker;
  }
}
