// JSON, JSON Lines and YAML, parsed to plain values.

import {
  CORE_SCHEMA,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import { type ParseError, parse as parseLeniently } from "jsonc-parser";
import { printable } from "../support/text.js";
import { inputError } from "./errors.js";
import { lineAt } from "./text.js";

export interface Documents {
  values: unknown[];
  /** For JSON Lines, the line of each value. */
  lines?: number[];
}

/** Keeps a number as text if parsing would change its spelling, as for 007 and 1.10. It may be an id or a label. */
function asTyped(tag: ScalarTagDefinition<number>): ScalarTagDefinition<number> {
  return {
    ...tag,
    resolve: (source, isExplicit, name) => {
      const value = tag.resolve(source, isExplicit, name);
      return isExplicit || String(value) === source || value === Number.POSITIVE_INFINITY ? value : NOT_RESOLVED;
    },
  };
}

const SCHEMA = CORE_SCHEMA.withTags(mergeTag, asTyped(intCoreTag), asTyped(floatCoreTag));

const MANIFEST = /^apiVersion:/m;

function hintFor(line: string, text: string): string {
  if (/[\t\u00a0]/.test(line)) return ". The line has a tab or a no-break space: use plain spaces";
  return MANIFEST.test(text) && text.includes("{{")
    ? ". If this is a chart's template, give what `helm template` prints"
    : "";
}

export function parseYaml(text: string): Documents {
  try {
    // A long list may merge its defaults into every entry, so the limit on merges grows with the file.
    const maxTotalMergeKeys = 10_000 + text.length;
    // Charts often repeat a label. Helm and kubectl take the last, as JSON would.
    const values = loadAll(text, { schema: SCHEMA, maxTotalMergeKeys, json: MANIFEST.test(text) });
    return { values: values.filter((value) => value !== null) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? `line ${error.mark.line + 1}, column ${error.mark.column + 1}: ` : "";
    const line = error.mark ? text.split("\n")[error.mark.line] : undefined;
    throw inputError(`${place}not valid YAML: ${printable(error.reason)}${hintFor(line ?? "", text)}`);
  }
}

/** `JSON.parse` gives no position for many mistakes, so a slower parser finds it. */
function lineOfMistake(text: string): number | undefined {
  const errors: ParseError[] = [];
  try {
    parseLeniently(text, errors, { disallowComments: true });
  } catch (error) {
    // It recurses, and so gives up on very deep nesting.
    if (!(error instanceof RangeError)) throw error;
  }
  return errors[0] && lineAt(text, errors[0].offset);
}

function parseOne(text: string, firstLine = 1): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const [reason = ""] = (error as Error).message.split(/(?: in JSON)? at position \d+/);
    const line = firstLine + (lineOfMistake(text.trimEnd()) ?? 1) - 1;
    const brief = reason.replace(/ is not valid JSON$/, "").replace(/\s+/g, " ");
    throw inputError(`line ${line}: not valid JSON: ${printable(brief)}`);
  }
}

/** Values one after another, each starting at the margin: JSON Lines, or what `jq` prints. */
const NEXT_VALUE = /(?<=\}[ \t]*\n\s*)^(?=\{)/m;

export function parseJson(text: string): Documents {
  const parts = /^\s*\{/.test(text) ? text.split(NEXT_VALUE) : [text];
  if (parts.length === 1) return { values: [parseOne(text)] };
  const lines: number[] = [];
  let line = 1;
  const values = parts.map((part) => {
    const start = line + lineAt(part, part.indexOf("{")) - 1;
    const value = parseOne(part, line);
    lines.push(start);
    line += lineAt(part, part.length) - 1;
    return value;
  });
  return { values, lines };
}
