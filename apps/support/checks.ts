// Checks of parsed JSON and YAML, for the fields that a program reads itself. The library checks what it is given.

import { parseQuantity, type Quantity, TaskfitError } from "taskfit";
import { describeExcess, fieldError, invalidField, type Path, withPath } from "./errors.js";
import { MAX_NAME_LENGTH } from "./limits.js";

export function checkText(value: unknown, path: Path): string {
  if (typeof value !== "string") throw invalidField(path, "text", value);
  if (value.length <= MAX_NAME_LENGTH) return value;
  throw fieldError(path, describeExcess(value.length, MAX_NAME_LENGTH, "characters"), "limit");
}

export function checkName(value: unknown, path: Path): string {
  if (typeof value === "string" && value !== "") return checkText(value, path);
  throw invalidField(path, "non-empty text", value);
}

export function checkQuantity(value: unknown, path: Path): number {
  try {
    return parseQuantity(value as Quantity);
  } catch (error) {
    throw error instanceof TaskfitError ? withPath(error, path) : error;
  }
}
