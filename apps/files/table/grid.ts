// Rows of cells, however they are stored: between separators, in aligned columns, or in a workbook.

import Papa from "papaparse";
import { inputError } from "../errors.js";
import { linesOf } from "../text.js";

/** `number` is the row's in a spreadsheet, and `share` how much has been read. Returning true ends the visits. */
export type Visit = (cells: string[], number: number, share: number) => boolean | undefined;

export interface Grid {
  /** "" where nothing but position separates the cells. */
  separator: string;
  /** Whether a number such as 1.500 is known to have a decimal point, whatever the other numbers suggest. */
  isTypedNumber?(digits: string): boolean;
  /** Whether a comma can stand inside a cell at all. */
  mayHaveCommas: boolean;
  /** The rows that could be the header, with their numbers. */
  top: (readonly [cells: string[], number: number])[];
  forEachBelow(headerRow: number, visit: Visit): void;
  /** The same for text between separators, with a quote taken as any other character. */
  forEachLiteralBelow?: Grid["forEachBelow"];
}

export interface Worksheet {
  name: string;
  isHidden?: boolean;
  /** By number, in order. A row has holes where its cells are empty. */
  rows: Map<number, string[]>;
  /** The cells that are stored as numbers. */
  numbers: Set<string>;
}

export interface Workbook {
  sheets: Worksheet[];
}

const SEPARATORS = [",", ";", "\t", "|"];
/** How far down the header may be, in rows and in characters. */
const MAX_TITLE_ROWS = 50;
const MAX_TITLE_LENGTH = 1_000_000;
/** Small chunks keep garbage collection cheap. But the parser recurses once for each, so their number is capped. */
const MIN_CHUNK_LENGTH = 65_536;
const MAX_CHUNKS = 400;
/** What sacct, PowerShell and others print under a header. */
const UNDERLINE = /^ *-+( +-+)+ *$/;

/** A cell that has spaces before its quotes reaches us with the quotes on. */
function tidy(cell: string): string {
  const text = cell.trim();
  if (text === cell || !/^\s+"(?:[^"]|"")*"\s*$/.test(cell)) return text;
  return text.slice(1, -1).replaceAll('""', '"').trim();
}

function isPrintableAscii(code: number): boolean {
  return code > 0x20 && code < 0x7f;
}

/** Few cells need `trim`, and calling it costs more than finding that out. */
function trimmedSlice(text: string, start: number, end: number): string {
  if (start === end) return "";
  const cell = text.slice(start, end);
  return isPrintableAscii(text.charCodeAt(start)) && isPrintableAscii(text.charCodeAt(end - 1)) ? cell : cell.trim();
}

function tidyAll(cells: string[]): string[] {
  for (let column = 0; column < cells.length; column++) cells[column] = tidy(cells[column] as string);
  return cells;
}

function forEachQuoted(text: string, delimiter: string, headerRow: number, visit: Visit): void {
  let number = 0;
  const chunk = ({ data, errors, meta }: Papa.ParseResult<string[]>, parser: Papa.Parser): void => {
    const share = meta.cursor / text.length;
    const broken = new Set(errors.map(({ row }) => row));
    for (let index = 0; index < data.length; index++) {
      if (++number <= headerRow) continue;
      if (broken.has(index)) throw inputError(`row ${number}: a quote is not closed, or has more text after it`);
      if (!visit(tidyAll(data[index] as string[]), number, share)) continue;
      parser.abort();
      break;
    }
    // Otherwise the parser's stack would hold every row until the last.
    data.length = 0;
  };
  const chunkSize = Math.max(MIN_CHUNK_LENGTH, Math.ceil(text.length / MAX_CHUNKS));
  // The parser takes text in chunks too, though its types offer that for files alone.
  // Its fast mode, which splits each line, is the slower one in V8.
  const config = { delimiter, newline: "\n" as const, chunkSize, chunk, fastMode: false };
  Papa.parse<string[]>(text, config);
}

/** With no quotes there is nothing to parse, and this takes half the parser's time. */
function forEachUnquoted(text: string, delimiter: string, headerRow: number, visit: Visit): void {
  // The next delimiter may be many lines on, and is looked for only once.
  let cut = text.indexOf(delimiter);
  let width = 0;
  for (let start = 0, number = 1; start < text.length; number++) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    const cells = new Array<string>(width);
    for (width = 0; cut >= 0 && cut < end; cut = text.indexOf(delimiter, start)) {
      cells[width++] = trimmedSlice(text, start, cut);
      start = cut + 1;
    }
    cells[width++] = trimmedSlice(text, start, end);
    if (cells.length > width) cells.length = width;
    start = end + 1;
    if (number > headerRow && visit(cells, number, end / text.length)) return;
  }
}

