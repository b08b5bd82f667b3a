// Keeps an observer up to date with one kind of object: a list, then a watch, and a new list after any failure.

import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Metadata } from "../../manifests/objects.js";
import { log, messageOf } from "../log.js";
import { backoffMs, sleep } from "./backoff.js";
import { type ApiClient, ApiError } from "./client.js";

const PAGE_SIZE = "500";
const PAGE_TIMEOUT_MS = 60_000;
/** The server is asked to end each watch after this long, so one that lasts much longer has silently died. */
const WATCH_SECONDS = 60;
const WATCH_TIMEOUT_MS = (WATCH_SECONDS + 15) * 1000;
/** A watch that lasts this long has worked. */
const STEADY_MS = 2000;

interface KubeObject {
  metadata: Metadata;
}

export interface Observer<T> {
  set(object: T): void;
  delete(object: T): void;
  /** A list has ended, after a `set` for each object in it. All but these uids are gone. */
  keepOnly(uids: ReadonlySet<string>): void;
  /** Whether the list is complete and the watch is running. */
  setCurrent(isCurrent: boolean): void;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[] | null;
}

type WatchEvent<T> =
  | { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: T }
  | { type: "ERROR"; object: { code: number; message: string } };

/** The whole lines of each chunk. Unlike `readline`, it drops a last line that was cut short, and passes errors on. */
async function* linesOf(response: IncomingMessage): AsyncGenerator<string[]> {
  let partial = "";
  for await (const chunk of response.setEncoding("utf8")) {
    const lines = (partial + chunk).split("\n");
    partial = lines.pop() as string;
    yield lines.filter(Boolean);
  }
}

export class Watch<T extends KubeObject> {
  #version = "";
  #failures = 0;
  readonly #client: ApiClient;
  readonly #resource: string;
  readonly #filter: Record<string, string>;
  readonly #observer: Observer<T>;

  constructor(client: ApiClient, resource: string, filter: Record<string, string>, observer: Observer<T>) {
    this.#client = client;
    this.#resource = resource;
    this.#filter = filter;
    this.#observer = observer;
  }

  /** Ends when the client is closed. */
  async run(onFailure: () => void): Promise<void> {
    const { closed } = this.#client;
    while (!closed.aborted) {
      try {
        await this.#list();
        for (;;) await this.#follow();
      } catch (error) {
        if (closed.aborted) return;
        this.#observer.setCurrent(false);
        onFailure();
        log(`Cannot watch ${this.#resource}, and will list them again: ${messageOf(error)}`);
        await sleep(Math.max(backoffMs(++this.#failures), this.#client.throttledMs), closed);
      }
    }
  }

  #read(query: Record<string, string>, timeoutMs: number): Promise<IncomingMessage> {
    const search = new URLSearchParams({ ...this.#filter, ...query });
    return this.#client.read(`/api/v1/${this.#resource}?${search}`, timeoutMs);
  }

  /** It names no version, so that it is no older than any binding that has been made. */
  async #list(): Promise<void> {
    const uids = new Set<string>();
    let next = "";
    do {
      const page = (await json(await this.#read({ limit: PAGE_SIZE, continue: next }, PAGE_TIMEOUT_MS))) as Page<T>;
      for (const object of page.items ?? []) {
        uids.add(object.metadata.uid as string);
        this.#observer.set(object);
      }
      this.#version = page.metadata.resourceVersion;
      next = page.metadata.continue ?? "";
    } while (next);
    this.#observer.keepOnly(uids);
  }

  async #follow(): Promise<void> {
    const query = { watch: "true", allowWatchBookmarks: "true", timeoutSeconds: String(WATCH_SECONDS) };
    const response = await this.#read({ ...query, resourceVersion: this.#version }, WATCH_TIMEOUT_MS);
    const opened = performance.now();
    const isSteady = (): boolean => performance.now() - opened >= STEADY_MS;
    this.#observer.setCurrent(true);
    try {
      for await (const lines of linesOf(response)) {
        for (const line of lines) this.#apply(JSON.parse(line));
      }
    } finally {
      if (isSteady()) this.#failures = 0;
    }
    if (!isSteady()) throw new Error("the watch ended at once");
  }

  #apply(event: WatchEvent<T>): void {
    if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
    if (event.type === "DELETED") this.#observer.delete(event.object);
    else if (event.type !== "BOOKMARK") this.#observer.set(event.object);
    this.#version = event.object.metadata.resourceVersion as string;
  }
}
