// Keeps an observer up to date with one kind of object: a list, and then a watch, which resumes where it can.

import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { KubeObject } from "../../manifests/objects.js";
import { log, messageOf } from "../log.js";
import { type Absence, AbsenceCheck } from "./absence.js";
import { backoffMs, sleep } from "./backoff.js";
import { type ApiClient, ApiError, hasStatus, Status } from "./client.js";
import { pathOf, type Resource } from "./resources.js";

const PAGE_SIZE = "500";
const PAGE_TIMEOUT_MS = 60_000;
/** The server is asked to end each watch after this long, so one that lasts much longer has silently died. */
const WATCH_SECONDS = 60;
const WATCH_TIMEOUT_MS = (WATCH_SECONDS + 15) * 1000;
/** A watch that lasts this long has worked. */
const STEADY_MS = 2000;
/** A watch that resumes first brings what was missed, and nothing marks the end of that. */
const CATCH_UP_MS = 250;
/** How often to look for an optional kind that the cluster does not serve, or that the role does not allow. */
const LOOK_AGAIN_MS = { absent: 3000, forbidden: 30_000 };

/** "current" while the list is complete and the watch is running. Only an optional kind has an absence. */
export type WatchState = "current" | "failing" | Absence;

export interface Observer<T> {
  set(object: T): void;
  delete(object: T): void;
  /** A list has ended, after a `set` for each object in it. All but these uids are gone. */
  keepOnly(uids: ReadonlySet<string>): void;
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

/** Whether the failure leaves the last version good: the server was busy or out of reach, or wants new credentials. */
function canResumeAfter(error: unknown): boolean {
  if (error instanceof ApiError) return hasStatus(error, Status.TooManyRequests, Status.Unauthorized);
  return !(error instanceof SyntaxError);
}

/** Nothing here reads this field, which is often half of an object. A PUT without it leaves it as it was. */
function slimmed<T extends KubeObject>(object: T): T {
  if ("managedFields" in object.metadata) object.metadata.managedFields = undefined;
  return object;
}

export class Watch<T extends KubeObject> {
  /** Empty until a list is complete. */
  #version = "";
  #failures = 0;
  #hasMissedEvents = false;
  #isCurrent = false;
  readonly #absenceCheck: AbsenceCheck | undefined;
  readonly #client: ApiClient;
  readonly #resource: Resource;
  readonly #observer: Observer<T>;
  readonly #report: (state: WatchState) => void;

  constructor(client: ApiClient, resource: Resource, observer: Observer<T>, report: (state: WatchState) => void) {
    this.#absenceCheck = resource.isOptional ? new AbsenceCheck(client, resource) : undefined;
    this.#client = client;
    this.#resource = resource;
    this.#observer = observer;
    this.#report = report;
  }

  /** Ends when the client is closed. */
  async run(): Promise<void> {
    const { closed } = this.#client;
    while (!closed.aborted) {
      try {
        if (!this.#version) await this.#list();
        await this.#follow();
      } catch (error) {
        if (!closed.aborted) await sleep(await this.#recover(error), closed);
      }
    }
  }

  /** Gives how long to wait. */
  async #recover(error: unknown): Promise<number> {
    if (!canResumeAfter(error)) this.#version = "";
    this.#hasMissedEvents = true;
    // A watch that was running is reported as failing at once, since a check takes time.
    const absence = this.#isCurrent ? undefined : await this.#absenceCheck?.confirm(error);
    this.#isCurrent = false;
    if (absence) {
      this.#observer.keepOnly(new Set());
      this.#report(absence);
      return LOOK_AGAIN_MS[absence];
    }
    this.#report("failing");
    const next = this.#version ? "resume" : "list them again";
    log(`Cannot watch ${this.#resource.name}, and will ${next}: ${messageOf(error)}`);
    return Math.max(backoffMs(++this.#failures), error instanceof ApiError ? error.retryAfterMs : 0);
  }

  #read(query: Record<string, string>, timeoutMs: number): Promise<IncomingMessage> {
    const search = new URLSearchParams({ ...this.#resource.filter, ...query });
    return this.#client.read(`${pathOf(this.#resource)}?${search}`, timeoutMs);
  }

  /** It names no version, so that it is no older than any binding that has been made. */
  async #list(): Promise<void> {
    const uids = new Set<string>();
    let page: Page<T> | undefined;
    do {
      const query = { limit: PAGE_SIZE, continue: page?.metadata.continue ?? "" };
      page = (await json(await this.#read(query, PAGE_TIMEOUT_MS))) as Page<T>;
      for (const object of page.items ?? []) {
        uids.add(object.metadata.uid as string);
        this.#observer.set(slimmed(object));
      }
    } while (page.metadata.continue);
    this.#observer.keepOnly(uids);
    this.#version = page.metadata.resourceVersion;
    this.#hasMissedEvents = false;
  }

  async #follow(): Promise<void> {
    const query = { watch: "true", allowWatchBookmarks: "true", timeoutSeconds: String(WATCH_SECONDS) };
    const response = await this.#read({ ...query, resourceVersion: this.#version }, WATCH_TIMEOUT_MS);
    const opened = performance.now();
    const isSteady = (): boolean => performance.now() - opened >= STEADY_MS;
    const caughtUp = this.#hasMissedEvents ? setTimeout(() => this.#setCurrent(), CATCH_UP_MS) : undefined;
    if (!caughtUp) this.#setCurrent();
    try {
      for await (const lines of linesOf(response)) {
        for (const line of lines) this.#apply(JSON.parse(line));
      }
    } finally {
      clearTimeout(caughtUp);
      if (isSteady()) this.#failures = 0;
    }
    if (!isSteady()) throw new Error("the watch ended at once");
  }

  #setCurrent(): void {
    this.#hasMissedEvents = false;
    this.#isCurrent = true;
    this.#absenceCheck?.noteServed();
    this.#report("current");
  }

  #apply(event: WatchEvent<T>): void {
    if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
    if (event.type === "DELETED") this.#observer.delete(event.object);
    else if (event.type !== "BOOKMARK") this.#observer.set(slimmed(event.object));
    this.#version = event.object.metadata.resourceVersion as string;
  }
}
