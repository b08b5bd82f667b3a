import { MAX_GROUP, Released } from "../../assembly/protocol.js";
import { errorAt, invalid, show } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { coreModule } from "../core/module.js";
import { calledByGetter } from "../core/refusals.js";
import { Channel } from "./channel.js";
import { checkBoolean, checkChoice, checkCount, checkFields, checkList, checkName } from "./check.js";
import { readHeldTask, readTotals, readWorkerState } from "./decode.js";
import { writeDemands, writeNamedDevices } from "./encode-resources.js";
import { Prepared, writeTask } from "./encode-task.js";
import { CHANGE_FIELDS, WORKER_FIELDS, writeWorker } from "./encode-worker.js";
import { explain } from "./explain.js";
import { MAX_BATCH } from "./limits.js";
import { move, planMoves } from "./moves.js";
import { placeInOrder } from "./place-all.js";
import { ColumnPlacer } from "./place-columns.js";
import type { PreparedTask } from "./prepared-task.js";
import { releaseEach } from "./release-all.js";
import { type Scores, scoreAll } from "./score-all.js";
import { ENGINE_SNAPSHOT, loadSnapshot, openSnapshot, readingSnapshot, saveSnapshot } from "./snapshot.js";
import { STRATEGIES } from "./start.js";
import { topologyOf } from "./topology.js";
import type {
  EngineOptions,
  Explanation,
  GroupOptions,
  GroupStrategy,
  HeldTask,
  Move,
  MoveGoal,
  PlacedColumns,
  Placement,
  Resources,
  Task,
  TaskColumns,
  TaskSpec,
  Totals,
  WorkerSpec,
  WorkerState,
} from "./types.js";

/**
 * What the queues and the drop-ins build on.
 * @internal
 */
export let internalsOf: (engine: unknown) => Channel;

/** A pool of workers, and the record of which tasks they hold. */
export class Engine {
  static name = "Engine";
  readonly #channel: Channel;
  #columnPlacer: ColumnPlacer | undefined;

