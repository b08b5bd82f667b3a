// Scripts and blocking reads, over the two connections of a BullMQ worker.

import { setTimeout as sleep } from "node:timers/promises";
import { isNotConnectionError, type RedisClient, type RedisQueueBackend } from "bullmq";
import { LATE, within } from "../waiting.js";
import { SCRIPTS, type ScriptName } from "./scripts.js";

/** A read that is this many milliseconds overdue is taken to be on a dead connection. */
const GRACE = 5000;
const RECONNECT_POLL = 50;
const MOST_ENTRIES = 5000;

/** Its id, and its fields' names and values in turn. */
export type StreamEntry = [id: string, fields: string[]];

/** Before every entry. */
export const STREAM_START = "0-0";

/** For a stream that the scripts post to, whose entries have one field. */
export function postedIn<Posted>(entries: StreamEntry[]): Posted[] {
  return entries.map(([, [, json]]) => JSON.parse(json as string));
}

/** BullMQ reports a lost connection itself, and the client makes it again. */
export function isWorthReporting(error: unknown): error is Error {
  return isNotConnectionError(error as Error);
}

export class Connection {
  readonly #backend: RedisQueueBackend;
  readonly #base: string;
  #client: RedisClient | undefined;

  constructor(backend: RedisQueueBackend) {
    this.#backend = backend;
    this.#base = backend.toKey("");
  }

  /** The client would keep a call until Redis is back, and could not be closed until then. */
  get isDown(): boolean {
    return this.#client !== undefined && this.#client.status !== "ready";
  }

  async run<Reply = void>(script: ScriptName, args: (string | number)[] = []): Promise<Reply> {
    const client = this.#client ?? (await this.#connect());
    return client.runCommand(`taskfit${script}`, [this.#base, ...args]);
  }

  /** The entries after each stream's cursor. It waits for one so many milliseconds at most. */
  async read(cursors: [stream: string, id: string][], wait: number): Promise<StreamEntry[][]> {
    const streams = cursors.map(([stream, id]) => ({ key: this.#base + stream, id }));
    const reply = await within(wait + GRACE, this.#readStreams(streams, wait));
    if (reply === LATE) await this.#dropIfDead();
    const entries = new Map(reply === LATE ? [] : reply);
    return streams.map(({ key }) => entries.get(key) ?? []);
  }

  async #connect(): Promise<RedisClient> {
    const client = await this.#backend.client;
    for (const { name, lua } of SCRIPTS) client.defineCommand(`taskfit${name}`, { numberOfKeys: 1, lua });
    this.#client = client;
    return client;
  }

  async #readStreams(streams: { key: string; id: string }[], wait: number): Promise<[string, StreamEntry[]][] | null> {
    const client = (await this.#backend.blockingClient) as RedisClient;
    if (client.status === "ready") {
      // Redis takes a BLOCK of 0 to mean for ever.
      return client.xread(streams, { COUNT: MOST_ENTRIES, BLOCK: wait > 0 ? Math.ceil(wait) : undefined });
    }
    // The client comes back by itself, unless it was told to disconnect.
    if (client.status === "end" && !this.#backend.closing) await this.#backend.reconnectBlocking();
    else await sleep(RECONNECT_POLL);
    return null;
  }

  async #dropIfDead(): Promise<void> {
    const client = await within(0, this.#backend.blockingClient as Promise<RedisClient>);
    if (client !== LATE && client.status === "ready") await this.#backend.disconnectBlocking(false);
  }
}
