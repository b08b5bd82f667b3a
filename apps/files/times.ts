// Arrivals and durations, in seconds.

import { ambiguousDate, type DateOrder, orderShownBy, parseDate } from "./dates.js";
import { expected, inputError } from "./errors.js";

const UNITS: readonly (readonly [name: RegExp, seconds: number])[] = [
  [/^(ms|millis(econds?)?)$/i, 0.001],
  [/^(s|secs?|seconds?)$/i, 1],
  [/^(m|mins?|minutes?)$/i, 60],
  [/^(h|hrs?|hours?)$/i, 3600],
  [/^(d|days?)$/i, 86_400],
];

const PLAIN = /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const PART = /\s*([\d.,]+)\s*([a-z]+)/giy;
/** As spreadsheets write it, or with days before it as Slurm does. */
const CLOCK = /^(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/;
/** As seconds since 1970 this is the year 5138, and as milliseconds it is 1973. */
const MAX_SECONDS = 1e11;
/** A first arrival this late, which is over three years, must be a date and not an offset from 0. */
const MIN_DATE = 1e8;

/** A spreadsheet counts days from 1900. These are the years 2009 to 2050. */
const [FIRST_SERIAL, LAST_SERIAL] = [40_000, 55_000];

export function isSerialDate(value: number): boolean {
  return value >= FIRST_SERIAL && value <= LAST_SERIAL;
}

/** A spreadsheet may export dates as counts of days. Those are valid as seconds too, but almost never mean that. */
export function looksLikeSerialDates(arrivals: readonly number[]): boolean {
  const given = arrivals.filter((arrival) => !Number.isNaN(arrival));
  return given.length > 1 && given.every(isSerialDate);
}

export function secondsIn(unit: string): number | undefined {
  return UNITS.find(([name]) => name.test(unit))?.[1];
}

function plainNumber(text: string): number | undefined {
  return PLAIN.test(text) ? Number(text) : undefined;
}

/** The duration of a task that ends then. `arrival` is its start, where the file has one. */
export function durationUntil(end: number, arrival: number | undefined, duration: number | undefined): number {
  if (arrival === undefined) throw inputError("an end needs an arrival");
  if (duration !== undefined) throw inputError("give a duration or an end, not both");
  if (end < arrival) throw inputError(`it ends ${arrival - end} seconds before it arrives`);
  return end - arrival;
}

/** Replaces each missing arrival (NaN) with the start of the trace: 0, or the earliest date in a file of dates. */
export function fillArrivals(arrivals: readonly number[]): number[] {
  const first = arrivals.reduce(
    (least, arrival) => (Number.isNaN(arrival) ? least : Math.min(least, arrival)),
    MAX_SECONDS,
  );
  const start = first >= MIN_DATE && first < MAX_SECONDS ? first : 0;
  return arrivals.map((arrival) => (Number.isNaN(arrival) ? start : arrival));
}

interface TimelineOptions {
  numberOf?: (text: string) => number | undefined;
  /** Visits all the file's moments, any of which may show whether its dates have the day or the month first. */
  forEachMoment?: (visit: (text: string) => void) => void;
  order?: DateOrder | undefined;
}

/** Reads the times of one file, whose moments must be all dates or all numbers. */
export class Timeline {
  #hasDates: boolean | undefined;
  readonly #numberOf: (text: string) => number | undefined;
  readonly #forEachMoment: TimelineOptions["forEachMoment"];
  #order: DateOrder | undefined;

  constructor({ numberOf = plainNumber, forEachMoment, order }: TimelineOptions = {}) {
    this.#numberOf = numberOf;
    this.#forEachMoment = forEachMoment;
    this.#order = order;
  }

  /** `unit` is the seconds that a bare 1 stands for. */
  span(text: string, unit = 1): number {
    const seconds = this.#seconds(text, unit);
    if (seconds === undefined) throw expected('a duration such as 90, "15min", "1h30m" or "1:30:00"', text);
    return seconds;
  }

  moment(text: string, unit = 1): number {
    const date = PLAIN.test(text) ? undefined : parseDate(text, () => this.#orderFor(text));
    const seconds = date ?? this.#seconds(text, unit);
    if (seconds === undefined)
      throw expected('a time such as 90, "15min" or "9:30:00", or a date such as "2025-03-31 14:00"', text);
    const isDate = date !== undefined;
    this.#hasDates ??= isDate;
    if (this.#hasDates !== isDate) throw expected(`${isDate ? "a number" : "a date"}, like the times before it`, text);
    return seconds;
  }

  #orderFor(text: string): DateOrder {
    this.#order ??= orderShownBy(text);
    if (this.#order) return this.#order;
    this.#forEachMoment?.((other) => {
      this.#order ??= orderShownBy(other);
    });
    if (!this.#order) throw ambiguousDate(text);
    return this.#order;
  }

  #seconds(text: string, unit: number): number | undefined {
    const bare = this.#numberOf(text);
    const seconds = bare === undefined ? (this.#clock(text) ?? this.#parts(text)) : bare * unit;
    if (seconds !== undefined && seconds >= MAX_SECONDS)
      throw expected("under 1e11 seconds", text, 'For milliseconds, put "ms" after it, or "(ms)" in the header');
    return seconds;
  }

  #clock(text: string): number | undefined {
    const [whole, days = 0, hours, minutes, seconds] = CLOCK.exec(text) ?? [];
    if (whole === undefined) return undefined;
    return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
  }

  #parts(text: string): number | undefined {
    let sum = 0;
    let length = 0;
    for (const [part, digits = "", unit = ""] of text.matchAll(PART)) {
      sum += (this.#numberOf(digits) ?? Number.NaN) * (secondsIn(unit) ?? Number.NaN);
      length += part.length;
    }
    return length > 0 && length === text.length && !Number.isNaN(sum) ? sum : undefined;
  }
}
