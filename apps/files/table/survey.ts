// Looks over a table's first rows, to find all that is unclear in it at once.

import { formatList } from "../../support/format.js";
import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { inputError, UnclearFileError } from "../errors.js";
import { fold } from "../fold.js";
import { commonResourceOf, foldedResourcesOf } from "../resources.js";
import type { Kind } from "../types.js";
import { flagFor } from "./chosen.js";
import {
  type Column,
  headingOf,
  holdsAmounts,
  isField,
  isMisplaced,
  isPlainPrice,
  meaningOf,
  readHeader,
} from "./header.js";
import { Sample } from "./sample.js";
import type { Sheet } from "./sheet.js";
import { suggestColumns } from "./suggest.js";

/** A price list is looked over whole, since a column may have words in only a few of its rows. */
const SAMPLE_ROWS: Readonly<Record<Kind, number>> = { workers: 1000, tasks: 1000, types: 10_000 };
const MAX_LISTED = 40;
const LIST_PRICE = /ondemand|payasyougo|payg|retail|list/;
const SPECIAL_PRICE =
  /spot|preempt|reserved|saving|commit|dedicated|windows|rhel|sles|suse|sql|month|year|per(v?cpu|core|gi?b)/;

/** Of a price list's several prices, the ordinary one: on demand, and with no licence. Otherwise all stay. */
function withOnePrice(sample: Sample, columns: readonly Column[], { kind, notes }: Collector): readonly Column[] {
  const { sheet } = sample;
  const titleOf = ({ index }: Column): string => sheet.header[index] ?? "";
  const prices = columns.filter((column) => isField(column, "cost"));
  if (kind === "workers") return columns.filter((column) => !prices.includes(column));
  if (kind === "tasks" || prices.length === 0) return columns;
  const ordinary = prices.filter((column) => !SPECIAL_PRICE.test(fold(titleOf(column))));
  const [chosen] =
    [
      prices.filter((column) => isPlainPrice(titleOf(column))),
      prices,
      ordinary.filter((column) => /^(linux)?ondemand/.test(fold(titleOf(column)))),
      ordinary.filter((column) => LIST_PRICE.test(fold(titleOf(column)))),
      ordinary,
    ].find((group) => group.length === 1) ?? [];
  if (!chosen) return columns;
  if (prices.length > 1 || !isPlainPrice(titleOf(chosen)))
    notes.push(`took the prices from ${sheet.titleOf(chosen.index)}. ${flagFor(kind)} chooses another column`);
  return columns.flatMap((column) => {
    if (column === chosen || !prices.includes(column)) return column;
    // Beside a plain price, a title such as "cost units" may be a resource that tasks ask for.
    const resource = { ...headingOf(titleOf(column), "workers"), index: column.index };
    const isResource = isPlainPrice(titleOf(chosen)) && ordinary.includes(column) && holdsAmounts(resource);
    return isResource && sample.misfitsOf(resource).length === 0 ? resource : [];
  });
}

function isCommon(column: Column): boolean {
  return column.role === "resource" && commonResourceOf(column.name) !== undefined;
}

/** A vendor's list of types describes each in words. Those columns are no resources, and need no error. */
function withoutDescriptions(sample: Sample, columns: readonly Column[], { notes }: Collector): readonly Column[] {
  const others = columns.filter((column) => column.role === "resource" && !isCommon(column));
  if (!others.some((column) => sample.isProse(column))) return columns;
  const dropped = others.filter((column) => sample.misfitsOf(column).length > 0);
  const titles = dropped.slice(0, MAX_LISTED).map(({ index }) => sample.sheet.titleOf(index));
  notes.push(`left out the columns that hold no amounts: ${formatList(titles, dropped.length)}`);
  return columns.filter((column) => !dropped.includes(column));
}

function misplacedProblems(sheet: Sheet, columns: readonly Column[], kind: Kind): string[] {
  const titles = columns.filter((column) => isMisplaced(column, kind)).map(({ index }) => sheet.titleOf(index));
  if (titles.length === 0) return [];
  const subject = titles.length > 1 ? `the columns ${formatList(titles)} are` : `the column ${titles[0]} is`;
  const side = kind === "tasks" ? "workers" : "tasks";
  return [`${subject} for ${side}, and this file is read as ${kind}. Are the files swapped?`];
}

