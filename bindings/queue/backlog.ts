// The order of waiting tasks. Those that are alike wait in one line, and the core, which decides what starts,
// knows only when the first of each line came.

import type { Strategy } from "../../assembly/protocol.js";
import { pastLimit, TaskfitError } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import { duplicateTask } from "../core/refusals.js";
import type { Channel } from "../engine/channel.js";
import { writeTask } from "../engine/encode-task.js";
import { MAX_WAITING } from "../engine/limits.js";
import type { Placement } from "../engine/types.js";

type Ids = readonly (string | undefined)[];

/** One waiting task. */
interface Member {
  readonly id: string | undefined;
  /** The core's record of the id, or 0. The task's lease takes it over. */
  name: Address;
  /** The next of its gang. */
  readonly fellow: Member | undefined;
}

/** A task that waits, or the first of a gang. There are millions, so one object is all that a lone task takes. */
export interface Ticket<T> extends Member {
  /** Its position in the order submitted. */
  readonly turn: number;
  /** From 1, and unique among those that wait. */
  readonly number: number;
  /** The queue's own. */
  note: T;
  /** Undefined once it no longer waits. */
  line: Line<T> | undefined;
  previous: Ticket<T> | undefined;
  next: Ticket<T> | undefined;
}

export function idsOf(ticket: Member): string[] {
  const ids: string[] = [];
  for (let member: Member | undefined = ticket; member; member = member.fellow) ids.push(member.id as string);
  return ids;
}

function fellowsOf(ids: Ids): Member | undefined {
  let fellow: Member | undefined;
  for (let index = ids.length - 1; index > 0; index--) fellow = { id: ids[index], name: 0, fellow };
  return fellow;
}

interface Line<T> {
  readonly address: Address;
  readonly slot: number;
  first: Ticket<T> | undefined;
  last: Ticket<T> | undefined;
}

export interface Start<T> {
  ticket: Ticket<T>;
  placements: Placement[];
  /** What was evicted to make room. */
  victims: Placement[];
}

export class Backlog<T> {
  /** How many tasks wait. */
  size = 0;
  /** By number. */
  readonly tickets: (Ticket<T> | undefined)[] = [undefined];
  readonly #freeNumbers: number[] = [];
  #nextTurn = 1;
  readonly #lines: (Line<T> | undefined)[] = [];
  readonly #freeSlots: number[] = [];
  readonly #channel: Channel;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Checks one task, and makes it the message that `add` files. Returns its ids. */
  sendTask(task: unknown): Ids {
    const channel = this.#channel;
    const message = this.#beginLine(0, 1);
    const id = writeTask(channel.core, channel.roster, task, false);
    if (id !== undefined && channel.isInUse(id)) throw duplicateTask(id);
    channel.core.checkUninterrupted(message);
    return [id];
  }

  /** The same for a gang. */
  sendGang(tasks: readonly unknown[], strategy: Strategy): Ids {
    const message = this.#beginLine(tasks.length > 1 ? strategy : 0, tasks.length);
    const ids = this.#channel.appendAll(tasks, false);
    this.#channel.core.checkUninterrupted(message);
    return ids;
  }

  /** Files the tasks just sent, at the back or, whatever the limit, in a turn that they had before. */
  add(ids: Ids, note: T, oldTurn?: number): Ticket<T> {
    const size = this.size + ids.length;
    if (size > MAX_WAITING && !oldTurn) throw pastLimit("task", size, MAX_WAITING, "waiting tasks");
    const ticket: Ticket<T> = {
      id: ids[0],
      name: 0,
      fellow: fellowsOf(ids),
      turn: oldTurn ?? this.#nextTurn++,
      number: this.#freeNumbers.at(-1) ?? this.tickets.length,
      note,
      line: undefined,
      previous: undefined,
      next: undefined,
    };
    try {
      this.#openIds(ticket);
      ticket.line = this.#joinLine(ticket.turn);
    } catch (error) {
      this.#closeIds(ticket);
      throw error;
    }
    this.#link(ticket, ticket.line);
    this.#freeNumbers.pop();
    this.tickets[ticket.number] = ticket;
    this.size = size;
    return ticket;
  }

