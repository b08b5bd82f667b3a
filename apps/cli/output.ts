// Files that a command writes.

import { access, constants, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { inputError } from "../files/errors.js";
import { printable } from "../support/text.js";
import { STANDARD_STREAM } from "./input.js";
import { fromSystemError } from "./system-error.js";
import { print } from "./terminal.js";

function unwritable(path: string, error: unknown): unknown {
  return fromSystemError(`${printable(path)}: cannot be written`, error);
}

/** Checks, before the long work starts, that the path can be written and is not one of the input files. */
export async function checkDestination(path: string, inputs: readonly string[]): Promise<void> {
  if (path === STANDARD_STREAM) return;
  const [target, ...sources] = await Promise.all(
    [path, ...inputs].map((each) => stat(each, { bigint: true }).catch(() => undefined)),
  );
  if (target?.isFile() && sources.some((source) => source?.ino === target.ino && source.dev === target.dev))
    throw inputError(`${printable(path)}: this is one of the input files. Give the report another name`);
  if (target?.isDirectory()) throw inputError(`${printable(path)}: cannot be written: it is a folder`);
  await access(target ? path : dirname(path), constants.W_OK).catch((error) => {
    throw unwritable(path, error);
  });
}

export async function save(path: string, text: string): Promise<void> {
  if (path === STANDARD_STREAM) return print([text]);
  await writeFile(path, text).catch((error) => {
    throw unwritable(path, error);
  });
}
