import { errorAt, type Field, fieldOf, invalid, show } from "../../core/errors.js";
import { isObject } from "../../engine/check.js";
import { entriesOf } from "../common/check.js";
import { readDictionary, readToken, type Token } from "../common/dictionary.js";
import { readDecimal, readFloat, SPACE } from "../common/python.js";
import { checkHost, environmentOf, type Host, variable } from "./host.js";

export type ResourceSpec = string | Record<string, number | string | boolean> | null;

type Entry = [name: string, amount: number];

const WHOLE_SETTING = "DASK_DISTRIBUTED__WORKER__RESOURCES";
const ONE_SETTING = `${WHOLE_SETTING}__`;
const SEPARATORS = new RegExp(`,|${SPACE.source}`, "u");
const BOOLEAN = /^(?:true|false)$/i;

function numberOf(value: unknown): unknown {
  if (typeof value === "boolean") return Number(value);
  return typeof value === "string" ? readFloat(value) : value;
}

function checkNumber(value: unknown, field: Field): number {
  const number = numberOf(value);
  if (typeof number !== "number" || Number.isNaN(number)) throw invalid(field, "a number, with no unit", value);
  return number;
}

/** Only the last value of a repeated name is read. */
function readEntries(entries: readonly (readonly [string, unknown])[], field: Field): Entry[] {
  return Array.from(new Map(entries), ([name, value]) => [name, checkNumber(value, fieldOf(field, name))]);
}

function splitPair(piece: string, field: Field): [string, string] {
  const halves = piece.split("=");
  if (halves.length !== 2) throw invalid(field, "name=amount, with no spaces around the =", piece);
  return halves as [string, string];
}

function isLiteralEntry([name, value]: [Token, Token]): boolean {
  return name.isQuoted && (value.isQuoted || readDecimal(value.text) !== undefined);
}

function readWholeSetting(host: Host): Entry[] {
  const text = variable(host, WHOLE_SETTING);
  if (text === undefined) return [];
  if (!text.startsWith("{")) {
    host.logger?.warn?.(
      `${WHOLE_SETTING}: Dask ignores ${show(text)}, since it is not a dictionary such as {"GPU": 2}`,
    );
    return [];
  }
  const entries = readDictionary(text);
  if (!entries?.every(isLiteralEntry)) throw invalid(WHOLE_SETTING, 'a dictionary such as {"GPU": 2}', text);
  return readEntries(
    entries.map(([name, value]) => [name.text, value.text]),
    WHOLE_SETTING,
  );
}

function readOneSetting(host: Host, setting: string): Entry[] {
  const text = variable(host, setting);
  if (text === undefined) return [];
  const name = setting.slice(ONE_SETTING.length).toLowerCase();
  if (name.includes("__") || name.includes(".")) {
    throw errorAt(setting, "invalid-input", 'Dask reads "__" and "." in a name as nesting');
  }
  const value = BOOLEAN.test(text) ? text.toLowerCase() === "true" : readToken(text).text;
  return [[name, checkNumber(value, setting)]];
}

function readConfiguration(host: Host): Entry[] {
  const settings = Object.keys(environmentOf(host)).filter((name) => name.startsWith(ONE_SETTING));
  return [...readWholeSetting(host), ...settings.flatMap((setting) => readOneSetting(host, setting))];
}

export function readResourceSpec(spec: unknown, host: Host, field: Field): Record<string, number> {
  if (spec === undefined || spec === null) return Object.fromEntries(readConfiguration(host));
  if (isObject(spec)) return Object.fromEntries(readEntries(entriesOf(spec, field), field));
  if (typeof spec !== "string") throw invalid(field, 'text such as "GPU=2", or an object', spec);
  const pieces = spec.split(SEPARATORS).filter((piece) => piece !== "");
  const pairs = pieces.map((piece) => splitPair(piece, field));
  return Object.fromEntries(readEntries(pairs, field));
}

/** Reads `"GPU=2,disk=1e9"` or an object. Given null or nothing, it reads Dask's environment variables. */
export function parseDaskResourceSpec(spec?: ResourceSpec, host: Host = {}): Record<string, number> {
  checkHost(host);
  return readResourceSpec(spec, host, "spec");
}
