import { EventEmitter } from "node:events";
import type { Job } from "bullmq";
import { Engine, Queue, type WaitStatus } from "taskfit";
import { fieldError, invalidField } from "../../support/errors.js";
import { isObject } from "../../support/objects.js";
import { checkBullMq } from "../redis/claim.js";
import { isWorthReporting } from "../redis/connection.js";
import type { DispatcherOptions, DispatcherStats } from "../types.js";
import { Nap, within } from "../waiting.js";
import { needsInData } from "./needs.js";
import { Refuser } from "./refuser.js";
import { Store } from "./store.js";
import { Term } from "./term.js";

const OPTIONS = "connection prefix needs policy tenants defaultTenant order patience heartbeatTimeout".split(" ");
/** In milliseconds, as are the next three. */
const DEFAULT_TIMEOUT = 10_000;
const LEAST_TIMEOUT = 100;
const MOST_TIMEOUT = 3_600_000;
const CAMPAIGN_INTERVAL = 250;

function checkOptions(options: DispatcherOptions): void {
  if (!isObject(options as unknown)) throw invalidField(["options"], "an object", options);
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown !== undefined) throw fieldError([unknown], `unknown option. The options are ${OPTIONS.join(", ")}`);
  const { connection, needs = needsInData, heartbeatTimeout: timeout = DEFAULT_TIMEOUT } = options;
  if (!isObject(connection)) throw invalidField(["connection"], "a Redis client, or its options", connection);
  if (typeof needs !== "function") throw invalidField(["needs"], "a function", needs);
  if (!(typeof timeout === "number" && timeout >= LEAST_TIMEOUT && timeout <= MOST_TIMEOUT)) {
    throw invalidField(["heartbeatTimeout"], "from 100 to 3,600,000 milliseconds", timeout);
  }
  queueFor(options);
}

function queueFor({ policy, tenants, defaultTenant, order, patience }: DispatcherOptions): Queue {
  return new Queue(new Engine({ policy }), { tenants, defaultTenant, order, patience });
}

/** Decides which `Runner` each of a BullMQ queue's jobs runs on. Of several, one leads and the rest stand by. */
export class Dispatcher<Data = Job["data"]> extends EventEmitter<{ error: [Error]; leading: [] }> {
  static override name = "Dispatcher";
  readonly #options: DispatcherOptions;
  readonly #refuser: Refuser;
  readonly #nap = new Nap();
  #store: Store | undefined;
  #term: Term | undefined;
  #closing: Promise<void> | undefined;

  constructor(queueName: string, options: DispatcherOptions<Data>) {
    super();
    checkBullMq();
    if (typeof queueName !== "string") throw invalidField(["queueName"], "the queue's name", queueName);
    checkOptions(options);
    const { connection, prefix = "bull" } = options;
    this.#options = { ...options };
    this.#refuser = new Refuser(queueName, { connection, prefix });
    this.#refuser.on("error", (error) => this.#report(error));
    this.#run();
  }

  get isLeading(): boolean {
    return this.#term !== undefined;
  }

  /** Why a job waits for room. Undefined unless it does, and this dispatcher leads. */
  status(jobId: string): WaitStatus | undefined {
    return this.#term?.status(jobId);
  }

  /** Undefined unless this dispatcher leads. */
  stats(): DispatcherStats | undefined {
    return this.#term?.stats();
  }

  /** Gives up the lead, so that another dispatcher takes over at once. Running jobs go on. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.#term = undefined;
    this.#nap.end();
    await within(CAMPAIGN_INTERVAL * 4, this.#resign());
    await this.#refuser.close(true);
  }

  /** An error ends the term, since the next one learns everything afresh. */
  async #run(): Promise<void> {
    while (!this.#closing) {
      try {
        await this.#leadIfElected();
      } catch (error) {
        if (isWorthReporting(error)) this.#report(error);
      }
      await this.#endTerm();
      if (!this.#closing) await this.#nap.take(CAMPAIGN_INTERVAL);
    }
  }

  async #leadIfElected(): Promise<void> {
    const { needs: needsOf = needsInData, heartbeatTimeout = DEFAULT_TIMEOUT } = this.#options;
    const store = new Store(this.#refuser.connection, heartbeatTimeout);
    this.#store = store;
    const concurrency = await store.campaign();
    if (concurrency === undefined || this.#closing) return;
    const refuse = this.#refuser.refuse.bind(this.#refuser);
    this.#term = new Term(store, { queue: queueFor(this.#options), needsOf, heartbeatTimeout, concurrency, refuse });
    this.emit("leading");
    while (await this.#term?.round());
  }

  async #endTerm(): Promise<void> {
    if (!this.#term) return;
    this.#term = undefined;
    await this.#resign();
  }

  /** If this fails, the lease runs out by itself. */
  async #resign(): Promise<void> {
    await this.#store?.resign().catch(() => undefined);
  }

  /** As in BullMQ, an error that nobody listens for is printed, and does not end the process. */
  #report(error: Error): void {
    if (this.#closing) return;
    if (this.listenerCount("error") > 0) this.emit("error", error);
    else console.error(error);
  }
}
