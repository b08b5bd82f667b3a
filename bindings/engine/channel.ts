import { MAX_NAME_LENGTH } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { fieldOf, invalid, within } from "../core/errors.js";
import { duplicateTask } from "../core/refusals.js";
import { checkObject } from "./check.js";
import { readPlacement } from "./decode.js";
import { writeTask } from "./encode-task.js";
import { Roster } from "./roster.js";
import type { Placement } from "./types.js";

/** What an engine tells its queue. None of these may call the core but `lost`, which comes last in its call. */
export interface Observer {
  /** Whether a task of this id was evicted, and is yet to be filed again. The core knows the ids of all others. */
  isReturning(id: string): boolean;
  /** Something has happened that may let a waiting task start. */
  changed(): void;
  released(lease: number): void;
  /** A worker has been removed, with these on it. */
  lost(placements: readonly Placement[]): void;
}

/** How tasks get to one engine's core, and placements come back. */
export class Channel {
  readonly core: Core;
  readonly roster = new Roster();
  observer: Observer | undefined;

  constructor(core: Core) {
    this.core = core;
  }

  /** Starts a message with one task, and returns the task's id. */
  send(task: unknown): string | undefined {
    const message = this.core.begin();
    const id = writeTask(this.core, this.roster, task, true);
    this.core.checkUninterrupted(message);
    return id;
  }

  /** The same, for a task that is to be held. The core checks its id against those in use. */
  sendToHold(task: unknown): string | undefined {
    const id = this.send(task);
    if (id !== undefined && this.observer?.isReturning(id)) throw duplicateTask(id);
    this.observer?.changed();
    return id;
  }

  /** Starts a message with tasks that are to be held, and returns their ids. */
  sendAllToHold(tasks: readonly unknown[]): (string | undefined)[] {
    const message = this.core.begin();
    const ids = this.appendAll(tasks, true);
    this.core.checkUninterrupted(message);
    this.observer?.changed();
    return ids;
  }

  append(tasks: readonly unknown[], index: number, withId: boolean): string | undefined {
    const task = checkObject(tasks[index], fieldOf("tasks", index));
    try {
      return writeTask(this.core, this.roster, task, withId);
    } catch (error) {
      throw within(fieldOf("tasks", index), error);
    }
  }

  /** Returns their ids, which are all different and none in use. */
  appendAll(tasks: readonly unknown[], withIds: boolean): (string | undefined)[] {
    const ids: (string | undefined)[] = [];
    const seen = new Set<string>();
    for (let index = 0; index < tasks.length; index++) {
      const id = this.append(tasks, index, withIds);
      ids.push(id);
      if (id === undefined) continue;
      if (seen.has(id) || this.isInUse(id)) throw within(fieldOf("tasks", index), duplicateTask(id));
      seen.add(id);
    }
    return ids;
  }

  /** Whether a task of this id is held or waiting. */
  isInUse(id: string): boolean {
    return this.holderOf(id) !== 0 || (this.observer?.isReturning(id) ?? false);
  }

  readPlacement(knownId?: string): Placement | null {
    return readPlacement(this.core, this.roster, knownId);
  }

  /** 0, which is never held, for a lease or an id that is not one. */
  leaseOf(leaseOrId: unknown): number {
    if (typeof leaseOrId === "number") return Number.isSafeInteger(leaseOrId) ? leaseOrId : 0;
    if (typeof leaseOrId !== "string") throw invalid("leaseOrId", "a lease or a task's id", leaseOrId);
    this.core.begin();
    return Math.max(this.holderOf(leaseOrId), 0);
  }

  /** The id's lease, or minus its ticket's number if it waits, or 0. Leaves the message as it was. */
  holderOf(id: string): number {
    if (id.length > MAX_NAME_LENGTH) return 0;
    const { calls, inbox } = this.core;
    const end = inbox.length;
    inbox.writeText(id);
    inbox.length = end;
    return calls.holderOfId(end);
  }
}
