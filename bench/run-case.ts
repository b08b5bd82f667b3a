// Runs a case on built checkouts, each in a new process: no memory, compiled code or call site is then shared between
// two cases or two commits.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { build } from "esbuild";
import type { Choices, Row } from "./case.js";
import type { Work } from "./turns.js";

/** Inside a checkout, "taskfit" is that checkout's own package. So one bundle of today's cases drives any commit. */
export async function installCases(checkout: string): Promise<void> {
  await build({
    entryPoints: ["bench/case-process.ts", "bench/fill-process.ts"],
    outdir: join(checkout, "build"),
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    tsconfigRaw: {},
    logLevel: "warning",
  });
}

class CaseProcess {
  rows: Row[] | undefined;
  /** Undefined once it has given its rows. */
  next: Work | undefined;
  readonly #title: string;
  readonly #channel: Duplex;
  readonly #lines: AsyncIterator<string>;

  constructor(checkout: string, name: string, choices: Choices) {
    const args = ["--expose-gc", join(checkout, "build/case-process.mjs"), name];
    const child = spawn(process.execPath, args, { stdio: ["pipe", "inherit", "inherit", "pipe"] });
    // A process that dies early is reported when its channel ends.
    child.stdin?.on("error", () => {}).end(JSON.stringify(choices));
    this.#title = `The case "${name}" on ${checkout}`;
    this.#channel = child.stdio[3] as Duplex;
    this.#lines = createInterface({ input: this.#channel })[Symbol.asyncIterator]();
  }

  /** Resolves when the process waits for a turn, or has given its rows. */
  async stopped(): Promise<void> {
    const line = await this.#lines.next();
    if (line.done) throw new Error(`${this.#title} failed.`);
    const message: Work | Row[] = JSON.parse(line.value);
    this.next = Array.isArray(message) ? undefined : message;
    if (Array.isArray(message)) this.rows = message;
  }

  async takeTurn(): Promise<void> {
    if (this.rows) return;
    this.#channel.write("\n");
    await this.stopped();
  }
}

/** The rows from each checkout. The rivals are the same for every commit, so they run beside the first alone. */
export async function runCase(name: string, checkouts: readonly string[], choices: Choices): Promise<Row[][]> {
  const processes = checkouts.map(
    (checkout, side) => new CaseProcess(checkout, name, { ...choices, hasRivals: choices.hasRivals && side === 0 }),
  );
  for (const each of processes) await each.stopped();
  while (processes.some(({ rows }) => !rows)) {
    const timed = processes.filter(({ next }) => next === "timed");
    for (const each of timed) await each.takeTurn();
    if (timed.length === 0) await Promise.all(processes.map((each) => each.takeTurn()));
  }
  return processes.map(({ rows }) => rows as Row[]);
}
