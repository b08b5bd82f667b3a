import type { Core } from "../core/core.js";
import { invalid, pastLimit, show, TaskfitError, within } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { duplicateTask } from "../core/refusals.js";
import { checkCount, checkFields, checkList, checkName, type Fields } from "./check.js";
import { readPlacement, readWorkerState } from "./decode.js";
import { writeDemands, writeNamedDevices } from "./encode-resources.js";
import { Prepared, writeTask } from "./encode-task.js";
import { CHANGE_FIELDS, WORKER_FIELDS, writeWorker } from "./encode-worker.js";
import { MAX_BATCH, MAX_NAME_LENGTH, MAX_SCORES } from "./limits.js";
import type { PreparedTask } from "./prepared-task.js";
import { Roster } from "./roster.js";
import { startCore } from "./start.js";
import type { EngineOptions, Placement, Resources, Task, TaskSpec, WorkerSpec, WorkerState } from "./types.js";

/** What the queues and the drop-ins build on. It is not public. */
export interface Internals {
  readonly core: Core;
  readonly roster: Roster;
}

export let internalsOf: (engine: Engine) => Internals;

/** A pool of workers, and the record of which tasks they hold. */
export class Engine {
  readonly #core: Core;
  readonly #roster = new Roster();

  static {
    internalsOf = (engine) => ({ core: engine.#core, roster: engine.#roster });
  }

  constructor(options: EngineOptions = {}) {
    this.#core = startCore(options);
  }

  addWorker(worker: WorkerSpec): void {
    const core = this.#core;
    const fields = checkFields(worker, "", WORKER_FIELDS, "worker");
    const id = checkName(fields.id, "id");
    if (this.#roster.find(id)) throw new TaskfitError("duplicate-id", `id: there is already a worker ${show(id)}`);
    core.begin();
    writeWorker(core, fields);
    this.#roster.add(id, core.calls.addWorker(this.#roster.nextSlot, core.inbox.length) >>> 0);
  }

  /** Replaces each field that is given, whole. The worker's tasks stay where they are. */
  updateWorker(id: string, change: Partial<Omit<WorkerSpec, "id">>): void {
    const core = this.#core;
    const worker = this.#roster.require(id, "id");
    core.begin();
    writeWorker(core, checkFields(change, "", CHANGE_FIELDS, "change"));
    core.calls.updateWorker(worker, core.inbox.length);
  }

  /** Returns what the worker held, oldest first, now released. */
  removeWorker(id: string): Placement[] {
    const calls = this.#core.calls;
    const worker = this.#roster.require(id, "id");
    const held = this.#placementsOn(worker);
    this.#roster.remove(calls.slotOf(worker));
    calls.removeWorker(worker);
    return held;
  }

  worker(id: string): WorkerState | undefined {
    if (typeof id !== "string") throw invalid("id", "text", id);
    const worker = this.#roster.find(id);
    return worker === undefined ? undefined : this.#describe(id, worker);
  }

  /** In the order added. */
  workers(): WorkerState[] {
    return Array.from(this.#roster.addresses, ([id, worker]) => this.#describe(id, worker));
  }

  /** Checks and encodes a task once, for hot loops. Later changes to `task` do not affect it. */
  prepare(task: Omit<TaskSpec, "id">): PreparedTask {
    const id = this.#send(task);
    if (id !== undefined) throw invalid("id", "none, since a prepared task can be placed many times", id);
    return (Prepared.is(task) ? task : new Prepared(task as Fields)) as unknown as PreparedTask;
  }

  /** Places a task on the best worker that fits it. Null means that none does now. */
  place(task: Task): Placement | null {
    const id = this.#send(task);
    this.#core.calls.place();
    return readPlacement(this.#core, this.#roster, id);
  }

  /** The same as `place` on each task in order, in one call to the core. A mistake in any task places none. */
  placeAll(tasks: Task[]): (Placement | null)[] {
    const ids = this.#sendBatch(tasks);
    this.#core.calls.placeAll(ids.length);
    return ids.map((id) => readPlacement(this.#core, this.#roster, id));
  }

  /** Records a task that already runs on a worker, whatever the rules say, and even past its capacity. */
  adopt(task: Task, worker: string, devices?: Record<string, number[]>): Placement {
    const address = this.#roster.require(worker, "worker");
    const id = this.#send(task);
    writeNamedDevices(this.#core, devices);
    this.#core.calls.adopt(address);
    return readPlacement(this.#core, this.#roster, id) as Placement;
  }

  /** Replaces a held task's resources where it is. Null means that they do not fit, or that it is not held. */
  resize(leaseOrId: number | string, resources: Resources): Placement | null {
    const core = this.#core;
    const lease = this.#leaseOf(leaseOrId);
    core.begin();
    writeDemands(core, resources);
    core.calls.resize(lease);
    return readPlacement(core, this.#roster);
  }

  /** Frees what a task holds. False means that it was not held. */
  release(leaseOrId: number | string): boolean {
    return this.#core.calls.release(this.#leaseOf(leaseOrId)) !== 0;
  }

  placement(leaseOrId: number | string): Placement | undefined {
    const lease = this.#leaseOf(leaseOrId);
    this.#core.begin();
    this.#core.calls.describeLease(lease);
    return readPlacement(this.#core, this.#roster) ?? undefined;
  }

  /** What one worker holds, or all of them, oldest first. */
  placements(worker?: string): Placement[] {
    if (worker === undefined) {
      const all = [...this.#roster.addresses.values()].flatMap((address) => this.#placementsOn(address));
      return all.sort((a, b) => a.lease - b.lease);
    }
    if (typeof worker !== "string") throw invalid("worker", "text", worker);
    const address = this.#roster.find(worker);
    return address === undefined ? [] : this.#placementsOn(address);
  }

  /** The workers that fit now, in the order `place` would choose them. */
  candidates(task: Task, limit: number = Number.POSITIVE_INFINITY): { worker: string; score: number }[] {
    const { calls, outbox } = this.#core;
    const most = Math.min(checkCount(limit, "limit"), this.#roster.addresses.size);
    this.#send(task);
    return Array.from({ length: calls.candidates(most) }, () => ({
      worker: this.#roster.idAt(outbox.read()),
      score: outbox.read(),
    }));
  }

  /** Scores in a row for each task and a column for each worker, in the order added. Infinity means no fit. */
  scoreAll(tasks: Task[]): Float64Array {
    const width = this.#roster.addresses.size;
    const cells = checkList(tasks, "tasks", MAX_BATCH).length * width;
    if (cells > MAX_SCORES) throw pastLimit("tasks", cells, MAX_SCORES, "scores");
    const scores = new Float64Array(cells);
    for (let row = 0; row < tasks.length; row++) {
      this.#core.begin();
      this.#append(tasks, row);
      this.#core.calls.scoreRow();
      scores.set(this.#core.outbox.view(width), row * width);
    }
    return scores;
  }

  /** Starts a message with one task, and returns the task's id. */
  #send(task: unknown): string | undefined {
    this.#core.begin();
    return writeTask(this.#core, this.#roster, task);
  }

  #append(tasks: readonly unknown[], index: number): string | undefined {
    try {
      return writeTask(this.#core, this.#roster, tasks[index]);
    } catch (error) {
      throw within(`tasks[${index}]`, error);
    }
  }

  /** Starts a message with tasks that are to be placed, and returns their ids. */
  #sendBatch(tasks: unknown): (string | undefined)[] {
    const list = checkList(tasks, "tasks", MAX_BATCH);
    const ids: (string | undefined)[] = [];
    const seen = new Set<string>();
    this.#core.begin();
    for (let index = 0; index < list.length; index++) {
      const id = this.#append(list, index);
      ids.push(id);
      if (id === undefined) continue;
      if (seen.has(id) || this.#leaseOfId(id) !== 0) throw within(`tasks[${index}]`, duplicateTask(id));
      seen.add(id);
    }
    return ids;
  }

  /** 0, which is never held, for a lease or an id that is not one. */
  #leaseOf(leaseOrId: unknown): number {
    if (typeof leaseOrId === "number") return Number.isSafeInteger(leaseOrId) ? leaseOrId : 0;
    if (typeof leaseOrId !== "string") throw invalid("leaseOrId", "a lease or a task's id", leaseOrId);
    this.#core.begin();
    return leaseOrId.length > MAX_NAME_LENGTH ? 0 : this.#leaseOfId(leaseOrId);
  }

  /** Leaves the message as it was. */
  #leaseOfId(id: string): number {
    const { calls, inbox } = this.#core;
    const end = inbox.length;
    inbox.writeText(id);
    inbox.length = end;
    return calls.leaseOfId(end);
  }

  #placementsOn(worker: Address): Placement[] {
    this.#core.begin();
    const length = this.#core.calls.listPlacements(worker);
    return Array.from({ length }, () => readPlacement(this.#core, this.#roster) as Placement).reverse();
  }

  #describe(id: string, worker: Address): WorkerState {
    this.#core.begin();
    this.#core.calls.describeWorker(worker);
    return readWorkerState(this.#core, id);
  }
}
