// npm run bench:quality -- DATA_FOLDER [TABLE]...
// The folder has openb/ and vbp/. docs/policies.md and docs/planning.md say where they come from.

import { formatTable } from "../../apps/support/format.js";
import { changeTable, timeTable, traceTable } from "./packing.js";
import { planTable } from "./plans.js";
import { skewTable } from "./skew.js";
import { SEEDS } from "./trace.js";

const TABLES = new Map<string, (folder: string) => string[][]>([
  ["trace", (folder) => traceTable(folder, SEEDS)],
  ["change", (folder) => changeTable(folder, SEEDS.slice(0, 3))],
  ["time", timeTable],
  ["plan", planTable],
  ["skew", skewTable],
]);

const [folder, ...chosen] = process.argv.slice(2);
if (folder === undefined || chosen.some((name) => !TABLES.has(name))) {
  console.error(`Usage: npm run bench:quality -- DATA_FOLDER [${[...TABLES.keys()].join(" | ")}]...`);
  process.exit(2);
}
for (const [name, table] of TABLES) {
  if (chosen.length === 0 || chosen.includes(name)) console.log(`${name}\n${formatTable(table(folder))}\n`);
}
