// Runs programs in folders of their own, as a user would.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A new folder that goes when the suite ends. Call it at the top of a file or in `describe`. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "taskfit-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Contents other than text or bytes are written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    const isRaw = typeof contents === "string" || contents instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? contents : JSON.stringify(contents));
  }
}

export function run(cwd, command, args, variables = {}) {
  const env = { ...process.env, NO_COLOR: "1", ...variables };
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    cwd,
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (error) throw error;
  return { status, stdout, stderr };
}

/** What a program prints. It must succeed. */
export function outputOf(cwd, command, args, variables) {
  const { status, stdout, stderr } = run(cwd, command, args, variables);
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** The built command line. */
export function taskfit(cwd, ...args) {
  return run(cwd, process.execPath, [join(ROOT, "dist/cli.js"), ...args]);
}
