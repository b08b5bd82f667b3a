// Errors for bad input. They are worded like the library's, since a user sees both.

import { type ErrorCode, TaskfitError } from "taskfit";
import { formatCount } from "./format.js";
import { show, showName } from "./text.js";

/** The keys and indices that lead to a field. */
export type Path = TaskfitError["path"];

/** Such as `spec.containers[0].resources` or `labels["a b"]`. */
function formatPath(path: Path): string {
  let text = "";
  for (const step of path) {
    const shown = typeof step === "number" ? step : showName(step);
    const needsBrackets = typeof step === "number" || shown !== step;
    if (needsBrackets) text += `[${shown}]`;
    else text += text === "" ? step : `.${step}`;
  }
  return text;
}

export function fieldError(path: Path, problem: string, code: ErrorCode = "invalid-input"): TaskfitError {
  return new TaskfitError(code, `${formatPath(path)}: ${problem}`, path);
}

export function invalidField(path: Path, expected: string, value: unknown): TaskfitError {
  return fieldError(path, `expected ${expected}, got ${show(value)}`);
}

export function describeExcess(count: number, limit: number, things: string): string {
  return `${formatCount(count)} ${things} is past the limit of ${formatCount(limit)}`;
}

/** The same error, about another field. */
export function withPath(error: TaskfitError, path: Path): TaskfitError {
  const problem = error.message.slice(`${formatPath(error.path)}: `.length);
  return fieldError(path, problem, error.code);
}
