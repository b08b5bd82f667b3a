// An .xlsx workbook's sheets, as rows of text. Only a workbook makes this file load, since its libraries are large.

import { convertBinary } from "@borgar/xlsx-convert";
import { unzipSync, zipSync } from "fflate";
import { isDateFormat } from "numfmt";
import { TaskfitError } from "taskfit";
import { formatBytes } from "../support/format.js";
import { inputError } from "./errors.js";
import { amountUnit } from "./table/cells.js";
import type { Workbook, Worksheet } from "./table/grid.js";

type Parsed = Awaited<ReturnType<typeof convertBinary>>;
type ParsedSheet = Parsed["sheets"][number];
type Cell = ParsedSheet["cells"][string];

/** The parser needs about fifty times this in memory. */
const MAX_WORKBOOK_BYTES = 30_000_000;
const XML_PART = /\.(xml|rels)$/i;
const SECONDS_IN_DAY = 86_400;
/** The day that is 1970-01-01, by the year that the workbook counts from. */
const UNIX_DAY = { 1900: 25_569, 1904: 24_107 };
/** The year 9999, past which a spreadsheet shows no date. */
const LAST_DAY = 2_958_465;

/** The parser unpacks without bound. So it gets a copy of the XML alone, whose parts end at their declared sizes. */
function boundedCopy(bytes: Uint8Array): Uint8Array {
  let size = 0;
  const others: string[] = [];
  unzipSync(bytes, {
    filter: ({ name, originalSize }) => {
      if (XML_PART.test(name)) size += originalSize;
      else others.push(name);
      return false;
    },
  });
  if (size > MAX_WORKBOOK_BYTES) {
    const limit = `the limit of ${formatBytes(MAX_WORKBOOK_BYTES)}`;
    throw new TaskfitError("limit", `unpacked, the workbook is past ${limit}. Save the sheet as CSV`);
  }
  const parts = unzipSync(bytes, { filter: ({ name }) => XML_PART.test(name) });
  for (const name of others) parts[name] = new Uint8Array(0);
  return zipSync(parts, { level: 0 });
}

async function parse(bytes: Uint8Array): Promise<Parsed> {
  try {
    const { buffer } = boundedCopy(bytes);
    return await convertBinary(buffer as ArrayBuffer, "", { cellFormulas: true, skipStyledEmptyCells: true });
  } catch (error) {
    if (error instanceof TaskfitError) throw error;
    throw inputError("this is not an .xlsx workbook, or it is damaged. Unpack an archive first. Save the sheet as CSV");
  }
}

function clockOf(seconds: number): string {
  const twoDigits = (part: number): string => (part < 10 ? "0" : "") + Number(part.toFixed(3));
  return `${Math.floor(seconds / 3600)}:${twoDigits(Math.floor(seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
}

/** A time is stored as a count of days, and only its format tells a date from a duration. */
function timeOf(days: number, format: string, unixDay: number): string {
  const milliseconds = Math.round(days * SECONDS_IN_DAY * 1000);
  const codes = format.replace(/"[^"]*"|\[[^\]]*\]|\\./g, "");
  if (!/[dy]/i.test(codes) || days < 366) return clockOf(milliseconds / 1000);
  return new Date(milliseconds - unixDay * SECONDS_IN_DAY * 1000).toISOString().replace(".000", "");
}

/** In full and not as it is rounded for show, but with the zeros or the unit that its format adds. */
function numberOf(value: number, format: string): string {
  const digits = String(Number(value.toPrecision(15)));
  if (/^0+$/.test(format) && /^\d+$/.test(digits)) return digits.padStart(format.length, "0");
  const unit = /" ?([a-z]+)"$/i.exec(format)?.[1];
  return unit && amountUnit(unit) ? `${digits} ${unit}` : digits;
}

/** The row from 1, and the column from 0. */
function positionOf(address: string): [row: number, column: number] {
  const [, letters = "", digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  return [Number(digits), [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1];
}

/** Cells that are merged down a column all have the value that is shown across them. */
function fillMerged(rows: Worksheet["rows"], merges: readonly string[]): void {
  for (const range of merges) {
    const [[top, column] = [0, 0], [bottom, lastColumn] = [0, 0]] = range.split(":").map(positionOf);
    const text = rows.get(top)?.[column];
    if (text === undefined || column !== lastColumn) continue;
    for (let row = top + 1; row <= bottom && rows.has(row); row++) (rows.get(row) as string[])[column] = text;
  }
}

function worksheetOf({ name, cells, merges = [] }: ParsedSheet, { styles, calculationProperties }: Parsed): Worksheet {
  const unixDay = UNIX_DAY[calculationProperties?.epoch ?? 1900];
  const rows: Worksheet["rows"] = new Map();
  const numbers = new Set<string>();

  function textOf({ v: value, f: formula, s: style = 0 }: Cell): string {
    // A program may write a formula without its result. That is no empty cell.
    if (value === undefined || value === null) return formula === undefined ? "" : `=${formula}`;
    if (typeof value !== "number") return String(value).trim();
    const format = styles?.[style]?.numberFormat ?? "General";
    if (value >= 0 && value < LAST_DAY && isDateFormat(format)) return timeOf(value, format, unixDay);
    numbers.add(String(value));
    return numberOf(value, format);
  }

  for (const [address, cell] of Object.entries(cells)) {
    const text = textOf(cell);
    if (text === "") continue;
    const [row, column] = positionOf(address);
    const texts = rows.get(row) ?? [];
    texts[column] = text;
    rows.set(row, texts);
  }
  fillMerged(rows, merges);
  return { name, rows: new Map([...rows].sort(([a], [b]) => a - b)), numbers };
}

export async function openWorkbook(bytes: Uint8Array): Promise<Workbook> {
  const parsed = await parse(bytes);
  return { sheets: parsed.sheets.map((sheet) => ({ ...worksheetOf(sheet, parsed), isHidden: Boolean(sheet.hidden) })) };
}
