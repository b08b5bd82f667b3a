import { MAX_NAME_LENGTH } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { fieldOf, invalid, within } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { duplicateTask } from "../core/refusals.js";
import { isObject } from "./check.js";
import { readPlacement } from "./decode.js";
import { Prepared, writeTask } from "./encode-task.js";
import { type Settings, startCore } from "./start.js";
import type { Placement } from "./types.js";
import { WorkerIds } from "./worker-ids.js";

/** What an engine tells its queue. */
export interface Observer {
  /** Something is about to happen that may start a task, or let a waiting one start. It leaves the message as it is. */
  changed(): void;
  released(lease: number): void;
  /** A worker has been removed, with these on it. It comes last in its call, so it may run callers' code. */
  lost(placements: readonly Placement[]): void;
}

/** How tasks get to one engine's core, and placements come back. */
export class Channel {
  readonly core: Core;
  readonly settings: Settings;
  readonly workerIds = new WorkerIds();
  /** The engine's queue, if it has one. */
  observer: Observer | undefined;

  constructor(options: unknown) {
    const { core, settings } = startCore(options);
    this.settings = settings;
    this.core = core;
  }

  /** Starts a call with one task, and returns the task's id. This is `Core.compose`, without the cost of a closure. */
  send(task: unknown): string | undefined {
    const core = this.core;
    core.begin();
    core.isReadingArgument = true;
    try {
      return writeTask(core, this.workerIds, task);
    } finally {
      core.isReadingArgument = false;
    }
  }

  /** The same for a prepared task, which needs no message. Returns its shape. */
  sendPrepared(task: Prepared): Address {
    this.core.begin();
    return Prepared.shapeIn(this.core, this.workerIds, task);
  }

  /** Starts a call with tasks that are to be held or to wait. Returns their ids, which are all different and free. */
  sendAll(tasks: readonly unknown[]): (string | undefined)[] {
    const seen = new Set<string>();
    return this.core.compose(() =>
      tasks.map((task, index) => {
        const id = this.append(task, index);
        if (id === undefined) return id;
        if (seen.has(id) || this.#holderOf(id) !== 0) throw within(fieldOf("tasks", index), duplicateTask(id));
        seen.add(id);
        return id;
      }),
    );
  }

  /** Adds one task of a list to the message. */
  append(task: unknown, index: number): string | undefined {
    try {
      return writeTask(this.core, this.workerIds, task);
    } catch (error) {
      const field = fieldOf("tasks", index);
      throw isObject(task) ? within(field, error) : invalid(field, "an object", task);
    }
  }

  /** For a task that has just been sent, and so has this id. */
  readPlacement(id: string | undefined): Placement | null {
    return readPlacement(this.core, this.workerIds, id, false);
  }

  readNamedPlacement(): Placement {
    return readPlacement(this.core, this.workerIds, undefined, true) as Placement;
  }

  readNamedPlacements(count: number): Placement[] {
    const placements: Placement[] = [];
    for (let left = count; left > 0; left--) placements.push(this.readNamedPlacement());
    return placements;
  }

  /** 0, which is never held, for an id that is not. */
  leaseOf(leaseOrId: unknown): number {
    if (typeof leaseOrId === "number") return leaseOrId;
    if (typeof leaseOrId !== "string") throw invalid("leaseOrId", "a lease or a task's id", leaseOrId);
    this.core.begin();
    return Math.max(this.#holderOf(leaseOrId), 0);
  }

  /** The id's lease, or -1 if it waits, or 0. It leaves the message as it was. */
  #holderOf(id: string): number {
    if (id.length > MAX_NAME_LENGTH) return 0;
    const { calls, inbox } = this.core;
    const end = inbox.length;
    inbox.writeText(id);
    inbox.length = end;
    return calls.holderOfId(end);
  }
}