function repeatProblems(sheet: Sheet, columns: readonly Column[]): string[] {
  const firsts = new Map<string, Column>();
  return columns.flatMap((column) => {
    const title = sheet.header[column.index] ?? "";
    const meaning = meaningOf(column);
    if (meaning === undefined) return [];
    const twin = firsts.get(`title ${fold(title)}`);
    const synonym = firsts.get(meaning);
    firsts.set(`title ${fold(title)}`, twin ?? column);
    firsts.set(meaning, synonym ?? column);
    if (twin) return `there are two columns named ${show(title)}`;
    return synonym ? `the columns ${sheet.titleOf(synonym.index)} and ${show(title)} mean the same` : [];
  });
}

/**
 * A mistake under CPU or memory is most likely in the cell, and gets an error of its own when the cell is read. But
 * beside "Cores", a column "CPU" may well hold the processor's name.
 */
function textProblems(sample: Sample, columns: readonly Column[], hasOtherProblems: boolean): string[] {
  const unread = columns.filter((column) => sample.isMostlyMisfits(column));
  const commonOf = (column: Column): string | undefined =>
    column.role === "resource" ? commonResourceOf(column.name) : undefined;
  const hasStandIn = (column: Column): boolean =>
    columns.some((other) => !unread.includes(other) && commonOf(other) === commonOf(column));
  const isUnclear = (column: Column): boolean => holdsAmounts(column) && (!isCommon(column) || hasStandIn(column));
  if (!hasOtherProblems && !unread.some(isUnclear)) return [];
  const [first, ...rest] = unread.map((column) => ({ column, ...sample.misfitsOf(column)[0] }));
  if (!first) return [];
  const wanted = holdsAmounts(first.column) ? 'an amount such as 2, "64Gi" or "8 devices"' : "a number or a time";
  const place = sample.sheet.placeOf(first.row ?? 0, first.column.index);
  const others = rest
    .slice(0, MAX_LISTED)
    .map(({ column, text }) => `${sample.sheet.titleOf(column.index)} (${show(text)})`);
  const alike = rest.length > 0 ? [`there is also text under ${formatList(others, rest.length)}`] : [];
  return [`${place}: expected ${wanted}, got ${show(first.text)}`, ...alike];
}

function headerProblems(sheet: Sheet, columns: readonly Column[], kind: Kind): string[] {
  const noId = columns.some(({ role }) => role === "id") ? [] : ['there is no column "id"'];
  return [...noId, ...misplacedProblems(sheet, columns, kind), ...repeatProblems(sheet, columns).slice(0, MAX_LISTED)];
}

function asSentences([first = "", ...rest]: readonly string[]): string {
  const sentences = [first, ...rest.map((text) => text.charAt(0).toUpperCase() + text.slice(1))];
  return sentences.map((text) => (text.endsWith("?") ? text : `${text}.`)).join(" ");
}

/** The columns to read. If the header leaves doubts, it throws one error with them all and a choice that would work. */
export function surveyColumns(sheet: Sheet, collector: Collector): readonly Column[] {
  const { kind, options } = collector;
  const sample = new Sample(sheet, SAMPLE_ROWS[kind]);
  const offered = foldedResourcesOf(options.pool);
  const priced = withOnePrice(sample, readHeader(sheet.header, kind, offered), collector);
  const columns = kind === "types" ? withoutDescriptions(sample, priced, collector) : priced;
  const inHeader = headerProblems(sheet, columns, kind);
  const problems = [...inHeader, ...textProblems(sample, columns, inHeader.length > 0)];
  if (problems.length === 0) return columns;

  const place = inHeader.length > 0 ? `row ${sheet.headerRow}: ` : "";
  const { value, guesses } = suggestColumns(sample, columns, kind, offered);
  const byHand = 'head a column "label:NAME" or "selector:NAME" to make it a label, or "#NAME" to skip it';
  if (value === "") throw inputError(place + asSentences([...problems, byHand]));
  const advice = `To read only the columns that are understood, add ${flagFor(kind)} "${value}"`;
  throw new UnclearFileError(`${place}${asSentences([...problems, ...guesses])} ${advice}`, [{ columns: value }]);
}
