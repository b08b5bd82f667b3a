import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { Job, type JobJson, type JobJsonSandbox, type MinimalQueue, type Processor, Worker } from "bullmq";
import { fieldError, invalidField } from "../../support/errors.js";
import { isObject } from "../../support/objects.js";
import type { Claim, Offer } from "../protocol.js";
import { checkBullMq, claimJobs, tokenOf } from "../redis/claim.js";
import { Connection, isWorthReporting } from "../redis/connection.js";
import type { PlacedJob, RunnerOptions } from "../types.js";
import { Room } from "./room.js";
import { type Host, Shift } from "./shift.js";

const DEFAULT_CONCURRENCY = 1000;
const OWN_OPTIONS = ["resources", "labels", "taints"];

type WithDevices<T> = T & Pick<Offer, "devices">;

/** The other options are BullMQ's, which takes any name. So only a near miss of these can be refused. */
function checkOptions(options: unknown): void {
  if (!isObject(options)) throw invalidField(["options"], "an object", options);
  for (const name of Object.keys(options)) {
    const meant = OWN_OPTIONS.find((own) => own !== name && [own, own.slice(0, -1)].includes(name.toLowerCase()));
    if (meant) throw fieldError([name], `unknown option. Did you mean ${meant}?`);
  }
}

class JobWithDevices extends Job {
  devices: PlacedJob["devices"] = {};

  /** What a processor in another process or thread is given. */
  override asJSONSandbox(): WithDevices<JobJsonSandbox> {
    return { ...super.asJSONSandbox(), devices: this.devices };
  }
}

/** A BullMQ `Worker` that says what it has, and runs the jobs that a `Dispatcher` finds room for on it. */
export class Runner<Data = Job["data"], Result = Job["returnvalue"], Name extends string = string> extends Worker<
  Data,
  Result,
  Name
> {
  static override name = "Runner";
  readonly #shift: Shift;
  /** By token. */
  readonly #endings = new Map<string, () => void>();

  constructor(
    queueName: string,
    processor:
      | string
      | URL
      | ((job: PlacedJob<Data, Result, Name>, token?: string, signal?: AbortSignal) => Promise<Result>),
    options: RunnerOptions,
  ) {
    checkBullMq();
    if (!processor) throw invalidField(["processor"], "a function or a file", processor);
    checkOptions(options);
    const { resources, labels, taints, autorun = true, concurrency = DEFAULT_CONCURRENCY, ...rest } = options;
    const room = new Room({ id: `${rest.name ?? hostname()}:${randomUUID().slice(0, 8)}`, resources, labels, taints });
    super(queueName, processor as Processor<Data, Result, Name>, { ...rest, concurrency, autorun: false });
    const connection = new Connection(this.backend);
    this.#shift = new Shift(this.#asHost(connection), room, connection);
    for (const event of ["paused", "resumed", "closing"] as const) {
      this.on(event, () => this.running && this.#shift.wake());
    }
    if (autorun) this.run().catch((error) => this.emit("error", error));
  }

  override async run(): Promise<void> {
    if (this.running) throw new Error("Worker is already running.");
    if (!this.#isOpen) return;
    this.running = true;
    try {
      await this.startStalledCheckTimer();
      if (!this.opts.skipLockRenewal) this.lockManager.start();
      // `resume` starts no second run while this one counts as running.
      while (this.#isOpen) {
        this.mainLoopRunning = this.#shift.work();
        await this.mainLoopRunning;
      }
    } finally {
      this.running = false;
    }
  }

  /** BullMQ ends a pause by connecting again, which fails while Redis is down. The next read connects by itself. */
  override async pause(doNotWaitActive?: boolean): Promise<void> {
    try {
      await super.pause(doNotWaitActive);
    } catch (error) {
      if (isWorthReporting(error)) throw error;
      this.emit("paused");
    }
  }

  /** @internal */
  protected override createJob(data: WithDevices<JobJson>, jobId: string): Job<Data, Result, Name> {
    const job = JobWithDevices.fromJSON<Data, Result, Name>(this as MinimalQueue, data, jobId);
    return Object.assign(job, { devices: data.devices ? structuredClone(data.devices) : {} });
  }

  /** @internal */
  protected override async callProcessJob(job: Job<Data, Result, Name>, token: string, signal?: AbortSignal) {
    try {
      return await super.callProcessJob(job, token, signal);
    } finally {
      this.#endings.get(token)?.();
    }
  }

  get #isOpen(): boolean {
    return !this.closing && !this.paused;
  }

  #asHost(connection: Connection): Host {
    return {
      isOpen: () => this.#isOpen,
      isClosed: () => this.closed,
      concurrency: () => this.concurrency,
      claim: (claims) => claimJobs(connection, this, claims),
      process: (claim, job, devices, onEnd) => this.#process(claim, { ...job, devices }, onEnd),
      // Given no job, it emits "drained", once.
      onDrained: () => this.nextJobFromJobData(),
      onError: (error) => isWorthReporting(error) && this.emit("error", error),
    };
  }

  async #process(claim: Claim, data: WithDevices<JobJson>, onEnd: () => void): Promise<void> {
    const token = tokenOf(this, claim);
    this.#endings.set(token, onEnd);
    try {
      const job = await this.nextJobFromJobData(data, claim.jobId, token);
      if (job) await this.processJob(job, token, () => false);
    } finally {
      this.#endings.delete(token);
    }
  }
}