  find(id: string): Ticket<T> | undefined {
    this.#channel.core.begin();
    return this.tickets[Math.max(-this.#channel.holderOf(id), 0)];
  }

  cancel(ticket: Ticket<T>): void {
    if (!ticket.line) return;
    this.#closeIds(ticket);
    this.#remove(ticket, ticket.line);
  }

  /** Starts the next ticket in the order that can start, if there is one. */
  startNext(): Start<T> | undefined {
    const channel = this.#channel;
    const { calls, inbox, outbox } = channel.core;
    channel.core.begin();
    calls.nextStart();
    const slot = outbox.read();
    if (slot < 0) return undefined;
    const line = this.#lines[slot] as Line<T>;
    const ticket = line.first as Ticket<T>;
    const victims: Placement[] = [];
    for (let count = outbox.read(); count > 0; count--) victims.push(channel.readPlacement() as Placement);

    for (let member: Member | undefined = ticket; member; member = member.fellow) inbox.write(member.name);
    outbox.position = 0;
    calls.startLine(line.address, this.#nextTurn);
    const placements = [channel.readPlacement(ticket.id) as Placement];
    for (let member = ticket.fellow; member; member = member.fellow)
      placements.push(channel.readPlacement(member.id) as Placement);
    this.#remove(ticket, line);
    return { ticket, placements, victims };
  }

  #openIds(ticket: Ticket<T>): void {
    const { calls, inbox } = this.#channel.core;
    const end = inbox.length;
    for (let member: Member | undefined = ticket; member?.id !== undefined; member = member.fellow) {
      inbox.writeText(member.id);
      inbox.length = end;
      member.name = calls.openId(end, ticket.number) >>> 0;
    }
  }

  #closeIds(ticket: Ticket<T>): void {
    for (let member: Member | undefined = ticket; member?.name; member = member.fellow)
      this.#channel.core.calls.closeId(member.name);
  }

  #remove(ticket: Ticket<T>, line: Line<T>): void {
    const { previous, next } = ticket;
    if (previous) previous.next = next;
    else line.first = next;
    if (next) next.previous = previous;
    else line.last = previous;
    if (!previous) this.#advance(line);
    ticket.line = undefined;
    ticket.previous = undefined;
    ticket.next = undefined;
    this.tickets[ticket.number] = undefined;
    this.#freeNumbers.push(ticket.number);
    for (let member: Member | undefined = ticket; member; member = member.fellow) this.size--;
  }

  #beginLine(strategy: Strategy, count: number): number {
    const core = this.#channel.core;
    const message = core.begin();
    core.inbox.writeThree(0, strategy, count);
    return message;
  }

  #joinLine(turn: number): Line<T> {
    const { calls, inbox, outbox } = this.#channel.core;
    const freeSlot = this.#freeSlots.at(-1) ?? this.#lines.length;
    inbox.fillByteCount(0, (inbox.length - 1) * Float64Array.BYTES_PER_ELEMENT);
    const address = calls.joinLine(freeSlot, turn);
    const slot = outbox.read();
    if (slot === freeSlot) {
      this.#freeSlots.pop();
      this.#lines[slot] = { address, slot, first: undefined, last: undefined };
    }
    return this.#lines[slot] as Line<T>;
  }

  #link(ticket: Ticket<T>, line: Line<T>): void {
    // A ticket that comes back was started, and so belongs near the front.
    let next = line.last && line.last.turn > ticket.turn ? line.first : undefined;
    while (next && next.turn < ticket.turn) next = next.next;
    const previous = next ? next.previous : line.last;
    ticket.previous = previous;
    ticket.next = next;
    if (next) next.previous = ticket;
    else line.last = ticket;
    if (previous) previous.next = ticket;
    else line.first = ticket;
    if (next && !previous) this.#advance(line);
  }

  /** Tells the core that a line has a new first ticket, or none. */
  #advance(line: Line<T>): void {
    const calls = this.#channel.core.calls;
    if (line.first) {
      calls.setTurn(line.address, line.first.turn);
      return;
    }
    calls.closeLine(line.address);
    this.#lines[line.slot] = undefined;
    this.#freeSlots.push(line.slot);
  }
}

/** Whether an error says that the engine is full, which a later release may cure. */
export function isLimit(error: unknown): boolean {
  return error instanceof TaskfitError && error.code === "limit";
}
