import { MAX_GROUP, Strategy } from "../../assembly/protocol.js";
import { fieldOf, invalid } from "../core/errors.js";
import { checkChoice, checkList, checkName, type Fields } from "../engine/check.js";
import { Prepared } from "../engine/encode-task.js";
import type { Engine } from "../engine/engine.js";
import { STRATEGIES } from "../engine/start.js";
import type { GroupStrategy, Placement, TaskSpec } from "../engine/types.js";
import { Backlog, idsOf, isLimit, type Start, type Ticket } from "./backlog.js";
import { attachQueue, type QueueOptions } from "./options.js";

/** What it takes to make evicted tasks wait again. Only a queue that preempts keeps it. */
type Original = { tasks: readonly Prepared[]; strategy: Strategy } | undefined;

/** Evicted tasks of one ticket, as they are to wait again. */
interface Return {
  turn: number;
  ids: string[];
  tasks: Prepared[];
  strategy: Strategy;
}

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

/** Tickets in one line are alike, and share one copy. */
function keepOriginal(ticket: Ticket<Original>, tasks: readonly TaskSpec[], strategy: Strategy): void {
  ticket.note = ticket.previous?.note ?? { tasks: tasks.map(Prepared.of), strategy };
}

/** Tasks that wait for an engine, and start by priority, fair share and age whenever the caller dispatches. */
export class Queue {
  readonly #backlog: Backlog<Original>;
  readonly #preempts: boolean;
  /** If it preempts, the held tasks that it started, by lease. */
  readonly #started = new Map<number, { ticket: Ticket<Original>; index: number }>();
  /** Empty between calls, unless memory ran out before these could be filed. */
  readonly #returning: Return[] = [];

  constructor(engine: Engine, options: QueueOptions = {}) {
    const channel = attachQueue(engine, options, {
      isReturning: (id) => this.#returnOf(id) >= 0,
      changed: () => undefined,
      released: (lease) => this.#preempts && this.#started.delete(lease),
      lost: (placements) => {
        for (const { lease } of placements) this.#started.delete(lease);
      },
    });
    this.#backlog = new Backlog(channel);
    this.#preempts = options.preempt === true;
  }

  submit(task: TaskSpec & { id: string }): void {
    const ids = this.#backlog.sendTask(task);
    checkName(ids[0], "id");
    const ticket = this.#backlog.add(ids, undefined);
    if (this.#preempts) keepOriginal(ticket, [task], Strategy.Pack);
  }

  /** Tasks that start together or not at all. They share one priority and one tenant. */
  submitGroup(tasks: readonly (TaskSpec & { id: string })[], strategy: GroupStrategy = "pack"): void {
    const chosen = checkChoice(strategy, "strategy", STRATEGIES);
    const ids = this.#backlog.sendGang(checkList(tasks, "tasks", MAX_GROUP), chosen);
    checkGang(tasks as unknown as Fields[]);
    if (ids.length === 0) return;
    const ticket = this.#backlog.add(ids, undefined);
    if (this.#preempts) keepOriginal(ticket, tasks, chosen);
  }

  /** Removes a waiting task, with the rest of its group. False means that it was not waiting. */
  cancel(id: string): boolean {
    if (typeof id !== "string") throw invalid("id", "text", id);
    const ticket = this.#backlog.find(id);
    const returning = this.#returnOf(id);
    if (ticket) this.#backlog.cancel(ticket);
    if (returning >= 0) this.#returning.splice(returning, 1);
    return ticket !== undefined || returning >= 0;
  }

  /** Starts everything that can start. Evicted tasks are already released, and those that this queue started wait again. */
  dispatch(): { started: Placement[]; evicted: Placement[] } {
    const result = { started: [] as Placement[], evicted: [] as Placement[] };
    try {
      for (let start = this.#startNext(); start; start = this.#startNext()) this.#record(start, result);
    } catch (error) {
      // What has started must be reported. The next dispatch meets the limit again, if it is still there.
      if (!isLimit(error) || result.started.length === 0) throw error;
    }
    return result;
  }

  /** The ids of the waiting tasks, in the order submitted. */
  pending(): string[] {
    const tickets = [...this.#backlog.tickets.filter((ticket) => ticket !== undefined), ...this.#returning];
    return tickets.sort((a, b) => a.turn - b.turn).flatMap((ticket) => ("ids" in ticket ? ticket.ids : idsOf(ticket)));
  }

  #returnOf(id: string): number {
    return this.#returning.length === 0 ? -1 : this.#returning.findIndex(({ ids }) => ids.includes(id));
  }

  #startNext(): Start<Original> | undefined {
    for (let last = this.#returning.at(-1); last; last = this.#returning.at(-1)) {
      const { turn, ids, tasks, strategy } = last;
      this.#backlog.sendGang(tasks, strategy);
      this.#backlog.add(ids, { tasks, strategy }, turn);
      this.#returning.pop();
    }
    return this.#backlog.startNext();
  }

  #record({ ticket, placements, victims }: Start<Original>, { started, evicted }: ReturnType<Queue["dispatch"]>): void {
    if (victims.length > 0) this.#takeBack(victims);
    for (const victim of victims) {
      // One that started in this same dispatch has, for the caller, never run.
      const position =
        victim.lease >= (started[0]?.lease ?? Infinity) ? started.findIndex(({ lease }) => lease === victim.lease) : -1;
      if (position >= 0) started.splice(position, 1);
      else evicted.push(victim);
    }
    for (const [index, placement] of placements.entries()) {
      started.push(placement);
      if (this.#preempts) this.#started.set(placement.lease, { ticket, index });
    }
  }

  /** The members of a gang that had finished do not wait again. */
  #takeBack(victims: readonly Placement[]): void {
    const returns = new Map<Ticket<Original>, Return>();
    for (const { lease, task } of victims) {
      const { ticket, index = 0 } = this.#started.get(lease) ?? {};
      if (!ticket?.note) continue;
      const entry = returns.get(ticket) ?? { turn: ticket.turn, ids: [], tasks: [], strategy: ticket.note.strategy };
      entry.ids.push(task as string);
      entry.tasks.push(ticket.note.tasks[index] as Prepared);
      returns.set(ticket, entry);
      this.#started.delete(lease);
    }
    for (const entry of returns.values()) this.#returning.push(entry);
  }
}
