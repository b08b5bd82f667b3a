// Labels, selectors, taints and tolerations, as they are typed in a cell.

import type { Condition, TaskSpec } from "taskfit";
import { show } from "../../support/text.js";
import { expected, inputError } from "../errors.js";

type Tests = Exclude<Condition, string | number | boolean | unknown[]>;

const BOUNDS = new Map<string, "gt" | "gte" | "lt" | "lte">([
  [">", "gt"],
  [">=", "gte"],
  ["<", "lt"],
  ["<=", "lte"],
]);
/** A key has no spaces, and is not a bare number, which would be the tail of a decimal comma. */
const LABEL = /^(?!\d+$)([^\s=!<>|]+)\s*(?:=\s*([^=]*))?$/;
const CLAUSE = /^(!?)\s*(?!\d+$)([^\s=!<>|]+)\s*((?:!=|==?|[<>]=?).*)?$/;
const TEST = /^(!=|==?|[<>]=?)?\s*([^=<>]+)$/;
const BOUND = /^-?\d+(\.\d+)?$/;

export function itemsOf(text: string): string[] {
  return text
    .split(/[,;\n]/)
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

/** A spreadsheet turns a cell's `true` into TRUE. */
export function wholeCellValue(text: string): string {
  return text === "TRUE" || text === "FALSE" ? text.toLowerCase() : text;
}

/** "zone=a, ssd" */
export function parseLabels(text: string): [key: string, value: string][] {
  return itemsOf(text).map((item) => {
    const [, key, value = "true"] = LABEL.exec(item) ?? [];
    if (key === undefined) throw expected('labels such as "zone=a, ssd"', text);
    return [key, value];
  });
}

/** "a", "a|b", "!=a" or ">=3" */
export function parseCondition(text: string): Condition {
  const [, operator = "=", operand] = TEST.exec(text) ?? [];
  const bound = BOUNDS.get(operator);
  const values = operand?.split("|").map((value) => value.trim()) ?? [""];
  if (values.includes("") || (bound && !BOUND.test(operand ?? "")))
    throw expected('a condition such as "a", "a|b", "!=a" or ">=3"', text);
  if (bound) return { [bound]: Number(operand) };
  const oneOrMore = values.length === 1 ? (values[0] as string) : values;
  return operator === "!=" ? { not: oneOrMore } : oneOrMore;
}

/** "zone=a|b, cores>=8, ssd, !spot" */
export function parseSelector(text: string): [key: string, condition: Condition][] {
  return itemsOf(text).map((item) => {
    const [, not, key, test] = CLAUSE.exec(item) ?? [];
    if (key === undefined || (not && test) || (test && !TEST.test(test)))
      throw expected('a selector such as "zone=a|b, cores>=8, ssd, !spot"', text);
    return [key, test ? parseCondition(test) : { exists: !not }];
  });
}

function isTests(condition: Condition): condition is Tests {
  return typeof condition === "object" && !Array.isArray(condition);
}

/** Two conditions on one key, as in "cores>=8, cores<64". */
export function bothConditions(key: string, first: Condition, second: Condition): Condition {
  if (isTests(first) && isTests(second)) {
    if (first.not !== undefined && second.not !== undefined) return { ...first, not: [first.not, second.not].flat() };
    if (Object.keys(second).every((test) => !(test in first))) return { ...first, ...second };
  }
  throw inputError(`two conditions on ${show(key)} that cannot be joined. For either of two values, write "a|b"`);
}

/** "gpu, team/*" */
export function parseTolerations(text: string): TaskSpec["tolerations"] {
  return itemsOf(text).map((item) => (item.endsWith("*") ? { prefix: item.slice(0, -1) } : item));
}
