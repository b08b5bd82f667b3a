// Files on disk and standard input. `files/` parses their contents.

import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import type { WorkerSpec } from "taskfit";
import { notesOf } from "../analysis/inputs.js";
import { at, inputError } from "../files/errors.js";
import { fold } from "../files/fold.js";
import { type Content, type ReadOptions, readTasks, type SpecFile, type TaskFile, unpack } from "../files/index.js";
import { checkSize } from "../files/text.js";
import { printable } from "../support/text.js";
import { fromSystemError } from "./system-error.js";
import { progress, warn } from "./terminal.js";

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = "-";

/** The options of every command that reads files. */
export interface FileOptions {
  workerColumns?: string;
  taskColumns?: string;
  sheet?: string[];
}

function nameOf(path: string): string {
  return path === STANDARD_STREAM ? "standard input" : path;
}

/** A pipe does not say how long it is, so it is checked as it comes. */
async function readStream(stream: AsyncIterable<Buffer>): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    checkSize(length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function readPath(path: string): Promise<Uint8Array> {
  const stats = await stat(path);
  checkSize(stats.size);
  return stats.isFile() ? readFile(path) : readStream(createReadStream(path));
}

async function bytesOf(path: string): Promise<Uint8Array> {
  if (path === STANDARD_STREAM && process.stdin.isTTY) warn("reading standard input. Ctrl-D ends it.");
  try {
    return await (path === STANDARD_STREAM ? readStream(process.stdin) : readPath(path));
  } catch (error) {
    throw at(printable(nameOf(path)), fromSystemError("cannot be read", error));
  }
}

async function contentOf(path: string): Promise<Content> {
  return unpack(await bytesOf(path), nameOf(path));
}

/** Two names are for the two files in turn. One is for whichever workbook has that sheet. */
function sheetsFor(contents: readonly Content[], names: readonly string[] = []): (string | undefined)[] {
  const workbooks = contents.map((content) => ("sheets" in content ? content.sheets : []));
  if (names.length > workbooks.filter((sheets) => sheets.length > 0).length)
    throw inputError("--sheet: give it once for each file that is a workbook, or less");
  const [name] = names;
  if (name === undefined || names.length > 1) return [...names];
  const hasIt = workbooks.map((sheets) => sheets.some((sheet) => fold(sheet.name) === fold(name)));
  const isMeant = hasIt.includes(true) ? hasIt : workbooks.map((sheets) => sheets.length > 0);
  return isMeant.map((each) => (each ? name : undefined));
}

/** Reads a command's two files. The paths may be the same. */
export async function loadFiles<Workers extends SpecFile<WorkerSpec>>(
  read: (content: Content, name: string, options: ReadOptions) => Workers,
  [workersPath, tasksPath]: readonly [string, string],
  options: FileOptions & Pick<ReadOptions, "times">,
): Promise<[workers: Workers, tasks: TaskFile]> {
  const workerContent = await contentOf(workersPath);
  const taskContent = tasksPath === workersPath ? workerContent : await contentOf(tasksPath);
  const [workerSheet, taskSheet] = sheetsFor([workerContent, taskContent], options.sheet);
  const progressOf =
    (path: string): ReadOptions["onProgress"] =>
    (share) =>
      progress(`Reading ${printable(nameOf(path))}`, share);
  const workers = read(workerContent, nameOf(workersPath), {
    columns: options.workerColumns,
    sheet: workerSheet,
    onProgress: progressOf(workersPath),
  });
  const tasks = readTasks(taskContent, nameOf(tasksPath), {
    columns: options.taskColumns,
    sheet: taskSheet,
    times: options.times,
    pool: workers.specs,
    onProgress: progressOf(tasksPath),
  });
  const isOneTable = tasks.format === "table" && !("sheets" in taskContent);
  if (tasksPath === STANDARD_STREAM && workersPath === STANDARD_STREAM && isOneTable)
    throw inputError("standard input: one table cannot hold both files. Give a path for one of them");
  return [workers, tasks];
}

/** Tells the user what was left out or assumed. */
export function showNotes(...files: Pick<SpecFile<unknown>, "name" | "notes">[]): void {
  for (const { file, text } of notesOf(...files)) warn(`${file}: note: ${text}`);
}
