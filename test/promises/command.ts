// Runs a built package's command, and keeps of its output what a program may rely on.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { commandOf } from "./names.js";

export interface Run {
  args: string[];
  /** Whether the output's values are promised, or only its fields and their types. */
  isExact?: boolean;
}

export interface CommandRecord {
  files: Record<string, string>;
  runs: (Run & { facts: string[] })[];
}

export interface ServeRecord {
  requests: string[];
  responses: unknown[];
}

/** These hold words for people. */
const PROSE = new Set(["reason", "message"]);

function factsOfJson(value: unknown, path: string, isExact: boolean): string[] {
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => factsOfJson(item, `${path}[${isExact ? index : ""}]`, isExact));
  }
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([key, part]) =>
      factsOfJson(part, `${path}.${key}`, isExact && !PROSE.has(key)),
    );
  }
  return [isExact || value === null ? `${path} = ${JSON.stringify(value)}` : `${path}: ${typeof value}`];
}

function factsOfOutput(output: string, { args, isExact = false }: Run): string[] {
  if (args.includes("--json")) return factsOfJson(JSON.parse(output), "", isExact);
  if (!args.includes("--csv")) return [];
  const [header = ""] = output.split(/\r?\n/);
  return header.split(",").map((title, index) => `column ${index + 1} is ${title}`);
}

/** Statements about a run's result, which a later release may add to. */
export function factsOfRun(checkout: string, files: Record<string, string>, run: Run): string[] {
  const cwd = mkdtempSync(join(tmpdir(), "taskfit-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const { status, stdout } = spawnSync(process.execPath, [commandOf(checkout), ...run.args], {
      cwd,
      encoding: "utf8",
    });
    return [`status ${status}`, ...new Set(status === 0 ? factsOfOutput(stdout, run) : [])];
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Messages may be reworded, and a snapshot's format may change. */
function keepPromised(key: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (PROSE.has(key)) return "some words";
  return value.startsWith(btoa("TFI")) ? "a snapshot" : value;
}

export function responsesTo(checkout: string, requests: string[]): unknown[] {
  const args = [commandOf(checkout), "serve", "--policy", "least-loaded", "--max-line", "4Ki"];
  const { stdout } = spawnSync(process.execPath, args, { input: `${requests.join("\n")}\n`, encoding: "utf8" });
  const lines = stdout.split("\n").filter((line) => line !== "");
  return lines.map((line) => JSON.parse(line, keepPromised));
}
