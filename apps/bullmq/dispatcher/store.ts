// What a dispatcher reads from Redis and writes there, during one term.

import { randomUUID } from "node:crypto";
import { encode, type Message, type Report } from "../protocol.js";
import { type Connection, postedIn, STREAM_START, type StreamEntry } from "../redis/connection.js";

export interface WaitingJob {
  id: string;
  version: string;
  name: string;
  /** As JSON. */
  data: string;
  priority: number;
  timestamp: number;
  isLifo: boolean;
  /** Whether a start has ended with no result: it stalled, or was put back. */
  hasUnfinishedStart: boolean;
  /** BullMQ will fail it without running it. */
  isDoomed: boolean;
}

export interface News {
  reports: Report[];
  /** Those that have begun to wait, or been removed. */
  changedJobs: [jobId: string, wasActive: boolean][];
  /** Set if the queue has been paused or resumed. */
  isPaused?: boolean;
  /** When the first of the newly delayed jobs is due. */
  nextDue: number;
}

/** A field that the job lacks is false. */
type JobFields = [version: string, ...fields: (string | false)[]];

function jobFrom(id: string, fields: JobFields): WaitingJob {
  const [version, data, timestamp, priority, name, options, starts, attempts, failure] = fields;
  return {
    id,
    version,
    name: name || "",
    data: data || "{}",
    priority: Number(priority),
    timestamp: Number(timestamp),
    isLifo: typeof options === "string" && options.includes('"lifo":true'),
    hasUnfinishedStart: Number(starts) > Number(attempts),
    isDoomed: Boolean(failure),
  };
}

/** An event's fields are "event", its name, "jobId", the id, and then "prev" and a state, or "delay" and a time. */
function readEvents(events: StreamEntry[]): Omit<News, "reports"> {
  const news: Omit<News, "reports"> = { changedJobs: [], nextDue: Infinity };
  for (const [, fields] of events) {
    const event = fields[1];
    if (event === "waiting" || event === "removed")
      news.changedJobs.push([fields[3] as string, fields[5] === "active"]);
    else if (event === "delayed" && Number(fields[5]) < news.nextDue) news.nextDue = Number(fields[5]);
    else if (event === "paused" || event === "resumed") news.isPaused = event === "paused";
  }
  return news;
}

function limitFrom(concurrency: string | null): number {
  return Number(concurrency) || Infinity;
}

export interface Tended {
  runners: string[];
  nextDue: number;
  isPaused: boolean;
  /** BullMQ's global one, or Infinity. */
  concurrency: number;
}

export class Store {
  readonly term = randomUUID().slice(0, 13);
  readonly #connection: Connection;
  /** In milliseconds. */
  readonly #lease: number;
  #lastReport = STREAM_START;
  #lastEvent = STREAM_START;
  /** No event up to this one has been missed. BullMQ keeps only the last 10,000 or so. */
  #lastSureEvent = STREAM_START;

  constructor(connection: Connection, lease: number) {
    this.#connection = connection;
    this.#lease = Math.ceil(lease);
  }

  /** If the term has begun, returns the queue's global concurrency, or Infinity. */
  async campaign(): Promise<number | undefined> {
    const reply = await this.#connection.run<[string | null] | null>("CAMPAIGN", [this.term, this.#lease]);
    return reply ? limitFrom(reply[0]) : undefined;
  }

  resign(): Promise<void> {
    return this.#connection.run("RESIGN", [this.term]);
  }

  /** Renews the lease, and lets the delayed jobs wait that are due. Undefined if the term is over. */
  async tend(): Promise<Tended | undefined> {
    const args = [this.term, this.#lease, this.#lastReport, Date.now()];
    type Reply = [runners: string[], nextDue: number | null, paused: string | null, concurrency: string | null];
    const reply = await this.#connection.run<Reply | null>("TEND", args);
    if (!reply) return undefined;
    const [runners, nextDue, paused, concurrency] = reply;
    this.#lastReport = STREAM_START;
    return {
      runners,
      nextDue: nextDue || Infinity,
      isPaused: Boolean(paused),
      concurrency: limitFrom(concurrency),
    };
  }

  /** Every waiting job's priority, in the order that BullMQ would run them. Events are then read from this moment. */
  async survey(): Promise<Map<string, number>> {
    const [lastEvent, ...lists] = await this.#connection.run<[string, string, string]>("SURVEY");
    const [plain = [], scored = []] = lists.map((json): string[] => JSON.parse(json));
    const priorities = new Map<string, number>();
    for (const id of plain.reverse()) priorities.set(id, 0);
    for (let i = 0; i < scored.length; i += 2) {
      priorities.set(scored[i] as string, Math.floor(Number(scored[i + 1]) / 2 ** 32));
    }
    this.#lastEvent = lastEvent;
    this.#lastSureEvent = lastEvent;
    return priorities;
  }

  /** The first so many of the jobs, each undefined unless it waits. Undefined if events may have been missed. */
  async describe(ids: string[]): Promise<(WaitingJob | undefined)[] | undefined> {
    const since = this.#lastSureEvent === this.#lastEvent ? "" : this.#lastSureEvent;
    const json = await this.#connection.run<string | null>("DESCRIBE", [since, ...ids]);
    if (!json) return undefined;
    const jobs: (JobFields | false)[] = JSON.parse(json);
    this.#lastSureEvent = this.#lastEvent;
    return jobs.map((fields, index) => (fields ? jobFrom(ids[index] as string, fields) : undefined));
  }

  /** Waits for news, for so many milliseconds at most. */
  async listen(wait: number, only?: "reports"): Promise<News> {
    const cursors: [string, string][] = [["taskfit:reports", this.#lastReport]];
    if (!only) cursors.push(["events", this.#lastEvent]);
    const [reports = [], events = []] = await this.#connection.read(cursors, wait);
    this.#lastReport = reports.at(-1)?.[0] ?? this.#lastReport;
    this.#lastEvent = events.at(-1)?.[0] ?? this.#lastEvent;
    return { reports: postedIn(reports), ...readEvents(events) };
  }

  /** By runner. */
  async send(messages: Map<string, Message>): Promise<void> {
    const args = [...messages].flatMap(([runner, message]) => [runner, encode(message)]);
    if (args.length > 0) await this.#connection.run("SEND", [this.term, ...args]);
  }

  async unregister(runners: string[]): Promise<void> {
    if (runners.length > 0) await this.#connection.run("UNREGISTER", runners);
  }

  async log(lines: [jobId: string, line: string][]): Promise<void> {
    if (lines.length > 0) await this.#connection.run("LOG", lines.flat());
  }
}
