import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { show, TaskfitError } from "../../core/errors.js";
import type { TaskSpec, WorkerSpec } from "../../engine/types.js";
import { NODE_COLUMNS, nodeToWorker, POD_COLUMNS, podToTask, type Row } from "./openb.js";

/** Reports whatever goes wrong in `action` as the user's to mend. */
function reading<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { message } = error as Error;
    throw new TaskfitError("invalid-input", `${what}: ${error instanceof TaskfitError ? message : show(message)}`);
  }
}

function readJson<T>(text: string): T[] {
  const specs: unknown = reading("not valid JSON", () => JSON.parse(text));
  if (!Array.isArray(specs)) throw new TaskfitError("invalid-input", `expected a JSON list, got ${show(specs)}`);
  return specs;
}

function readSpecs<T>(file: string, columns: string[], fromRow: (row: Row) => T): T[] {
  const text = reading("cannot be read", () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  if (/^\s*[[{]/.test(text)) return readJson(text);
  const rows = reading("not valid CSV", () => parse<Row>(text, { columns: true, skip_empty_lines: true }));
  if (!columns.every((column) => rows[0]?.[column] !== undefined)) {
    throw new TaskfitError("invalid-input", `expected a JSON list, or CSV rows with the columns ${columns.join(", ")}`);
  }
  return rows.map((row, index) => reading(`row ${index + 2}`, () => fromRow(row)));
}

export function readWorkers(file: string): WorkerSpec[] {
  return readSpecs(file, NODE_COLUMNS, nodeToWorker);
}

export function readTasks(file: string): TaskSpec[] {
  return readSpecs(file, POD_COLUMNS, podToTask);
}
