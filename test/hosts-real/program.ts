// Servers as child processes. The benchmarks use this too.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const PATIENCE_MS = 90_000;
const KEPT_OUTPUT = 100_000;
const running = new Set<ChildProcess>();

process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Polls until `check` gives something truthy. */
export async function until<T>(what: string, check: () => T | Promise<T>, everyMs = 25): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const result = await check();
    if (result) return result;
    await delay(everyMs);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export class Program {
  output = "";
  /** The exit status, or null after a signal. */
  readonly ended: Promise<number | null>;
  readonly #child: ChildProcess;

  /** It inherits only PATH, so that it cannot come upon a real cluster's settings. */
  constructor(command: string, args: string[], variables: Record<string, string> = {}) {
    const child = spawn(command, args, { env: { PATH: process.env.PATH, ...variables } });
    const keep = (text: unknown): void => {
      this.output = (this.output + text).slice(-KEPT_OUTPUT);
    };
    child.stdout.on("data", keep);
    child.stderr.on("data", keep);
    child.on("error", ({ message }) => keep(`${message}. .ci/run shows how to install it.`));
    running.add(child);
    this.#child = child;
    this.ended = new Promise((resolve) => {
      child.on("close", (status) => {
        running.delete(child);
        resolve(status);
      });
    });
  }

  /** Like `until`, but fails at once if the program has ended. */
  until<T>(what: string, check: () => T | Promise<T>, everyMs?: number): Promise<NonNullable<T>> {
    const checkWhileRunning = (): T | Promise<T> => {
      if (!running.has(this.#child)) throw new Error(`${this.#child.spawnfile} ended before ${what}:\n${this.output}`);
      return check();
    };
    return until(what, checkWhileRunning, everyMs);
  }

  signal(signal: NodeJS.Signals): void {
    if (running.has(this.#child)) this.#child.kill(signal);
  }

  stop(signal: NodeJS.Signals = "SIGKILL"): Promise<number | null> {
    this.signal(signal);
    return this.ended;
  }
}
