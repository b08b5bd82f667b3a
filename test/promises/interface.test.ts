// What programs name, as the built package has it. A later release may add to each list.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { type CommandRecord, factsOfRun, responsesTo, type ServeRecord } from "./command.js";
import { findDifference } from "./compare.js";
import { listExports, listFlags } from "./names.js";
import { fixture, RELEASES } from "./releases.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TSC = ["node_modules/typescript/bin/tsc", "--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext"];

function expectAllKept(recorded: string[], actual: string[]): void {
  expect(recorded).not.toEqual([]);
  const lost = recorded.filter((line) => !actual.includes(line));
  expect(lost, "no longer so").toEqual([]);
}

describe.each(RELEASES)("release %s", (release) => {
  const read = (name: string): string => readFileSync(fixture(release, name), "utf8").trim();

  test("its exports, classes and methods are there", async () => {
    expectAllKept(read("exports.txt").split("\n"), await listExports(ROOT));
  });

  test("a program that uses its types compiles", () => {
    const args = [...TSC, "--target", "es2023", fixture(release, "consumer.ts")];
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
    expect(stdout).toBe("");
    expect(status).toBe(0);
  });

  test("its commands and flags are there", () => {
    expectAllKept(read("flags.txt").split("\n"), listFlags(ROOT));
  });

  const { files, runs }: CommandRecord = JSON.parse(read("command.json"));
  for (const run of runs) {
    test(`taskfit ${run.args.join(" ")}`, () => expectAllKept(run.facts, factsOfRun(ROOT, files, run)));
  }

  test("serve gives its responses", () => {
    const { requests, responses }: ServeRecord = JSON.parse(read("serve.json"));
    const actual = responsesTo(ROOT, requests);
    for (const [position, response] of responses.entries()) {
      expect(findDifference(response, actual[position]), JSON.stringify(response)).toBeUndefined();
    }
    expect(actual).toHaveLength(responses.length);
  });
});
