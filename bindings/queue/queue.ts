import { MAX_GROUP, Strategy } from "../../assembly/protocol.js";
import { fieldOf, invalid } from "../core/errors.js";
import { coreModule } from "../core/module.js";
import type { Channel } from "../engine/channel.js";
import { checkChoice, checkFields, checkList, checkName, copyFields, type Fields, isObject } from "../engine/check.js";
import { TASK_FIELDS } from "../engine/encode-shape.js";
import { Prepared } from "../engine/encode-task.js";
import { Engine, internalsOf } from "../engine/engine.js";
import {
  loadSnapshot,
  openSnapshot,
  QUEUE_SNAPSHOT,
  type RunningTotals,
  readingSnapshot,
  saveSnapshot,
} from "../engine/snapshot.js";
import { STRATEGIES } from "../engine/start.js";
import { topologyOf } from "../engine/topology.js";
import type { GroupOptions, GroupStrategy, Placement, TaskSpec } from "../engine/types.js";
import { Backlog, isLimit, type Start } from "./backlog.js";
import { checkClock } from "./options.js";
import type { QueueOptions, QueueStats, TenantOptions, WaitStatus } from "./types.js";

/** For each engine whose queue `restore` has read, until its `Queue` is made. */
const restored = new WeakMap<Engine, Backlog>();

function checkGang(tasks: readonly Fields[]): void {
  for (const [index, task] of tasks.entries()) {
    checkName(task.id, fieldOf(fieldOf("tasks", index), "id"));
    for (const [field, absent] of [
      ["priority", 0],
      ["tenant", ""],
    ] as const) {
      const value = task[field] ?? absent;
      if (value !== (tasks[0]?.[field] ?? absent))
        throw invalid(fieldOf(fieldOf("tasks", index), field), "the same for the whole group", value);
    }
  }
}

/** Tasks that wait for an engine, and start by priority, fair share and age whenever the caller dispatches. */
export class Queue {
  static name = "Queue";
  readonly engine: Engine;
  readonly #channel: Channel;
  readonly #backlog: Backlog;

  constructor(engine: Engine, options: QueueOptions = {}) {
    const channel = internalsOf(engine);
    const backlog = restored.get(engine) ?? Backlog.attach(channel, options, true);
    restored.delete(engine);
    channel.observer = { changed: () => backlog.tellTime(), released: () => {}, lost: () => {} };
    this.engine = engine;
    this.#channel = channel;
    this.#backlog = backlog;
  }

  /** A queue, with an engine of its own, that decides as the original would have. A clock cannot be saved, so pass it again. */
  static restore(bytes: Uint8Array, options: { module?: WebAssembly.Module; clock?: () => number } = {}): Queue {
    const fields = checkFields(options, "", ["module", "clock"], "options");
    const module = coreModule(fields.module);
    const clock = checkClock(fields.clock);
    const contents = openSnapshot(bytes, QUEUE_SNAPSHOT);
    return readingSnapshot(() => {
      const engine = new Engine({ ...contents.settings, module });
      loadSnapshot(internalsOf(engine), contents);
      restored.set(engine, new Backlog(internalsOf(engine), clock, contents.totals as RunningTotals));
      return new Queue(engine);
    });
  }

  submit(task: TaskSpec & { id: string }): void {
    checkName(this.#channel.send(task), "id");
    this.#backlog.submit(1, Strategy.Pack);
  }

  /** Tasks that start together or not at all. They share one priority and one tenant. */
  submitGroup(
    tasks: readonly (TaskSpec & { id: string })[],
    strategy: GroupStrategy = "pack",
    options?: GroupOptions,
  ): void {
    const chosen = checkChoice(strategy, "strategy", STRATEGIES);
    const topology = topologyOf(options);
    // Some fields are needed twice, and a getter could give another value the second time.
    const members = checkList(tasks, "tasks", MAX_GROUP).map((task) =>
      isObject(task) && !Prepared.is(task) ? copyFields(task, TASK_FIELDS) : task,
    );
    this.#channel.sendAll(members);
    checkGang(members as Fields[]);
    if (topology) this.#channel.append(topology, members.length);
    if (members.length > 0) this.#backlog.submit(members.length, chosen, topology !== undefined);
  }

  /** Removes a waiting task, with the rest of its group. False means that it was not waiting. */
  cancel(id: string): boolean {
    const submission = this.#backlog.find(id);
    if (submission !== 0) this.#backlog.cancel(submission);
    return submission !== 0;
  }

  /**
   * Starts everything that can start. Evicted tasks are already released, unless the queue has `handover`. Those that it
   * started wait again once they are.
   */
  dispatch(): { started: Placement[]; evicted: Placement[] } {
    const backlog = this.#backlog;
    const time = backlog.readClock();
    const result = { started: [] as Placement[], evicted: [] as Placement[] };
    try {
      for (let start = backlog.startNext(time, Infinity); start; start = backlog.startNext(time, Infinity))
        this.#record(start as Start, result);
    } catch (error) {
      // What has happened must be reported. The next dispatch meets the limit again, if it is still there.
      if (!isLimit(error) || result.started.length + result.evicted.length === 0) throw error;
    }
    return result;
  }

  /** For a worker that asks for work: starts the first single task in order that may start there. It evicts nobody. */
  next(worker: string): Placement | null {
    return this.#backlog.startOn(worker)?.placements[0] ?? null;
  }

  /** The ids of the waiting tasks, in the order submitted. */
  pending(): string[] {
    const waiting = this.#channel.core.listWaiting();
    return waiting.sort((a, b) => a.arrival - b.arrival).map(({ id }) => id);
  }

  /** Why a task waits, and where it stands. Undefined unless it waits. */
  status(id: string): WaitStatus | undefined {
    return this.#backlog.status(id);
  }

  stats(): QueueStats {
    return this.#backlog.stats();
  }

  /** Replaces a tenant's weight and quota. It evicts nothing. */
  setTenant(name: string, options: TenantOptions): void {
    this.#backlog.setTenant(name, options);
  }

  /** For a task that waits or is held, with the rest of its gang. It keeps its age. False means that there is none. */
  setPriority(leaseOrId: number | string, priority: number): boolean {
    return this.#backlog.setPriority(leaseOrId, priority);
  }

  /** The engine, the options but for the clock, and the waiting tasks with their ages. Every later release can restore it. */
  snapshot(): Uint8Array {
    return saveSnapshot(this.#channel, this.#backlog.totals);
  }

  #record({ placements, victims }: Start, { started, evicted }: ReturnType<Queue["dispatch"]>): void {
    for (const victim of victims) {
      // One that started in this same dispatch, and has been released, has for the caller never run.
      const isNew = placements.length > 0 && victim.lease >= (started[0]?.lease ?? Infinity);
      if (isNew) this.#forget(victim, started);
      else evicted.push(victim);
    }
    for (const placement of placements) started.push(placement);
  }

  #forget(victim: Placement, started: Placement[]): void {
    started.splice(
      started.findIndex(({ lease }) => lease === victim.lease),
      1,
    );
    this.#backlog.totals.started--;
    this.#backlog.totals.evicted--;
  }
}
