// npm run bench -- [OPTION]... [CASE]...
// docs/benchmarks.md has the options.

import { writeFile } from "node:fs/promises";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { builtCheckout } from "./against/checkout.js";
import { type Comparison, compareRows, hasOtherPicks } from "./against/compare.js";
import { runInChromium } from "./browser.js";
import type { Choices, Row } from "./case.js";
import { CASES } from "./cases/all.js";
import { PORTABLE_CASES } from "./cases/portable.js";
import { drawChart } from "./chart.js";
import { mergeRuns } from "./merge-runs.js";
import { readTrace } from "./read-trace.js";
import { installCases, runCase } from "./run-case.js";
import { type PlainRow, plainRow, printTable } from "./tables.js";

/** The smallest pool of any case. */
const FEWEST_WORKERS = 16;

const { values: options, positionals } = parseArgs({
  options: {
    data: { type: "string" },
    logs: { type: "string" },
    row: { type: "string", multiple: true },
    against: { type: "string" },
    "max-workers": { type: "string" },
    "no-rivals": { type: "boolean" },
    runs: { type: "string" },
    browser: { type: "boolean" },
    json: { type: "string" },
    chart: { type: "string" },
  },
  allowPositionals: true,
});

function chosenCases(): string[] {
  const known = [...(options.browser ? PORTABLE_CASES : CASES).keys()];
  const names = positionals.length > 0 ? positionals : known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no case "${unknown}". The cases are: ${known.join(", ")}.`);
  if (options.chart && !names.includes("best-fit")) throw new Error("--chart draws the case best-fit.");
  return names;
}

function chosenCount(flag: "max-workers" | "runs", least: number): number | undefined {
  if (options[flag] === undefined) return undefined;
  const count = Number(options[flag]);
  if (Number.isInteger(count) && count >= least) return count;
  throw new Error(`--${flag} takes a whole number of ${least} or more.`);
}

function chosenCheckouts(): string[] {
  if (options.against === undefined) return ["."];
  if (options.browser) throw new Error("--against runs in Node, not with --browser.");
  return [".", builtCheckout(options.against)];
}

const names = chosenCases();
const choices: Choices = {
  trace: options.data === undefined ? undefined : readTrace(options.data),
  logs: options.logs,
  rows: options.row,
  maxWorkers: chosenCount("max-workers", FEWEST_WORKERS),
  hasRivals: !options["no-rivals"],
};
const runCount = chosenCount("runs", 1) ?? 1;
const checkouts = chosenCheckouts();

/** The rows from each checkout, over all the runs. */
async function measure(name: string): Promise<Row[][]> {
  const runs: Row[][][] = [];
  while (runs.length < runCount) {
    runs.push(options.browser ? [await runInChromium(name, choices)] : await runCase(name, checkouts, choices));
  }
  return checkouts.map((_, side) => mergeRuns(runs.map((run) => run[side] as Row[])));
}

const results: Record<string, PlainRow[]> = {};
const comparisons: Record<string, Comparison[]> = {};

/** Called after each case, so that a run that is cut short keeps what it has measured. */
async function saveFiles(): Promise<void> {
  const machine = { cpu: cpus()[0]?.model, runtime: options.browser ? "Chromium" : `Node ${process.version}` };
  const report = { ...machine, results, against: options.against && { commit: options.against, comparisons } };
  if (options.json) await writeFile(options.json, `${JSON.stringify(report, null, 2)}\n`);
  if (options.chart && results["best-fit"]) await writeFile(options.chart, drawChart(results["best-fit"]));
}

for (const checkout of checkouts) await installCases(checkout);
for (const name of names) {
  const start = performance.now();
  const [today = [], earlier] = await measure(name);
  results[name] = today.map(plainRow);
  printTable(`${name}, in ${Math.round((performance.now() - start) / 1000)} s`, results[name]);
  if (earlier) {
    comparisons[name] = compareRows(today, earlier);
    printTable(`${name}, against ${options.against}`, comparisons[name]);
  }
  await saveFiles();
}

if (Object.values(comparisons).flat().some(hasOtherPicks)) {
  console.error(`Today's code does not pick the workers that ${options.against} picks.`);
  process.exitCode = 1;
}
