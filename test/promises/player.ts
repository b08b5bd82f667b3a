// Makes a transcript's calls on a library, and keeps of each answer what is promised. Recording and replay both use it.
// Transcripts name these calls, so add to them, and never change what one means.

import { setImmediate } from "node:timers/promises";
import type * as Taskfit from "taskfit";
import type { AsyncQueue, Engine, GroupStrategy, PreparedTask, Queue, QueueOptions, Task, TaskSpec } from "taskfit";
import { decode, encode } from "./transcript.js";

export type Library = typeof Taskfit;
type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;
type Grant = Awaited<ReturnType<AsyncQueue["acquire"]>>;

/** The words of a message may change. The field that it starts with may not. */
function describeError(library: Library, error: unknown): unknown {
  if (!(error instanceof library.TaskfitError)) throw error;
  return { error: error.code, field: error.message.split(": ")[0] };
}

function asRecorded(answer: unknown): unknown {
  return answer === undefined ? "undefined" : decode(encode(answer));
}

export class Player {
  readonly #library: Library;
  readonly #prepared: PreparedTask[] = [];
  readonly #acquisitions = new Map<string, { controller: AbortController; grant?: Grant }>();
  #events: unknown[] = [];
  #queue?: Queue;
  #asyncQueue?: AsyncQueue;
  engine!: Engine;

  constructor(library: Library) {
    this.#library = library;
  }

  /** `call` is a method of this class, or else of the engine, or else of the queue. Only `settle` gives a promise. */
  perform(call: string, args: unknown[]): unknown {
    const targets = [this, this.engine, this.#queue] as unknown as (Methods | undefined)[];
    const target = targets.find((methods) => typeof methods?.[call] === "function");
    if (!target) throw new Error(`There is no method ${call}`);
    try {
      const answer = target[call]?.(...args.map((argument) => this.#withPrepared(argument)));
      return answer instanceof Promise ? answer.then(asRecorded) : asRecorded(answer);
    } catch (error) {
      return describeError(this.#library, error);
    }
  }

  /** `{ $prepared: n }` stands for the result of the nth `prepare`. */
  #withPrepared(argument: unknown): unknown {
    if (Array.isArray(argument)) return argument.map((item) => this.#withPrepared(item));
    const position = (argument as { $prepared?: number } | null)?.$prepared;
    return position === undefined ? argument : this.#prepared[position];
  }

  newEngine(options?: ConstructorParameters<Library["Engine"]>[0]): void {
    this.engine = new this.#library.Engine(options);
  }

  newQueue(options?: QueueOptions): void {
    this.#queue = new this.#library.Queue(this.engine, options);
  }

  newAsyncQueue(options?: QueueOptions): void {
    this.#asyncQueue = new this.#library.AsyncQueue(this.engine, options);
  }

  restore(base64: string): void {
    this.engine = this.#library.Engine.restore(Buffer.from(base64, "base64"));
  }

  /** Goes on from the engine's own snapshot, whose bytes are not promised. */
  reopen(): void {
    this.engine = this.#library.Engine.restore(this.engine.snapshot());
  }

  parseQuantity(quantity: string): number {
    return this.#library.parseQuantity(quantity);
  }

  prepare(task: TaskSpec): { $prepared: number } {
    return { $prepared: this.#prepared.push(this.engine.prepare(task)) - 1 };
  }

  explain(task: Task): unknown {
    const explanation = this.engine.explain(task);
    return { ...explanation, message: typeof explanation.message };
  }

  // Where the choice may improve, these report only what fits, and leave the pool as it was.

  fits(task: Task): boolean {
    const placement = this.engine.place(task);
    return placement !== null && this.engine.release(placement.lease);
  }

  groupFits(tasks: Task[], strategy?: GroupStrategy): boolean {
    return this.engine.placeGroup(tasks, strategy)?.every(({ lease }) => this.engine.release(lease)) ?? false;
  }

  workersThatFit(task: Task): string[] {
    const workers = this.engine.candidates(task).map(({ worker }) => worker);
    return workers.sort();
  }

  /** A dispatch, with its victims in the order of their leases. */
  evictions(): unknown {
    const result = this.#queue?.dispatch();
    result?.evicted.sort((a, b) => a.lease - b.lease);
    return result;
  }

  /** Whether another snapshot scores these tasks otherwise. With the same workers, only what was learned can differ. */
  scoresDifferFrom(base64: string, tasks: Task[]): boolean {
    const other = this.#library.Engine.restore(Buffer.from(base64, "base64"));
    return encode(other.scoreAll(tasks)) !== encode(this.engine.scoreAll(tasks));
  }

  // An AsyncQueue's promises and signals become events, which `settle` reports in order.

  acquire(key: string, task: Task): void {
    const controller = new AbortController();
    this.#acquisitions.set(key, { controller });
    this.#asyncQueue?.acquire(task, { signal: controller.signal }).then(
      (grant) => this.#granted(key, controller, grant),
      (error) => this.#events.push({ key, rejected: error === key ? "aborted" : describeError(this.#library, error) }),
    );
  }

  #granted(key: string, controller: AbortController, grant: Grant): void {
    const { lease, worker, task, devices, signal } = grant;
    this.#acquisitions.set(key, { controller, grant });
    this.#events.push({ key, lease, worker, task, devices });
    signal.addEventListener("abort", () => this.#events.push({ key, lost: signal.reason.name }));
  }

  abort(key: string): void {
    this.#acquisitions.get(key)?.controller.abort(key);
  }

  releaseGrant(key: string): void {
    this.#acquisitions.get(key)?.grant?.release();
  }

  async settle(): Promise<unknown[]> {
    await setImmediate();
    const events = this.#events;
    this.#events = [];
    return events;
  }
}
