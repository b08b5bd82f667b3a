import { invalid } from "../../core/errors.js";
import { checkString, isAmount, notAnAmount } from "../common/check.js";
import { readDictionary, readToken, type Token } from "../common/dictionary.js";
import { readDecimal } from "../common/python.js";
import type { Resources } from "./types.js";

const IN_QUOTES = /^(["']).*\1$/s;
/**
 * A bare name that nobody means. `{a:1 b:2}` and `{a:1;b:2}` lack a comma, and have no resource named "a:1 b".
 * Curly quotes come from a word processor, and are no part of the name.
 */
const MISTYPED_NAME = /:.*[\s;]|[“”„‘’`]/s;

/** Takes off one layer of the quotes that a shell or a config file left on. */
function unwrap(text: string): string {
  if (!IN_QUOTES.test(text)) return text;
  const token = readToken(text);
  return token.isQuoted && text.startsWith('"') ? token.text : text.slice(1, -1);
}

function amountOf(name: string, { text, isQuoted }: Token): number {
  const amount = (isQuoted ? undefined : readDecimal(text)) ?? text;
  if (!isAmount(amount)) throw notAnAmount("resources", name, amount);
  return amount + 0;
}

/** Reads a `--resources` string: JSON, a Python dictionary, or what a shell has left of either. */
export function parseResources(text: string): Resources {
  const entries = readDictionary(unwrap(checkString(text, "resources").trim()));
  if (!entries || entries.some(([name]) => !name.isQuoted && MISTYPED_NAME.test(name.text))) {
    throw invalid("resources", 'names and amounts, such as {"disk": 2, "GPU": 0.5}', text);
  }
  const lastValues = new Map(entries.map(([name, value]) => [name.text, value]));
  return Object.fromEntries(Array.from(lastValues, ([name, value]) => [name, amountOf(name, value)]));
}
