// What every command owes a shell: help, a version, standard input, and a terminal's extras only on a terminal.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { POLICIES } from "taskfit";
import { expect, it } from "vitest";
import { ROOT, run, taskfit, temporaryFolder, writeFiles } from "../support/programs.js";

const CLI = join(ROOT, "dist/cli.js");
const SAMPLES = join(ROOT, "examples/files");
const folder = temporaryFolder();

/** Makes both streams pass for a terminal. */
const AS_TERMINAL = `--import=data:text/javascript,${encodeURIComponent(`
  import { WriteStream } from "node:tty";
  const { hasColors, getColorDepth } = WriteStream.prototype;
  for (const stream of [process.stdout, process.stderr]) Object.assign(stream, { isTTY: true, hasColors, getColorDepth });`)}`;

it("--version prints the package's", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(taskfit(folder, "--version")).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
});

it("--help lists the commands", () => {
  const { status, stdout } = taskfit(folder, "--help");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^ +place /m);
  expect(stdout).toMatch(/^ +demo /m);
});

it.each(["place", "simulate", "plan", "rebalance"])(
  "the files that %s --help shows work in its first example",
  (command) => {
    const { stdout } = taskfit(folder, command, "--help");
    const columns = /^ {4}\w+\.csv.*\n.*\n.*/m
      .exec(stdout)[0]
      .split("\n")
      .map((line) => line.trim().split(/ {2,}/));
    for (const side of [0, 1]) writeFiles(folder, { [columns[0][side]]: `${columns[1][side]}\n${columns[2][side]}\n` });
    const [, example] = /^ {2}taskfit (.*)/m.exec(stdout);
    const result = taskfit(folder, ...example.split(" "));
    expect(result).toMatchObject({ status: 0, stderr: "" });
    expect(result.stdout).not.toMatch(/Not placed|Never started/);
  },
);

const SHOWN = [...readFileSync(join(ROOT, "docs/cli.md"), "utf8").matchAll(/^\$ npx taskfit (.*)\n([^`]*)```/gm)];

it("docs/cli.md shows what the commands print for the sample files", () => {
  const withoutSpeeds = (text) => text.replace(/(?<=\d h) +[\d,]+$/gm, "");
  expect(SHOWN).toHaveLength(4);
  for (const [, command, shown] of SHOWN) {
    const args = command.split(" ");
    // The page need not show every policy that there is.
    const policies = POLICIES.filter((policy) => shown.includes(`${policy} `));
    if (args[0] === "simulate") args.push("--policy", policies.join());
    expect(withoutSpeeds(taskfit(SAMPLES, ...args).stdout)).toBe(withoutSpeeds(shown));
  }
});

it("reads either file, or both, from standard input", () => {
  const piped = (input, ...paths) =>
    spawnSync(process.execPath, [CLI, "place", ...paths, "--csv"], { cwd: SAMPLES, input, encoding: "utf8" }).stdout;
  const { stdout } = taskfit(SAMPLES, "place", "workers.csv", "tasks.yaml", "--csv");
  expect(stdout).toContain("infer,a100,GPU:0 1,");
  expect(piped(readFileSync(join(SAMPLES, "workers.csv")), "-", "tasks.yaml")).toBe(stdout);
  expect(piped(readFileSync(join(SAMPLES, "tasks.yaml")), "workers.csv", "-")).toBe(stdout);
  expect(piped('{"workers":[{"id":"w"}],"tasks":[{"id":"t"}]}', "-", "-")).toContain("\nt,w,,\n");
});

it("shows progress and bold type on a terminal, and neither in a pipe", () => {
  const args = [CLI, "plan", "types.csv", "tasks.csv"];
  const variables = { TERM: "xterm-256color", NO_COLOR: undefined, FORCE_COLOR: "1" };
  const terminal = run(SAMPLES, process.execPath, [AS_TERMINAL, ...args], variables);
  expect(terminal.stderr).toBe("\rPlanning...\u001b[K\r\u001b[K");
  expect(terminal.stdout).toContain("\u001b[1mBuy");
  const piped = run(SAMPLES, process.execPath, args, variables);
  expect(piped.stdout).toMatch(/^Buy/);
  expect(piped.stdout + piped.stderr).not.toContain("\u001b");
});
