// Ray's label selectors. They are translated here, and matched by the engine.

import { type Field, fieldOf, invalid } from "../../core/errors.js";
import { Engine } from "../../engine/engine.js";
import type { Condition, Selector } from "../../engine/types.js";
import { checkString, entriesOf } from "../common/check.js";

const LONGEST_VALUE = 63;
const LONGEST_PREFIX = 253;

function word(longest: number): string {
  return String.raw`[A-Za-z\d](?:[\w.-]{0,${longest - 2}}[A-Za-z\d])?`;
}

const KEY = new RegExp(`^(?:${word(LONGEST_PREFIX)}/)?${word(LONGEST_VALUE)}$`);
const VALUE = new RegExp(`^${word(LONGEST_VALUE)}$`);
const LIST = /^in\((.*)\)$/;
const WORD_RULE = `1 to ${LONGEST_VALUE} letters, digits, "-", "_" or ".", with a letter or digit at each end`;

function toCondition(text: string, field: Field): Condition {
  if (text === "") return text;
  const isNegated = text.startsWith("!");
  const operand = isNegated ? text.slice(1) : text;
  const listed = LIST.exec(operand)?.[1];
  const wanted = listed === undefined ? operand : listed.split(",").map((value) => value.trim());
  if (![wanted].flat().every((value) => VALUE.test(value))) {
    throw invalid(field, `v, !v, in(a,b) or !in(a,b), where a value is ${WORD_RULE}`, text);
  }
  return isNegated ? { not: wanted } : wanted;
}

function conditionsOf(selector: unknown): Record<string, Condition> {
  const conditions = entriesOf(selector, "selector").map(([key, condition]) => {
    const field = fieldOf("selector", key);
    if (!KEY.test(key)) throw invalid(field, `a key of ${WORD_RULE}, after an optional "prefix/"`, key);
    return [key, toCondition(checkString(condition, field), field)];
  });
  return Object.fromEntries(conditions);
}

/** The engine's selector for one of Ray's: `{ zone: "!in(a,b)" }` becomes `{ zone: { not: ["a", "b"] } }`. */
export function toSelector(selector: Record<string, string>): Selector {
  return conditionsOf(selector);
}

/** A pool of one worker, which wears each caller's labels in turn. */
let fittingRoom: Engine | undefined;

function openFittingRoom(): Engine {
  const engine = new Engine({ policy: "first-fit" });
  engine.addWorker({ id: "node" });
  return engine;
}

/** Whether a node with these labels passes every condition of a selector. */
export function matchesLabels(selector: Record<string, string>, labels: Record<string, string>): boolean {
  const conditions = conditionsOf(selector);
  const relevant = entriesOf(labels, "labels")
    .map(([key, value]) => [key, checkString(value, fieldOf("labels", key))] as const)
    .filter(([key]) => Object.hasOwn(conditions, key))
    // A value that is too long for any condition to name stays so, and comes within the engine's limit.
    .map(([key, value]) => [key, value.slice(0, LONGEST_VALUE + 1)]);
  fittingRoom ??= openFittingRoom();
  fittingRoom.updateWorker("node", { labels: Object.fromEntries(relevant) });
  return fittingRoom.candidates({ selector: conditions }, 1).length > 0;
}
