// npm run bench -- [--data OPENB_FOLDER] [CASE]...

import { parseArgs } from "node:util";
import { formatTable } from "../bindings/cli/report.js";
import { bestFit } from "./cases/best-fit.js";
import { lapis } from "./cases/lapis.js";
import { queue } from "./cases/queue.js";
import { ray } from "./cases/ray.js";
import { scaler } from "./cases/scaler.js";

/** A case returns a table, with its headings first. */
type Case = (dataFolder: string | undefined) => string[][] | Promise<string[][]>;

const CASES = new Map<string, Case>([
  ["best-fit", bestFit],
  ["queue", queue],
  ["ray", ray],
  ["scaler", scaler],
  ["lapis", lapis],
]);

const { values, positionals } = parseArgs({ options: { data: { type: "string" } }, allowPositionals: true });
for (const name of positionals.length > 0 ? positionals : CASES.keys()) {
  const run = CASES.get(name);
  if (!run) throw new Error(`There is no case "${name}". The cases are: ${[...CASES.keys()].join(", ")}.`);
  console.log(`${name}\n${formatTable(await run(values.data))}\n`);
}
