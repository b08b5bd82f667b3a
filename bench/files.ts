// npm run bench:files
// `taskfit place` on 100,000 workers and 1,000,000 tasks from CSV: the whole process, from its start to its last line.

import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TaskSpec, WorkerSpec } from "taskfit";
import { totalOf } from "../apps/support/amounts.js";
import { formatCount, formatTable } from "../apps/support/format.js";
import { Random } from "../apps/support/random.js";
import { generateTask, generateWorkers } from "../apps/support/sample-cluster.js";

const WORKERS = 100_000;
const TASKS = 1_000_000;
const MOST_SECONDS = 15;
const MOST_GIBIBYTES = 1.5;
const MIB = 2 ** 20;

/** Loaded into the command, it reports the process's own use on descriptor 3. */
const METER = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** A task's CPU, its memory in Mi, and its GPU. */
type Amounts = [cpu: number, memory: number, gpu: number];

function amountsOf({ resources = {} }: TaskSpec | WorkerSpec): Amounts {
  return [totalOf(resources.CPU), totalOf(resources.memory) / MIB, totalOf(resources.GPU)];
}

function smaller([cpu, memory, gpu]: Amounts): Amounts {
  return [cpu / 4, memory / 4, gpu / 4];
}

function varied([cpu, memory, gpu]: Amounts, random: Random): Amounts {
  return [(cpu * 1000 + random.between(0, 249)) / 1000, memory + random.between(0, 1023), gpu];
}

/** The generated tasks ask for about twice what the pool has. */
const CASES: readonly (readonly [name: string, change: (amounts: Amounts, random: Random) => Amounts])[] = [
  ["156 shapes, room for all", smaller],
  ["156 shapes, room for half", (amounts) => amounts],
  ["all different, room for all", (amounts, random) => varied(smaller(amounts), random)],
  ["all different, room for half", varied],
];

function workerTable(): string {
  const rows = generateWorkers(WORKERS, new Random(1)).map((worker) => {
    const [cpu, memory, gpus] = amountsOf(worker);
    return `${worker.id},${cpu},${memory}Mi,${gpus},${worker.labels?.model ?? ""}\n`;
  });
  return `id,CPU,memory,GPU (devices),label:model\n${rows.join("")}`;
}

function taskTable(change: (typeof CASES)[number][1]): string {
  const random = new Random(2);
  const rows = Array.from({ length: TASKS }, (_, index) => {
    const [cpu, memory, gpu] = change(amountsOf(generateTask(random)), random);
    return `task-${index},${cpu},${memory}Mi,${gpu}\n`;
  });
  return `id,CPU,memory,GPU\n${rows.join("")}`;
}

function measure(folder: string): string[] {
  const command = ["dist/cli.js", "place", join(folder, "workers.csv"), join(folder, "tasks.csv"), "--csv"];
  const placed = join(folder, "placed.csv");
  const meter = `--import=data:text/javascript,${encodeURIComponent(METER)}`;
  const output = openSync(placed, "w");
  const start = performance.now();
  const child = spawnSync(process.execPath, [meter, ...command], {
    stdio: ["ignore", output, "inherit", "pipe"],
  });
  const seconds = (performance.now() - start) / 1000;
  closeSync(output);
  const rows = readFileSync(placed, "utf8").split("\n").slice(1, -1);
  if (child.status !== 0 || rows.length !== TASKS) throw new Error(`status ${child.status}, and ${rows.length} rows`);
  const usage: NodeJS.ResourceUsage = JSON.parse(String(child.output[3]));
  const gibibytes = usage.maxRSS / MIB;
  return [
    formatCount(rows.filter((row) => row.includes(",node-")).length),
    seconds.toFixed(1),
    ((usage.userCPUTime + usage.systemCPUTime) / 1e6).toFixed(1),
    gibibytes.toFixed(2),
    seconds <= MOST_SECONDS && gibibytes <= MOST_GIBIBYTES ? "met" : "MISSED",
  ];
}

const folder = mkdtempSync(join(tmpdir(), "taskfit-"));
try {
  writeFileSync(join(folder, "workers.csv"), workerTable());
  const rows = CASES.map(([name, change]) => {
    writeFileSync(join(folder, "tasks.csv"), taskTable(change));
    return [name, ...measure(folder)];
  });
  const target = `${MOST_SECONDS} s, ${MOST_GIBIBYTES} GiB`;
  console.log(formatTable([["tasks", "placed", "seconds", "CPU seconds", "peak GiB", target], ...rows]));
} finally {
  rmSync(folder, { recursive: true });
}
