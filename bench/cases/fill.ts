// A million tasks into an empty pool, by one call and by a loop that keeps its results.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { poolSize, type Row, type Setting } from "../case.js";
import { costOf, type Figure, ratioOf } from "../figure.js";
import type { Fill, FillCost } from "../fill-process.js";
import { inRounds } from "../turns.js";

const WORKERS = 200_000;
const TASKS_PER_WORKER = 5;
/** It is bundled beside the cases. */
const FILL_PROCESS = fileURLToPath(new URL("fill-process.mjs", import.meta.url));

/** One round, since each takes seconds. More runs give more. */
function measure(fill: Fill): { cpu: Figure; peak: Figure } {
  const run = (): Buffer =>
    execFileSync(process.execPath, ["--expose-gc", FILL_PROCESS], { input: JSON.stringify(fill) });
  const costs = inRounds(1, (): FillCost => JSON.parse(String(run())));
  return {
    cpu: costOf(costs.map((cost) => cost.cpuMicroseconds)),
    peak: costOf(costs.map((cost) => cost.peakMebibytes)),
  };
}

export function fill(setting: Setting): Row[] {
  const workers = poolSize(setting, WORKERS);
  const tasks = workers * TASKS_PER_WORKER;
  const kinds = [false, true].map((hasIds) => {
    const common = { trace: setting.trace, workers, tasks, hasIds };
    return { hasIds, loop: measure({ ...common, call: "place" }), batch: measure({ ...common, call: "placeAll" }) };
  });
  return kinds.map(({ hasIds, loop, batch }) => ({
    kind: hasIds ? "with ids" : "without ids",
    tasks,
    "loop CPU µs": loop.cpu,
    "placeAll CPU µs": batch.cpu,
    "loop peak MiB": loop.peak,
    "placeAll peak MiB": batch.peak,
    "CPU x loop": ratioOf(batch.cpu, loop.cpu),
    "peak x loop": ratioOf(batch.peak, loop.peak),
    "CPU x without ids": ratioOf(batch.cpu, kinds[0]?.batch.cpu as Figure),
  }));
}
