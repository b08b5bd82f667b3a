// Errors that say where in a user's file the mistake is.

import { TaskfitError } from "taskfit";
import { withPath } from "../support/errors.js";
import { show } from "../support/text.js";
import type { Choices, SpecFile } from "./types.js";

/** The engine advises changing its `decimals` option, which someone who supplies only files cannot do. */
const ADVICE_ON_RANGE = /Amounts reach .*decimals.*$/;
const LARGER_UNIT = "Count it in a larger unit, in both files";

export function inputError(message: string): TaskfitError {
  return new TaskfitError("invalid-input", message);
}

/** A file does not speak for itself, but could be read with any of these choices. */
export class UnclearFileError extends TaskfitError {
  constructor(
    message: string,
    readonly offers: readonly Choices[],
  ) {
    super("invalid-input", message);
  }
}

export function expected(what: string, value: unknown, advice?: string): TaskfitError {
  return inputError(`expected ${what}, got ${show(value)}${advice ? `. ${advice}` : ""}`);
}

/** Puts a place before the message of a `TaskfitError`. Any other error is a bug, and is returned unchanged. */
export function at(place: string, error: unknown): unknown {
  if (error instanceof UnclearFileError) return new UnclearFileError(`${place}: ${error.message}`, error.offers);
  return error instanceof TaskfitError ? new TaskfitError(error.code, `${place}: ${error.message}`) : error;
}

/** Runs the action, and puts the place before any error in the input that it finds. */
export function inside<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw at(place, error);
  }
}

/** Like `at`, for an error that starts with a field: "tasks[2].resources.CPU", or "line 3: resources.CPU". */
export function inEntry(place: string, error: unknown): unknown {
  if (!(error instanceof TaskfitError) || !place.endsWith("]")) return at(place, error);
  const separator = error.message.startsWith("[") ? "" : ".";
  return new TaskfitError(error.code, place + separator + error.message);
}

/** For an error from a call that takes a list of tasks or types: the spec's position, and the error within the spec. */
function withinList(error: TaskfitError): [position: number, error: TaskfitError] {
  const [list, position, ...field] = error.path;
  const isInList = (list === "tasks" || list === "types") && typeof position === "number";
  return isInList ? [position, withPath(error, field)] : [0, error];
}

/** Puts the file's name and the spec's place before an error of the engine's. `index` is for a call with one spec. */
export function locateInFile(file: SpecFile<unknown>, error: unknown, index = 0): unknown {
  if (!(error instanceof TaskfitError)) return error;
  const [position, { code, message }] = withinList(error);
  const reworded = new TaskfitError(code, message.replace(ADVICE_ON_RANGE, LARGER_UNIT));
  return at(file.name, inEntry(file.placeOf(index + position), reworded));
}
