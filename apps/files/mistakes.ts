// Errors that say where in a user's file the mistake is.

import { show, TaskfitError } from "../../bindings/core/errors.js";
import type { SpecFile } from "./types.js";

/** The engine's advice is about its `decimals` option, which has been chosen for the user. */
const ADVICE_ON_RANGE = /Amounts reach .*decimals.*$/;
const LARGER_UNIT = "Count it in a larger unit, in both files";

export function mistake(message: string): TaskfitError {
  return new TaskfitError("invalid-input", message);
}

export function expected(what: string, value: unknown, advice?: string): TaskfitError {
  return mistake(`expected ${what}, got ${show(value)}${advice ? `. ${advice}` : ""}`);
}

/** A mistake with its place put before it. Any other error is a fault of ours, and stays as it is. */
export function at(place: string, error: unknown): unknown {
  return error instanceof TaskfitError ? new TaskfitError(error.code, `${place}: ${error.message}`) : error;
}

export function inside<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw at(place, error);
  }
}

/** The same, for a mistake that starts with a field: "tasks[2].resources.CPU", or "line 3: resources.CPU". */
export function inEntry(place: string, error: unknown): unknown {
  if (!(error instanceof TaskfitError) || !place.endsWith("]")) return at(place, error);
  const message = error.message.replace(/^(task|worker)(?=: expected an object)/, "");
  return new TaskfitError(error.code, /^[:[]/.test(message) ? place + message : `${place}.${message}`);
}

/** Text on one line, with nothing left in it that a terminal would act on. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`,
  );
}

/**
 * An error of the engine's, with the file and the place in it. `index` is that of the spec that the call was given, or
 * of the first of its batch.
 */
export function blame(file: SpecFile<unknown>, error: unknown, index = 0): unknown {
  if (!(error instanceof TaskfitError)) return error;
  const [inBatch = "", offset = 0] = /^(?:tasks|types)\[(\d+)\]\.?/.exec(error.message) ?? [];
  const own = new TaskfitError(error.code, error.message.slice(inBatch.length).replace(ADVICE_ON_RANGE, LARGER_UNIT));
  return at(file.name, inEntry(file.placeOf(index + Number(offset)), own));
}