/** The text as each separator would split it. */
export function separatedGrids(text: string): Grid[] {
  const start = text.slice(0, MAX_TITLE_LENGTH);
  const hasQuotes = text.includes('"');
  const forEachSeparated = hasQuotes ? forEachQuoted : forEachUnquoted;
  return SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(start, { delimiter, newline: "\n", preview: MAX_TITLE_ROWS + 1 });
    return {
      separator: delimiter,
      mayHaveCommas: delimiter !== "," || hasQuotes,
      top: data.map((cells, index) => [tidyAll(cells), index + 1] as const),
      forEachBelow: (headerRow, visit) => forEachSeparated(text, delimiter, headerRow, visit),
      forEachLiteralBelow: (headerRow, visit) => forEachUnquoted(text, delimiter, headerRow, visit),
    };
  });
}

function cutAt(line: string, starts: readonly number[]): string[] {
  return starts.map((start, column) => line.slice(column === 0 ? 0 : start, starts[column + 1]).trim());
}

/** Splits the lines below a header. Spaces are enough, unless a cell is empty or has spaces of its own. */
function splitterFor(header: string, below: string): (line: string) => string[] {
  const startsIn = (line: string, cell: RegExp): number[] => Array.from(line.matchAll(cell), ({ index }) => index);
  if (UNDERLINE.test(below)) {
    const starts = startsIn(below, /-+/g);
    const isCutClean = (line: string): boolean => starts.every((start) => (line[start - 1] ?? " ") === " ");
    // PowerShell underlines only the title, and a number that is flush right may start before it.
    return (line) => (isCutClean(line) ? cutAt(line, starts) : line.trim().split(/\s+/));
  }
  const isSpacedOut = header.trim().split(/\s+/).length !== below.trim().split(/\s+/).length && /\S {2}/.test(header);
  const starts = startsIn(header, isSpacedOut && !/^\s*NODELIST /.test(header) ? /\S+( \S+)*/g : /\S+/g);
  return (line) => {
    const words = line.trim().split(/\s+/);
    if (words.length === starts.length) return words;
    if (starts.every((start) => start === 0 || (line[start - 1] ?? " ") === " ")) return cutAt(line, starts);
    // Free text, such as the reason that a node is down, comes last.
    return words.length < starts.length
      ? words
      : [...words.slice(0, starts.length - 1), words.slice(starts.length - 1).join(" ")];
  };
}

/** The text as columns that are lined up with spaces, which is how commands print tables. */
export function alignedGrid(text: string): Grid {
  const lines = text.slice(0, MAX_TITLE_LENGTH).split("\n", 2 * MAX_TITLE_ROWS);
  const splitterAt = (number: number): ((line: string) => string[]) =>
    splitterFor(lines[number - 1] ?? "", lines.slice(number).find((line) => line.trim() !== "") ?? "");
  const rows = lines.slice(0, MAX_TITLE_ROWS + 1).map((line, index) => {
    const isCandidate = /\S\s+\S/.test(line) && !/[,;|]/.test(line);
    return [isCandidate ? splitterAt(index + 1)(line) : [], index + 1] as const;
  });
  return {
    separator: "",
    mayHaveCommas: true,
    top: rows,
    forEachBelow(headerRow, visit) {
      const split = splitterAt(headerRow);
      let read = 0;
      for (const [line, number] of linesOf(text)) {
        read += line.length + 1;
        if (number <= headerRow || line.trim() === "" || UNDERLINE.test(line)) continue;
        if (visit(split(line), number, read / text.length)) return;
      }
    },
  };
}

export function worksheetGrid({ rows, numbers }: Worksheet): Grid {
  const top = [...rows].slice(0, MAX_TITLE_ROWS + 1);
  const width = top.reduce((most, [, cells]) => Math.max(most, cells.length), 0);
  const filled = (cells: readonly string[]): string[] =>
    Array.from({ length: Math.max(width, cells.length) }, (_, column) => cells[column] ?? "");
  return {
    separator: "",
    isTypedNumber: (digits) => numbers.has(digits),
    mayHaveCommas: true,
    top: top.map(([number, cells]) => [filled(cells), number] as const),
    forEachBelow(headerRow, visit) {
      let read = 0;
      for (const [number, cells] of rows) {
        read++;
        if (number > headerRow && visit(filled(cells), number, read / rows.size)) return;
      }
    },
  };
}
