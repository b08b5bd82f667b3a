// npm run bench -- [--data OPENB_FOLDER] [--browser] [--json FILE] [--chart FILE] [CASE]...

import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { formatTable } from "../apps/support/format.js";
import { runInChromium } from "./browser.js";
import type { Case, Row } from "./case.js";
import { lapis } from "./cases/lapis.js";
import { flatMemory, memory } from "./cases/memory.js";
import { PORTABLE_CASES } from "./cases/portable.js";
import { queue } from "./cases/queue.js";
import { ray } from "./cases/ray.js";
import { scaler } from "./cases/scaler.js";
import { startUp } from "./cases/start-up.js";
import { drawChart } from "./chart.js";
import { readTrace } from "./read-trace.js";
import { nativeScans } from "./rivals/native.js";

const CASES = new Map<string, Case>([
  ...PORTABLE_CASES,
  ["memory", memory],
  ["flat-memory", flatMemory],
  ["start-up", startUp],
  ["queue", queue],
  ["ray", ray],
  ["scaler", scaler],
  ["lapis", lapis],
]);

const { values: options, positionals } = parseArgs({
  options: {
    data: { type: "string" },
    browser: { type: "boolean" },
    json: { type: "string" },
    chart: { type: "string" },
  },
  allowPositionals: true,
});
const trace = options.data === undefined ? undefined : readTrace(options.data);

/** So that no case inherits another's memory, or its compiled code. */
async function runInOwnProcess(name: string): Promise<Row[]> {
  const child = fork(process.argv[1] as string, [name, ...(options.data ? ["--data", options.data] : [])]);
  let rows: Row[] | undefined;
  child.on("message", (message: Row[]) => {
    rows = message;
  });
  await once(child, "close");
  if (!rows) throw new Error(`The case "${name}" failed.`);
  return rows;
}

function formatCell(cell: Row[string]): string {
  if (typeof cell !== "number") return cell ?? "-";
  return cell.toLocaleString("en-US", cell < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

function chosenCases(): string[] {
  const known = [...(options.browser ? PORTABLE_CASES : CASES).keys()];
  const names = positionals.length > 0 ? positionals : known;
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no case "${unknown}". The cases are: ${known.join(", ")}.`);
  if (options.chart && !names.includes("best-fit")) throw new Error("--chart draws the case best-fit.");
  return names;
}

async function runAll(): Promise<void> {
  const results: Record<string, Row[]> = {};
  for (const name of chosenCases()) {
    const rows = await (options.browser ? runInChromium(name, trace) : runInOwnProcess(name));
    const cells = rows.map((row) => Object.values(row).map(formatCell));
    console.log(`${name}\n${formatTable([Object.keys(rows[0] ?? {}), ...cells])}\n`);
    results[name] = rows;
  }
  const machine = { cpu: cpus()[0]?.model, runtime: options.browser ? "Chromium" : `Node ${process.version}` };
  if (options.json) await writeFile(options.json, `${JSON.stringify({ ...machine, results }, null, 2)}\n`);
  if (options.chart) await writeFile(options.chart, drawChart(results["best-fit"] ?? []));
}

if (process.send) {
  const run = CASES.get(positionals[0] as string) as Case;
  process.send(await run({ trace, nativeScans }));
} else {
  await runAll();
}
