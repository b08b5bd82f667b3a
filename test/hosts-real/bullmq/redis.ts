// A real Redis, on the loopback address. The benchmark uses this too.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePorts, Program } from "../program.js";

export class Redis {
  readonly connection: { host: string; port: number };
  readonly #folder = mkdtempSync(join(tmpdir(), "taskfit-redis-"));
  readonly #isDurable: boolean;
  #program: Program | undefined;

  private constructor(port: number, isDurable: boolean) {
    this.connection = { host: "127.0.0.1", port };
    this.#isDurable = isDurable;
  }

  /** A durable one writes each change to its append-only file before it answers, so a kill loses none. */
  static async start(isDurable = false): Promise<Redis> {
    const [port] = await freePorts(1);
    const redis = new Redis(port as number, isDurable);
    await redis.launch();
    return redis;
  }

  async launch(): Promise<void> {
    const { host: bind, port } = this.connection;
    const appendonly = this.#isDurable ? "yes" : "no";
    const settings = { bind, port, dir: this.#folder, save: "", appendonly, appendfsync: "no" };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
    const program = new Program("redis-server", args);
    this.#program = program;
    await program.until("it was ready", () => program.output.includes("Ready to accept connections"));
  }

  async kill(): Promise<void> {
    await this.#program?.stop();
  }

  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
