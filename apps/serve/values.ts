// How the values that JSON lacks travel: Infinity as "Infinity", bytes as base64, typed arrays as lists, and nothing as null.

import { fieldError } from "../support/errors.js";
import { type Fields, isObject } from "../support/objects.js";

/** Field names from an argument down to a number. "*" stands for every field. A list stands for each of its items. */
type Path = readonly string[];

/** Turns one parameter into the argument that the library takes, which then checks it. */
export type Reader = (param: unknown) => unknown;

const ITEMS_A_PIECE = 1024;

function revive(value: unknown): unknown {
  return value === "Infinity" ? Number.POSITIVE_INFINITY : value;
}

function reviveAt(value: unknown, path: Path, depth: number): unknown {
  const step = path[depth];
  if (step === undefined) return Array.isArray(value) ? value.map(revive) : revive(value);
  for (const item of Array.isArray(value) ? value : [value]) {
    if (!isObject(item)) continue;
    const fields = item as Record<string, unknown>;
    for (const name of step === "*" ? Object.keys(fields) : [step]) {
      if (Object.hasOwn(fields, name)) fields[name] = reviveAt(fields[name], path, depth + 1);
    }
  }
  return value;
}

/** Reads "Infinity" as a number only at these paths, in each item of a list. In an id or a label it stays text. */
function infiniteAt(...paths: Path[]): Reader {
  return (param) => paths.reduce((value, path) => reviveAt(value, path, 0), param);
}

const AMOUNTS: Path[] = [
  ["resources", "*"],
  ["resources", "*", "size"],
];
const TASK_NUMBERS: Path[] = [...AMOUNTS, ["spread", "maxSkew"], ["spread", "maxPerDomain"], ["duration"]];

export const asIs: Reader = (param) => param;
export const asCount = infiniteAt([]);
export const asResources = infiniteAt(["*"], ["*", "size"]);
export const asTasks = infiniteAt(...TASK_NUMBERS);
export const asColumns = infiniteAt(["resources", "*"], ...TASK_NUMBERS.map((path) => ["shapes", ...path]));
export const asWorkers = infiniteAt(...AMOUNTS, ["maxTasks"], ["max"]);
export const asMoveGoal = infiniteAt(["maxMoves"], ...TASK_NUMBERS.map((path) => ["tasks", ...path]));
export const asTenantOptions = infiniteAt(["quota", "*"]);
export const asQueueOptions = infiniteAt(["patience"], ["tenants", "*", "quota", "*"], ["defaultTenant", "quota", "*"]);

export function fromBase64(param: unknown): Uint8Array {
  // Node's decoder skips what it does not know. The snapshot's checksum catches whatever that loses.
  if (typeof param === "string") return Buffer.from(param, "base64");
  throw fieldError(["snapshot"], "expected base64 text, as snapshot returns it");
}

export function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
}

function spellInfinity(_: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

type NumberColumn = Float64Array | Int32Array;

function isNumberColumn(value: unknown): value is NumberColumn {
  return value instanceof Float64Array || value instanceof Int32Array;
}

function* writeList(list: readonly unknown[] | NumberColumn): Generator<string> {
  yield "[";
  for (let start = 0; start < list.length; start += ITEMS_A_PIECE) {
    const items = JSON.stringify([...list.slice(start, start + ITEMS_A_PIECE)], spellInfinity).slice(1, -1);
    yield start === 0 ? items : `,${items}`;
  }
  yield "]";
}

function* writeColumns(columns: Fields): Generator<string> {
  for (const [index, [name, column]] of Object.entries(columns).entries()) {
    yield `${index === 0 ? "{" : ","}${JSON.stringify(name)}:`;
    yield* writeResult(column);
  }
  yield "}";
}

/** A result as JSON. Lists and columns go in pieces, since the whole may be longer than a string can be. */
export function* writeResult(result: unknown): Generator<string> {
  if (Array.isArray(result) || isNumberColumn(result)) yield* writeList(result);
  else if (isObject(result) && Object.values(result).some(isNumberColumn)) yield* writeColumns(result);
  else yield JSON.stringify(result ?? null, spellInfinity);
}
