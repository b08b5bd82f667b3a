// Dates, as logs and spreadsheets write them. One with no zone is in UTC, so that every machine gives the same answer.

import { show } from "../support/text.js";
import { expected, inputError } from "./errors.js";

export type DateOrder = "day first" | "month first";

type Day = [year: string, month: string | number, day: string];

const TIME = /(?:T|,? +|_)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/;
const DAY_THEN_NAME = /^(?:[a-z]{3,9},? )?(\d\d?)\.?[ -]([a-z]{3,9})\.?,?[ -](\d{4}|\d\d)$/i;
const NAME_THEN_DAY = /^(?:[a-z]{3,9},? )?([a-z]{3,9})\.? (\d\d?),? (\d{4})$/i;
const MONTHS = "january february march april may june july august september october november december".split(" ");

function monthNamed(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

/** The order that a date such as 31/03/2025 shows beyond doubt. No country writes points with the month first. */
export function orderShownBy(text: string): DateOrder | undefined {
  const [, first, mark, second] = YEAR_LAST.exec(text.replace(TIME, "")) ?? [];
  if (mark === "." || Number(first) > 12) return "day first";
  return Number(second) > 12 ? "month first" : undefined;
}

export function ambiguousDate(text: string): Error {
  const advice = 'Write the year first, or put "(day first)" or "(month first)" after the column\'s title';
  return inputError(`${show(text)} could have the day or the month first. ${advice}`);
}

function dayOf(text: string, orderOfFile: () => DateOrder): Day | undefined {
  const iso = YEAR_FIRST.exec(text);
  if (iso) return iso.slice(1) as Day;
  const [, first = "", , second = "", year] = YEAR_LAST.exec(text) ?? [];
  if (year)
    return Number(first) === Number(second) || orderOfFile() === "day first"
      ? [year, second, first]
      : [year, first, second];
  const [, day, name, namedYear] = DAY_THEN_NAME.exec(text) ?? [];
  if (day && name && namedYear && monthNamed(name)) return [namedYear, monthNamed(name), day];
  const [, leadingName, laterDay, lastYear] = NAME_THEN_DAY.exec(text) ?? [];
  if (leadingName && laterDay && lastYear && monthNamed(leadingName))
    return [lastYear, monthNamed(leadingName), laterDay];
  return undefined;
}

function twoDigits(part: string | number): string {
  return String(part).padStart(2, "0");
}

/** Two digits are a year from 1969 to 2068, as in POSIX. */
function fullYear(year: string): string {
  return year.length === 4 ? year : `${Number(year) < 69 ? "20" : "19"}${year}`;
}

/** In seconds since 1970, or undefined for text that is no date. `orderOfFile` is asked only if the year comes last. */
export function parseDate(text: string, orderOfFile: () => DateOrder): number | undefined {
  const [time = "", hours = "0", rest = ":00", half, zone = ""] = TIME.exec(text) ?? [];
  const [year, month, day] = dayOf(text.slice(0, text.length - time.length), orderOfFile) ?? [];
  if (year === undefined || month === undefined || day === undefined) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
  const date = `${fullYear(year)}-${twoDigits(month)}-${twoDigits(day)}`;
  const milliseconds = Date.parse(`${date}T${twoDigits(hour)}${rest.replace(",", ".")}${offset}`);
  const exists = new Date(date).getUTCDate() === Number(day);
  if (!exists || Number.isNaN(milliseconds)) throw expected("a date and time that exist", text);
  return milliseconds / 1000;
}
