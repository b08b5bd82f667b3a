// Requests to the API server. The official client opens a TLS connection for each, which costs more than a binding.

import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { json, text } from "node:stream/consumers";
import { urlToHttpOptions } from "node:url";
import type { Credentials } from "./credentials.js";

const WRITE_TIMEOUT_MS = 15_000;
const CREDENTIALS_LIFETIME_MS = 10_000;
const LONGEST_RETRY_AFTER_S = 60;

export const Status = {
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  Timeout: 408,
  Conflict: 409,
  Invalid: 422,
  TooManyRequests: 429,
} as const;

type WriteMethod = "POST" | "PUT" | "PATCH" | "DELETE";

/** An answer other than success. */
export class ApiError extends Error {
  readonly status: number;
  /** How long the server asked us to wait, or 0. */
  readonly retryAfterMs: number;

  constructor(status: number, message: string, retryAfterMs = 0) {
    super(`${status} ${message}`);
    this.retryAfterMs = retryAfterMs;
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The object has changed or gone, and its watch is about to say so. */
export function isOutdated(error: unknown): boolean {
  return hasStatus(error, Status.NotFound, Status.Conflict);
}

/** The request surely had no effect. After any other failure, it may have had one, or may yet. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ApiError && error.status < 500 && error.status !== Status.Timeout;
}

function reasonIn(body: string): string {
  try {
    return String(JSON.parse(body).message ?? body);
  } catch {
    return body.trim();
  }
}

/** Any failure may carry the header, and a 429 means it even without. */
function retryAfterMsOf({ statusCode, headers }: IncomingMessage): number {
  const header = headers["retry-after"];
  if (header === undefined && statusCode !== Status.TooManyRequests) return 0;
  const seconds = Number(header) || (Date.parse(header ?? "") - Date.now()) / 1000 || 1;
  return 1000 * Math.min(Math.max(seconds, 1), LONGEST_RETRY_AFTER_S);
}

export class ApiClient {
  /** The end of the latest Retry-After on a write, on the clock of `performance.now`. */
  #throttledUntil = 0;
  #options: Promise<RequestOptions> | undefined;
  #optionsExpire = 0;
  readonly #credentials: Credentials;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #basePath: string;
  readonly #closing = new AbortController();
  /** Asked at the last moment before each write. */
  readonly mayWrite: () => boolean;

  constructor(credentials: Credentials, mayWrite = (): boolean => true) {
    this.mayWrite = mayWrite;
    this.#credentials = credentials;
    this.#transport = credentials.server.protocol === "http:" ? http : https;
    this.#agent = new this.#transport.Agent({ keepAlive: true });
    this.#basePath = credentials.server.pathname.replace(/\/$/, "");
    setMaxListeners(0, this.#closing.signal);
  }

  /** Aborts when the client is closed. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** How much longer the server has asked us to wait. */
  get throttledMs(): number {
    return Math.max(this.#throttledUntil - performance.now(), 0);
  }

  /** The answer as a stream, which fails if it has not ended in time. */
  read(path: string, timeoutMs: number): Promise<IncomingMessage> {
    return this.#send("GET", path, undefined, timeoutMs);
  }

  async call<T>(method: "GET" | WriteMethod, path: string, body?: object, timeoutMs = WRITE_TIMEOUT_MS): Promise<T> {
    return (await json(await this.#send(method, path, body && JSON.stringify(body), timeoutMs))) as T;
  }

  /** Like `call`, but spares the cost of reading the answer. */
  async write(method: WriteMethod, path: string, body: object): Promise<void> {
    const response = await this.#send(method, path, JSON.stringify(body), WRITE_TIMEOUT_MS);
    // The status line has said that it was done, whatever becomes of the rest.
    response.on("error", () => {}).resume();
  }

  /** Cuts off every request. */
  close(): void {
    this.#closing.abort();
    this.#agent.destroy();
  }

  async #freshOptions(): Promise<RequestOptions> {
    const { protocol, hostname, port } = urlToHttpOptions(this.#credentials.server);
    const options = await this.#credentials.options();
    return { ...options, protocol, hostname, port, agent: options.agent ?? this.#agent, signal: this.closed };
  }

  #currentOptions(): Promise<RequestOptions> {
    if (!this.#options || performance.now() > this.#optionsExpire) {
      this.#options = this.#freshOptions();
      this.#optionsExpire = performance.now() + CREDENTIALS_LIFETIME_MS;
    }
    return this.#options;
  }

  async #send(method: string, path: string, body: string | undefined, timeoutMs: number): Promise<IncomingMessage> {
    const signedIn = this.#currentOptions();
    const options = await signedIn.catch((error) => {
      if (this.#options === signedIn) this.#options = undefined;
      throw error;
    });
    if (method !== "GET" && !this.mayWrite()) throw new Error("this scheduler is no longer the leader");
    const headers = {
      ...options.headers,
      "user-agent": "taskfit",
      accept: "application/json",
      "content-type": method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json",
      // Node would send a DELETE's body with no length.
      "content-length": Buffer.byteLength(body ?? ""),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = this.#transport.request({ ...options, method, path: this.#basePath + path, headers }, resolve);
      const timer = setTimeout(() => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
      request.on("close", () => clearTimeout(timer));
      request.on("error", reject);
      request.end(body);
    });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    // Many requests can be turned away together, and one fresh start serves them all.
    if (status === Status.Unauthorized && this.#options === signedIn) {
      this.#credentials.discard();
      this.#options = undefined;
    }
    const retryAfterMs = retryAfterMsOf(response);
    if (method !== "GET") this.#throttledUntil = Math.max(this.#throttledUntil, performance.now() + retryAfterMs);
    throw new ApiError(status, reasonIn(await text(response)).slice(0, 500), retryAfterMs);
  }
}
