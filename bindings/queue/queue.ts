import { MAX_GROUP, Strategy } from "../../assembly/protocol.js";
import { fieldOf, invalid } from "../core/errors.js";
import type { Channel } from "../engine/channel.js";
import { checkChoice, checkList, checkName, copyFields, type Fields, isObject } from "../engine/check.js";
import { TASK_FIELDS } from "../engine/encode-shape.js";
import { Prepared } from "../engine/encode-task.js";
import type { Engine } from "../engine/engine.js";
import { STRATEGIES } from "../engine/start.js";
import type { GroupStrategy, Placement, TaskSpec } from "../engine/types.js";
import { Backlog, isLimit, type Start } from "./backlog.js";
import { attachQueue, type QueueOptions } from "./options.js";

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

function record({ placements, victims }: Start, { started, evicted }: ReturnType<Queue["dispatch"]>): void {
  for (const victim of victims) {
    // One that started in this same dispatch has, for the caller, never run.
    const isNew = victim.lease >= (started[0]?.lease ?? Infinity);
    const position = isNew ? started.findIndex(({ lease }) => lease === victim.lease) : -1;
    if (position >= 0) started.splice(position, 1);
    else evicted.push(victim);
  }
  for (const placement of placements) started.push(placement);
}

/** Tasks that wait for an engine, and start by priority, fair share and age whenever the caller dispatches. */
export class Queue {
  static name = "Queue";
  readonly #channel: Channel;
  readonly #backlog: Backlog;

  constructor(engine: Engine, options: QueueOptions = {}) {
    this.#channel = attachQueue(engine, options, true);
    this.#backlog = new Backlog(this.#channel);
  }

  submit(task: TaskSpec & { id: string }): void {
    checkName(this.#channel.send(task), "id");
    this.#backlog.submit(1, Strategy.Pack);
  }

  /** Tasks that start together or not at all. They share one priority and one tenant. */
  submitGroup(tasks: readonly (TaskSpec & { id: string })[], strategy: GroupStrategy = "pack"): void {
    const chosen = checkChoice(strategy, "strategy", STRATEGIES);
    // Some fields are needed twice, and a getter could give another value the second time.
    const members = checkList(tasks, "tasks", MAX_GROUP).map((task) =>
      isObject(task) && !Prepared.is(task) ? copyFields(task, TASK_FIELDS) : task,
    );
    this.#channel.sendAll(members);
    checkGang(members as Fields[]);
    if (members.length > 0) this.#backlog.submit(members.length, chosen);
  }

  /** Removes a waiting task, with the rest of its group. False means that it was not waiting. */
  cancel(id: string): boolean {
    if (typeof id !== "string") throw invalid("id", "text", id);
    const submission = this.#backlog.find(id);
    if (submission !== 0) this.#backlog.cancel(submission);
    return submission !== 0;
  }

  /** Starts everything that can start. Evicted tasks are already released, and those that this queue started wait again. */
  dispatch(): { started: Placement[]; evicted: Placement[] } {
    const result = { started: [] as Placement[], evicted: [] as Placement[] };
    try {
      for (let start = this.#backlog.startNext(); start; start = this.#backlog.startNext()) record(start, result);
    } catch (error) {
      // What has started must be reported. The next dispatch meets the limit again, if it is still there.
      if (!isLimit(error) || result.started.length === 0) throw error;
    }
    return result;
  }

  /** The ids of the waiting tasks, in the order submitted. */
  pending(): string[] {
    const waiting = this.#channel.core.listWaiting();
    return waiting.sort((a, b) => a.arrival - b.arrival).map(({ id }) => id);
  }
}
