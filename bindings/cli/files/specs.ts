import { readFileSync } from "node:fs";
import { type Info, parse } from "csv-parse/sync";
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

function readCsv<T>(text: string, columns: string[], fromRow: (row: Row) => T): T[] {
  const options = { skip_empty_lines: true, record_delimiter: ["\r\n", "\n", "\r"] };
  const [header = []] = reading("not valid CSV", () => parse(text, { ...options, to: 1 }));
  if (!columns.every((column) => header.includes(column))) {
    throw new TaskfitError("invalid-input", `expected a JSON list, or CSV rows with the columns ${columns.join(", ")}`);
  }
  const repeated = header.find((column, index) => column !== "" && header.indexOf(column) !== index);
  if (repeated) throw new TaskfitError("invalid-input", `there are two columns named ${show(repeated)}`);
  const rows = reading("not valid CSV", () =>
    parse<{ record: Row; info: Info }>(text, { ...options, columns: true, info: true }),
  );
  return rows.map(({ record, info }) => reading(`row ${info.lines}`, () => fromRow(record)));
}

function readSpecs<T>(file: string, columns: string[], fromRow: (row: Row) => T): T[] {
  const text = reading("cannot be read", () => new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  return /^\s*[[{]/.test(text) ? readJson(text) : readCsv(text, columns, fromRow);
}

export function readWorkers(file: string): WorkerSpec[] {
  return readSpecs(file, NODE_COLUMNS, nodeToWorker);
}

export function readTasks(file: string): TaskSpec[] {
  return readSpecs(file, POD_COLUMNS, podToTask);
}
