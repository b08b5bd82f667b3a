// A runner's line to whichever dispatcher leads.

import { encode, type Message, type Report, type RunnerState } from "../protocol.js";
import { type Connection, postedIn, STREAM_START } from "../redis/connection.js";
import { LATE, within } from "../waiting.js";

/** In milliseconds. */
const LONGEST_READ = 1000;
/** A message is answered within so many, if no job's end has answered it by then. */
const LONGEST_SILENCE = 20;

export class Link {
  readonly #connection: Connection;
  readonly #stateNow: () => RunnerState;
  readonly #onError: (error: unknown) => void;
  #cursor = STREAM_START;
  #registeredAt = -Infinity;
  #registering: Promise<void> | undefined;
  /** The next one, so far. */
  #report: Report;
  #includesState = false;
  #sending: Promise<void> | undefined;
  #answer: NodeJS.Timeout | undefined;

  constructor(connection: Connection, stateNow: () => RunnerState, onError: (error: unknown) => void) {
    this.#connection = connection;
    this.#stateNow = stateNow;
    this.#onError = onError;
    this.#report = { runner: stateNow().worker.id, term: "", sequence: 0, ended: [], returned: [] };
  }

  get term(): string {
    return this.#report.term;
  }

  /** Waits a while for messages. */
  async read(): Promise<Message[]> {
    if (performance.now() > this.#registeredAt + LONGEST_READ && !this.#connection.isDown) {
      this.#registering ??= this.#register().finally(() => (this.#registering = undefined));
      if ((await within(LONGEST_READ, this.#registering)) === LATE) return [];
    }
    const inbox = `taskfit:inbox:${this.#report.runner}`;
    const [entries = []] = await this.#connection.read([[inbox, this.#cursor]], LONGEST_READ);
    this.#cursor = entries.at(-1)?.[0] ?? this.#cursor;
    return postedIn(entries);
  }

  /** Returns false if the message has come before. */
  acknowledge({ term, sequence }: Message): boolean {
    if (term === this.term && sequence <= this.#report.sequence) return false;
    this.#report.term = term;
    this.#report.sequence = sequence;
    this.#answer ??= setTimeout(() => this.#sendSoon(), LONGEST_SILENCE).unref();
    return true;
  }

  reportTicket(fate: "ended" | "returned", ticket: string): void {
    this.#report[fate].push(ticket);
    this.#sendSoon();
  }

  reportState(): Promise<void> {
    this.#includesState = true;
    return this.#sendSoon();
  }

  /** Redis may have lost the runner's name, or a dispatcher may have struck it off. This also clears the inbox. */
  async #register(): Promise<void> {
    await this.#connection.run("REGISTER", [this.#report.runner, this.#cursor]);
    this.#cursor = STREAM_START;
    this.#registeredAt = performance.now();
  }

  /** In a microtask, so that jobs which end together share a report, and it goes out ahead of their results. */
  #sendSoon(): Promise<void> {
    this.#sending ??= Promise.resolve()
      .then(() => this.#send())
      .catch(this.#onError);
    return this.#sending;
  }

  /** A report that is dropped is made good by the next state. */
  async #send(): Promise<void> {
    const report = { ...this.#report, state: this.#includesState ? this.#stateNow() : undefined };
    this.#report = { ...this.#report, ended: [], returned: [] };
    this.#includesState = false;
    this.#sending = undefined;
    clearTimeout(this.#answer);
    this.#answer = undefined;
    if (!this.#connection.isDown) await this.#connection.run("REPORT", [encode(report)]);
  }
}
