// Files on disk and standard input. `files/` parses their contents.

import { createReadStream } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { WorkerSpec } from "taskfit";
import { at, inputError } from "../files/errors.js";
import { matchNames, type ReadOptions, readTasks, type SpecFile, type TaskFile, unitNotes } from "../files/index.js";
import { checkSize } from "../files/text.js";
import { printable } from "../support/text.js";
import { progress, warn } from "./terminal.js";

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = "-";

/** Turns an error from the operating system into one for the user. Any other error is returned unchanged. */
export function fromSystemError(failure: string, error: unknown): unknown {
  const { errno } = error as NodeJS.ErrnoException;
  if (errno === undefined) return error;
  const reason = getSystemErrorMap().get(errno)?.[1].replace("illegal operation on a directory", "it is a folder");
  return inputError(`${failure}: ${reason ?? `error ${errno}`}`);
}

function nameOf(path: string): string {
  return path === STANDARD_STREAM ? "standard input" : path;
}

async function bytesOf(path: string): Promise<Uint8Array> {
  if (path === STANDARD_STREAM && process.stdin.isTTY) warn("reading standard input. Ctrl-D ends it.");
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of path === STANDARD_STREAM
      ? process.stdin
      : createReadStream(path, { highWaterMark: 1 << 20 })) {
      length += chunk.length;
      checkSize(length);
      chunks.push(chunk);
    }
  } catch (error) {
    throw at(printable(nameOf(path)), fromSystemError("cannot be read", error));
  }
  return Buffer.concat(chunks);
}

function optionsFor(path: string, times = false): ReadOptions {
  return { times, onProgress: (share) => progress(`Reading ${printable(nameOf(path))}`, share) };
}

/** Reads a command's two files, and tells the user what was left out or assumed. The paths may be the same. */
export async function loadFiles<Workers extends SpecFile<WorkerSpec>>(
  read: (bytes: Uint8Array, name: string, options: ReadOptions) => Workers,
  [workersPath, tasksPath]: readonly [string, string],
  { times }: Pick<ReadOptions, "times"> = {},
): Promise<{ workers: Workers; tasks: TaskFile }> {
  const workerBytes = await bytesOf(workersPath);
  const workers = read(workerBytes, nameOf(workersPath), optionsFor(workersPath));
  const taskBytes = tasksPath === workersPath ? workerBytes : await bytesOf(tasksPath);
  const tasks = matchNames(workers, readTasks(taskBytes, nameOf(tasksPath), optionsFor(tasksPath, times)));
  if (tasksPath === STANDARD_STREAM && workersPath === STANDARD_STREAM && tasks.format === "table")
    throw inputError("standard input: one table cannot hold both files. Give a path for one of them");
  for (const note of [...workers.notes, ...unitNotes(workers, tasks)]) warn(`${workers.name}: note: ${note}`);
  for (const note of [...tasks.notes, ...unitNotes(tasks, workers)]) warn(`${tasks.name}: note: ${note}`);
  return { workers, tasks };
}