  static {
    internalsOf = (engine) => {
      if (typeof engine === "object" && engine !== null && #channel in engine) return engine.#channel;
      throw invalid("engine", "an Engine", engine);
    };
  }

  constructor(options: EngineOptions = {}) {
    this.#channel = new Channel(options);
  }

  /** An engine with the snapshot's workers and leases, which gives the answers that the original would have. */
  static restore(bytes: Uint8Array, options: { module?: WebAssembly.Module } = {}): Engine {
    const module = coreModule(checkFields(options, "", ["module"], "options").module);
    const contents = openSnapshot(bytes, ENGINE_SNAPSHOT);
    return readingSnapshot(() => {
      const engine = new Engine({ ...contents.settings, module });
      loadSnapshot(engine.#channel, contents);
      return engine;
    });
  }

  addWorker(worker: WorkerSpec): void {
    const { core, workerIds, observer } = this.#channel;
    const fields = checkFields(worker, "", WORKER_FIELDS, "worker");
    const id = checkName(fields.id, "id");
    if (workerIds.find(id)) throw errorAt("id", "duplicate-id", `there is already a worker ${show(id)}`);
    core.compose(() => writeWorker(core, fields));
    const address = core.calls.addWorker(workerIds.nextSlot, core.inbox.length) >>> 0;
    workerIds.add(id, address);
    core.names.bindWorkerId(id, address);
    observer?.changed();
  }

  /** Replaces each field that is given, whole. The worker's tasks stay where they are. */
  updateWorker(id: string, change: Partial<Omit<WorkerSpec, "id">>): void {
    const { core, workerIds, observer } = this.#channel;
    const fields = checkFields(change, "", CHANGE_FIELDS, "change");
    const worker = workerIds.require(id, "id");
    core.compose(() => writeWorker(core, fields));
    core.calls.updateWorker(worker, core.inbox.length);
    observer?.changed();
  }

  /** Returns what the worker held, oldest first, now released. */
  removeWorker(id: string): Placement[] {
    const { core, workerIds, observer } = this.#channel;
    const worker = workerIds.require(id, "id");
    const held = this.#placementsOn(worker);
    workerIds.remove(core.calls.slotOf(worker));
    core.names.bindWorkerId(id, 0);
    core.calls.removeWorker(worker);
    observer?.lost(held);
    return held;
  }

  worker(id: string): WorkerState | undefined {
    if (typeof id !== "string") throw invalid("id", "text", id);
    const worker = this.#channel.workerIds.find(id);
    return worker === undefined ? undefined : this.#describe(id, worker);
  }

  /** In the order added. */
  workers(): WorkerState[] {
    return Array.from(this.#channel.workerIds.addresses, ([id, worker]) => this.#describe(id, worker));
  }

  /** Checks and encodes a task once, for hot loops. Later changes to `task` do not affect it. */
  prepare(task: Omit<TaskSpec, "id">): PreparedTask {
    // The task is checked first, so that one past the limits is not copied.
    if (!Prepared.is(task)) this.#channel.send(task);
    const spec = Prepared.specOf(task);
    if (spec.id !== undefined) throw invalid("id", "none, since a prepared task can be placed many times", spec.id);
    const prepared = Prepared.is(task) ? task : new Prepared(spec);
    this.#channel.send(prepared);
    return prepared as unknown as PreparedTask;
  }

  /** Places a task on the best worker that fits it. Null means that none does now. */
  place(task: Task): Placement | null {
    const channel = this.#channel;
    const resident = Prepared.is(task) ? channel.sendPrepared(task) : 0;
    const id = resident === 0 ? channel.send(task) : undefined;
    channel.observer?.changed();
    channel.core.calls.place(resident);
    return channel.readPlacement(id);
  }

  /**
   * The same as `place` on each task in order. A mistake in any task places none.
   * With `optimize`, it searches for a way to place more.
   */
  placeAll(tasks: readonly Task[], options: { optimize?: boolean } = {}): (Placement | null)[] {
    const channel = this.#channel;
    const { optimize = false } = checkFields(options, "", ["optimize"], "options");
    const optimizes = checkBoolean(optimize, "optimize");
    channel.observer?.changed();
    if (!optimizes) return placeInOrder(channel, tasks);
    const ids = channel.sendAll(checkList(tasks, "tasks", MAX_BATCH));
    channel.core.calls.placeAllOptimized(ids.length);
    return ids.map((id) => channel.readPlacement(id));
  }

  /** The same as `place` on each row in order, with no object made for a row. A mistake in any row places none. */
  placeColumns(tasks: TaskColumns): PlacedColumns {
    this.#channel.observer?.changed();
    this.#columnPlacer ??= new ColumnPlacer(this.#channel);
    return this.#columnPlacer.place(tasks);
  }

  /** Places all the tasks or none: on few workers (`pack`), many (`spread`), one (`strict-pack`), or each on its own (`strict-spread`). */
  placeGroup(tasks: readonly Task[], strategy: GroupStrategy = "pack", options?: GroupOptions): Placement[] | null {
    const channel = this.#channel;
    const chosen = checkChoice(strategy, "strategy", STRATEGIES);
    const topology = topologyOf(options);
    const ids = channel.sendAll(checkList(tasks, "tasks", MAX_GROUP));
    if (topology) channel.append(topology, ids.length);
    channel.observer?.changed();
    if (!channel.core.calls.placeGroup(ids.length, chosen, topology !== undefined)) return null;
    return ids.map((id) => channel.readPlacement(id) as Placement);
  }

  /** Records a task that already runs on a worker, whatever the rules say, and even past its capacity. */
  adopt(task: Task, worker: string, devices?: Record<string, number[]>): Placement {
    const channel = this.#channel;
    const { core, workerIds } = channel;
    const address = workerIds.require(worker, "worker");
    const id = core.compose(() => {
      const written = writeTask(core, workerIds, task);
      writeNamedDevices(core, devices);
      return written;
    });
    channel.observer?.changed();
    core.calls.adopt(address);
    return channel.readPlacement(id) as Placement;
  }

  /** Replaces a held task's resources where it is. Null means that they do not fit, or that it is not held. */
  resize(leaseOrId: number | string, resources: Resources): Placement | null {
    const { core, observer } = this.#channel;
    const lease = this.#channel.leaseOf(leaseOrId);
    core.compose(() => writeDemands(core, resources));
    observer?.changed();
    return core.calls.resize(lease) ? this.#channel.readNamedPlacement() : null;
  }

  /**
   * Takes a movable task to a worker, or to the best other one. It keeps its lease, id and age.
   * Null means that it does not fit there while it is still held here, or that it is not held.
   */
  move(leaseOrId: number | string, worker?: string, devices?: Record<string, number[]>): Placement | null {
    return move(this.#channel, leaseOrId, worker, devices);
  }

  /** Moves that serve a goal, and succeed when given to `move` in order. It changes nothing. */
  planMoves(options: MoveGoal & { maxMoves?: number }): { moves: Move[]; emptied: string[] } {
    return planMoves(this.#channel, options);
  }

  /** Frees what a task holds. False means that it was not held. */
  release(leaseOrId: number | string): boolean {
    const channel = this.#channel;
    const lease = channel.leaseOf(leaseOrId);
    const released = channel.core.calls.release(lease);
    if (released === Released.NotNow) throw calledByGetter();
    if (released === Released.Yes) channel.observer?.released(lease);
    return released === Released.Yes;
  }

  /** The same as `release` on each. Returns how many were held. */
  releaseAll(leasesOrIds: ArrayLike<number | string>): number {
    return releaseEach(this.#channel, leasesOrIds);
  }

  placement(leaseOrId: number | string): Placement | undefined {
    const channel = this.#channel;
    const lease = channel.leaseOf(leaseOrId);
    channel.core.begin();
    return channel.core.calls.describeLease(lease) ? channel.readNamedPlacement() : undefined;
  }

  /** What a held task has now, with devices summed. */
  task(leaseOrId: number | string): HeldTask | undefined {
    const core = this.#channel.core;
    const lease = this.#channel.leaseOf(leaseOrId);
    core.begin();
    return core.calls.describeTask(lease) ? readHeldTask(core) : undefined;
  }

  /** Sums over every worker. The time that it takes does not grow with the pool. */
  totals(): Totals {
    const core = this.#channel.core;
    core.begin();
    core.calls.describeTotals();
    return readTotals(core);
  }

  /** What one worker holds, or all of them, oldest first. */
  placements(worker?: string): Placement[] {
    const workerIds = this.#channel.workerIds;
    if (worker === undefined) {
      const all = [...workerIds.addresses.values()].flatMap((address) => this.#placementsOn(address));
      return all.sort((a, b) => a.lease - b.lease);
    }
    if (typeof worker !== "string") throw invalid("worker", "text", worker);
    const address = workerIds.find(worker);
    return address === undefined ? [] : this.#placementsOn(address);
  }

  /** The workers that fit now, in the order `place` would choose them. */
  candidates(task: Task, limit: number = Number.POSITIVE_INFINITY): { worker: string; score: number }[] {
    const { core, workerIds } = this.#channel;
    const most = Math.min(checkCount(limit, "limit"), workerIds.addresses.size);
    this.#channel.send(task);
    const candidates: { worker: string; score: number }[] = [];
    for (let left = core.calls.candidates(most); left > 0; left--)
      candidates.push({ worker: workerIds.idAt(core.outbox.read()), score: core.outbox.read() });
    return candidates;
  }

  /** Writes the scores to `into`, from its start, and returns it. It must hold them all. */
  scoreAll<T extends Float32Array | Float64Array>(tasks: readonly Task[], options: { into: T }): T;
  /** Scores in a row for each task and a column for each worker, in the order added. Infinity means no fit. */
  scoreAll(tasks: readonly Task[], options?: { into?: undefined }): Float64Array;
  scoreAll(tasks: readonly Task[], options?: { into?: Scores | undefined }): Scores {
    return scoreAll(this.#channel, tasks, options);
  }

  /** Whether a task fits now, later or never, and why each worker that turns it down does. */
  explain(task: Task): Explanation {
    return explain(this.#channel, task);
  }

  /** Everything but its queue, which `Queue.snapshot` saves too. Every later release can restore it. */
  snapshot(): Uint8Array {
    return saveSnapshot(this.#channel);
  }

  #placementsOn(worker: Address): Placement[] {
    const channel = this.#channel;
    channel.core.begin();
    return channel.readNamedPlacements(channel.core.calls.listPlacements(worker)).reverse();
  }

  #describe(id: string, worker: Address): WorkerState {
    const core = this.#channel.core;
    core.begin();
    core.calls.describeWorker(worker);
    return readWorkerState(core, id);
  }
}
