// The commands' answers without their processes, which are slow to start.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inputsOf, notesOf } from "../../apps/analysis/inputs.js";
import { Placing } from "../../apps/analysis/place/placing.js";
import { planInputsOf } from "../../apps/analysis/plan/inputs.js";
import { planFor } from "../../apps/analysis/plan/solve.js";
import { resultOf } from "../../apps/cli/simulate/results.js";
import { type QueueRules, traceOf } from "../../apps/cli/simulate/trace.js";
import {
  type Content,
  type ReadOptions,
  readTasks,
  readTypes,
  readWorkers,
  UnclearFileError,
} from "../../apps/files/index.js";
import { ROOT } from "../support/programs.js";

export const SAMPLES = join(ROOT, "test/files/samples");
export const GIB = 2 ** 30;

/** Text, content, or a value to write as JSON. */
export type Given = string | Content | object;

export function sample(name: string): string {
  return readFileSync(join(SAMPLES, name), "utf8");
}

function contentOf(given: Given): Content {
  if (typeof given === "string") return Buffer.from(given);
  return given instanceof Uint8Array || "sheets" in given ? (given as Content) : Buffer.from(JSON.stringify(given));
}

export const workersIn = (given: Given, options?: ReadOptions) => readWorkers(contentOf(given), "pool", options);
export const typesIn = (given: Given, options?: ReadOptions) => readTypes(contentOf(given), "types", options);
export const tasksIn = (given: Given, options?: ReadOptions) => readTasks(contentOf(given), "jobs", options);
export const traceIn = (given: Given, options?: ReadOptions) => tasksIn(given, { times: true, ...options });

const textOf = (...files: Parameters<typeof notesOf>): string =>
  notesOf(...files)
    .map(({ text }) => text)
    .join("\n");

/** `on` has each task's workers, with spaces between. */
export function place(workers: Given, tasks: Given, { repack = false, optimize = false } = {}) {
  const pool = workersIn(workers);
  const inputs = inputsOf(pool, tasksIn(tasks, { pool: pool.specs }));
  const { ids } = inputs.tasks;
  const placing = new Placing(inputs, { policy: "best-fit", repack });
  placing.offerUpTo(ids.length, { optimize });
  const workersOf = (index: number): string =>
    placing.assignments
      .of(index)
      .map(({ worker }) => worker)
      .join(" ");
  return {
    placed: placing.assignments.placed,
    on: Object.fromEntries(ids.map((id, index) => [id, workersOf(index)])),
    refusals: placing.scheduler.refusalsOf(placing.refused).filter(Boolean),
    workers: placing.scheduler.workers(),
    notes: textOf(inputs.workers, inputs.tasks, { name: "jobs", notes: placing.notes }),
  };
}

export function simulate(workers: Given, tasks: Given, { columns, ...rules }: QueueRules & ReadOptions = {}) {
  const trace = traceOf(inputsOf(workersIn(workers), traceIn(tasks, { columns })), rules);
  return { ...resultOf(trace, "best-fit", () => undefined), notes: textOf(trace.workers, trace.tasks) };
}

export function plan(givenTypes: Given, givenTasks: Given) {
  const listed = typesIn(givenTypes);
  const { types, tasks } = planInputsOf(listed, tasksIn(givenTasks, { pool: listed.specs }));
  const { cost, workers, unplaceable } = planFor(types, tasks);
  return { cost, buy: workers.map(({ type }) => type), unplaceable, types: types.specs, notes: textOf(types, tasks) };
}

export function unclear(read: () => unknown): { message: string; columns: string | undefined } {
  try {
    read();
  } catch (error) {
    if (!(error instanceof UnclearFileError)) throw error;
    return { message: error.message, columns: error.offers[0]?.columns };
  }
  throw new Error("The file was understood.");
}
