// Requests to the API server. The official client opens a TLS connection for each, which costs more than a binding.

import { setMaxListeners } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";
import { urlToHttpOptions } from "node:url";
import type { Credentials } from "./credentials.js";

const WRITE_TIMEOUT_MS = 15_000;
const CREDENTIALS_LIFETIME_MS = 10_000;
const LONGEST_RETRY_AFTER_S = 60;

export const Status = { Unauthorized: 401, NotFound: 404, Timeout: 408, Conflict: 409, TooManyRequests: 429 } as const;

/** An answer other than success. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(`${status} ${message}`);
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

export class ApiClient {
  /** The end of the latest Retry-After, on the clock of `performance.now`. */
  #throttledUntil = 0;
  #options: Promise<RequestOptions> | undefined;
  #optionsExpire = 0;
  readonly #credentials: Credentials;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #basePath: string;
  readonly #closing = new AbortController();

  constructor(credentials: Credentials) {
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

  async write(method: "POST" | "PATCH", path: string, body: object): Promise<void> {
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
    const options = await this.#currentOptions();
    const headers = {
      ...options.headers,
      "user-agent": "taskfit",
      accept: "application/json",
      "content-type": method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json",
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = this.#transport.request({ ...options, method, path: this.#basePath + path, headers }, resolve);
      const timer = setTimeout(() => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
      request.on("close", () => clearTimeout(timer));
      request.on("error", reject);
      request.end(body);
    });
    if ((response.statusCode ?? 0) >= 300) throw await this.#errorOf(response);
    return response;
  }

  async #errorOf(response: IncomingMessage): Promise<ApiError> {
    const status = response.statusCode ?? 0;
    if (status === Status.Unauthorized) this.#options = undefined;
    if (status === Status.TooManyRequests) {
      const seconds = Math.min(Math.max(Number(response.headers["retry-after"]) || 1, 1), LONGEST_RETRY_AFTER_S);
      this.#throttledUntil = Math.max(this.#throttledUntil, performance.now() + seconds * 1000);
    }
    return new ApiError(status, reasonIn(await text(response)).slice(0, 500));
  }
}
