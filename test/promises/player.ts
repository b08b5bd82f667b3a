// Makes a transcript's calls on a library, and keeps of each answer what is promised. Recording and replay both use it.
// Transcripts name these calls, so add to them, and never change what one means.

import { setImmediate } from "node:timers/promises";
import type * as Taskfit from "taskfit";
import type {
  AsyncQueue,
  Engine,
  GroupOptions,
  GroupStrategy,
  MoveGoal,
  PlanOptions,
  PreparedTask,
  Queue,
  QueueOptions,
  Task,
  TaskColumns,
  TaskSpec,
  TenantOptions,
  WorkerType,
} from "taskfit";
import { decode, encode } from "./transcript.js";

export type Library = typeof Taskfit;
type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;
type Grant = Awaited<ReturnType<AsyncQueue["acquire"]>>;

/** The words of a message may change. The field that it starts with may not. */
function describeError(library: Library, error: unknown): unknown {
  if (!(error instanceof library.TaskfitError)) throw error;
  return { error: error.code, field: error.message.split(": ")[0], path: error.path };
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
  #time = 0;
  readonly #clock = (): number => this.#time;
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

  // These queues go by `setTime`.

  newTimedQueue(options?: QueueOptions): void {
    this.newQueue({ ...options, clock: this.#clock });
  }

  newTimedAsyncQueue(options?: QueueOptions): void {
    this.newAsyncQueue({ ...options, clock: this.#clock });
  }

  restoreQueue(base64: string): void {
    this.#queue = this.#library.Queue.restore(Buffer.from(base64, "base64"), { clock: this.#clock });
    this.engine = this.#queue.engine;
  }

  reopenQueue(): void {
    this.restoreQueue(this.saveQueue());
  }

  setTime(time: number): void {
    this.#time = time;
  }

  /** Not for a transcript, as the bytes are not promised. */
  saveQueue(): string {
    return Buffer.from((this.#queue as Queue).snapshot()).toString("base64");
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

  hasPolicy(name: Taskfit.Policy): boolean {
    return this.#library.POLICIES.includes(name);
  }

  /** With each row's worker by its id, as the order of `workerIds` is not promised. */
  placeRows(columns: TaskColumns): unknown {
    const shapes = this.#withPrepared(columns.shapes) as Task[];
    const { workers, workerIds, ...rest } = this.engine.placeColumns({ ...columns, shapes });
    return { ...rest, workers: Array.from(workers, (position) => workerIds[position] ?? position) };
  }

  scoreInto(tasks: Task[], bits: 32 | 64, length: number): unknown {
    const into = new (bits === 32 ? Float32Array : Float64Array)(length).fill(-1);
    return this.engine.scoreAll(tasks, { into }) === into && into;
  }

  // Where the choice may improve, these report only what fits, and leave the pool as it was.

  fits(task: Task): boolean {
    const placement = this.engine.place(task);
    return placement !== null && this.engine.release(placement.lease);
  }

  groupFits(tasks: Task[], strategy?: GroupStrategy): boolean {
    return this.engine.placeGroup(tasks, strategy)?.every(({ lease }) => this.engine.release(lease)) ?? false;
  }

  /** For the label of `within` and each of `near`, whether the group has one value of it. */
  groupIsTogether(tasks: Task[], strategy: GroupStrategy, options: GroupOptions): boolean[] | null {
    const placements = this.engine.placeGroup(tasks, strategy, options);
    if (!placements) return null;
    this.engine.releaseAll(placements.map(({ lease }) => lease));
    return [options.within ?? [], options.near ?? []].flat().map((key) => {
      const values = new Set(placements.map(({ worker }) => this.engine.worker(worker)?.labels[key]));
      return values.size === 1 && !values.has(undefined);
    });
  }

  moveFits(leaseOrId: number | string, worker?: string): boolean {
    return this.#copyOfEngine().move(leaseOrId, worker) !== null;
  }

  /** What holds of any plan, whichever moves it has. */
  checkMoves(goal: MoveGoal & { maxMoves?: number }): unknown {
    const { moves, emptied } = this.engine.planMoves(goal);
    const copy = this.#copyOfEngine();
    const startRight = moves.every(({ lease, from }) => copy.placement(lease)?.worker === from);
    const succeed = moves.every(({ lease, to, devices }) => copy.move(lease, to, devices) !== null);
    const left = this.engine.workers().filter(({ id, tasks }) => tasks > 0 && copy.worker(id)?.tasks === 0);
    const listsEmptied = encode(left.map(({ id }) => id).sort()) === encode(emptied.toSorted());
    return { startRight, succeed, listsEmptied, isWithinLimit: moves.length <= (goal.maxMoves ?? Infinity) };
  }

  /** The tasks that a plan has no worker for, and those that its `order` has. */
  tasksInPlan(tasks: TaskSpec[], types: WorkerType[], options: PlanOptions): unknown {
    const { unplaceable, order } = this.#library.planCapacity(tasks, types, options);
    return { unplaceable, ordered: order?.toSorted((a, b) => a - b) };
  }

  #copyOfEngine(): Engine {
    return this.#library.Engine.restore(this.engine.snapshot());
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

  /** Dispatches on an emptied pool until nothing more starts, and gives the ids that did, whatever their order. */
  runAll(): string[] {
    const ids = new Set<string>();
    for (;;) {
      this.engine.releaseAll(this.engine.placements().map(({ lease }) => lease));
      const { started } = (this.#queue as Queue).dispatch();
      if (started.length === 0) return [...ids].sort();
      for (const { task } of started) ids.add(task as string);
    }
  }

  // These go to either kind of queue.

  get #eitherQueue(): Queue | AsyncQueue {
    return this.#asyncQueue ?? (this.#queue as Queue);
  }

  /** Only the fields named, as the others may depend on held room. */
  statusFields(id: string, fields: (keyof Taskfit.WaitStatus)[]): unknown {
    const status = this.#eitherQueue.status(id);
    return status && Object.fromEntries(fields.map((field) => [field, status[field]]));
  }

  /** With shares rounded, as their last bits depend on the order of a sum. */
  roundedStats(): unknown {
    const stats = this.#eitherQueue.stats();
    for (const tenant of Object.values(stats.tenants)) tenant.share = Number(tenant.share.toPrecision(9));
    return stats;
  }

  setTenant(name: string, options: TenantOptions): void {
    this.#eitherQueue.setTenant(name, options);
  }

  setPriority(leaseOrId: number | string, priority: number): boolean {
    return this.#eitherQueue.setPriority(leaseOrId, priority);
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
    signal.addEventListener("abort", () =>
      this.#events.push({ key, lost: signal.reason.name, cause: signal.reason.cause }),
    );
  }

  takeGrant(key: string, leaseOrId: number | string): void {
    const grant = this.#asyncQueue?.grant(leaseOrId);
    if (grant) this.#granted(key, new AbortController(), grant);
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
