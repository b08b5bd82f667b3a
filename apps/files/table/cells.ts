// What one cell may hold: an amount, a count, a price, yes or no.

import { type Amount, parseQuantity, type Quantity, TaskfitError } from "taskfit";
import { quantityIn } from "../../support/amounts.js";
import { show } from "../../support/text.js";
import { expected } from "../errors.js";
import type { Numbers } from "./numbers.js";
import type { Sheet } from "./sheet.js";

/** The unit of a number of separate devices. */
export const DEVICES = "devices";

const WORDS: readonly (readonly [word: RegExp, unit: string])[] = [
  [/^(cores?|v?cpus?|gpus?|count)$/i, ""],
  [/^milli(cores?|cpus?)?$/i, "m"],
  [/^bytes?$/i, "B"],
  [/^devices?$/i, DEVICES],
];
export const UNLIMITED = /^(inf|infinity|unlimited|∞)$/i;
/** How a spreadsheet's accounting format shows 0, and how people type "none". */
export const DASH = /^[-–—]$/;
/** Whole amounts in these units are converted to numbers here, so that the engine need not parse them at every call. */
const BYTES_IN = new Map(
  ["Mi", "Gi", "Ti", "MiB", "GiB", "TiB"].map((unit): [string, number] => [unit, parseQuantity(`1${unit}`)]),
);
const ZERO = "0".charCodeAt(0);
/** A whole number of this many digits is exact, so one division gives the nearest double, as `Number` does. */
const MAX_EXACT_DIGITS = 15;
/** A price list may say more about its CPUs than their number: "2 vCPUs (shared)". */
const CPUS_WITH_REMARK = /^\d+ ?vcpus? [(a-z]/i;
const PLACEHOLDER = /^(n[/.]?a\.?|none|null|nan|unknown|unavailable|not available|[-–—])$/i;
/** Such as "$0.10 hourly", "0,10 €/h" and "USD 0.10 per hour". */
const PRICE =
  /^((?:[A-Z]{1,2})?\p{Sc}|[A-Z]{3})?\s*(.*?)\s*(\p{Sc}|[A-Z]{3})?\s*(?:(?:\/|per )\s*([a-zA-Z]+)|([a-z]+ly))?$/u;
const TIMES = /^([1-9]\d*)\s*[x×*]\s*(.+)$/i;
const BOOLEANS: readonly (readonly [word: RegExp, value: boolean])[] = [
  [/^(true|yes|y|x|1)$/i, true],
  [/^(false|no|n|0)$/i, false],
];

/** A unit of amounts as the engine spells it, or undefined if the text is none. */
export function amountUnit(text: string): string | undefined {
  const word = WORDS.find(([pattern]) => pattern.test(text));
  if (word) return word[1];
  if (!/^[a-z]+$/i.test(text)) return undefined;
  // No other unit differs from "Gi" or "Mi" in case alone, as "m" does from "M".
  const unit = /^[kmgtpe]i$/i.test(text) ? `${text.charAt(0).toUpperCase()}i` : text;
  try {
    parseQuantity(`1${unit}`);
    return unit;
  } catch (error) {
    if (error instanceof TaskfitError) return undefined;
    throw error;
  }
}

/** Whether the text says that there is no value. */
export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/** Whether it is some amount, whichever of its marks is the decimal one. */
export function isAmountLike(text: string): boolean {
  const [, unit] =
    /^(?:\d+\s*[x×*]\s*)?\+?[.,]?\d[\d.,'’\s]*(?:e[+-]?\d+)?\s*([a-z]*)$/i.exec(text.normalize("NFKC")) ?? [];
  return unit === undefined
    ? UNLIMITED.test(text) || CPUS_WITH_REMARK.test(text)
    : unit === "" || amountUnit(unit) !== undefined;
}

/** Takes cells such as "n/a" for empty ones, with a note for each column that has any. */
export class Placeholders {
  readonly #noted = new Set<number>();

  constructor(
    readonly sheet: Sheet,
    readonly notes: string[],
  ) {}

  skips(text: string, row: number, column: number): boolean {
    if (!isPlaceholder(text)) return false;
    if (!this.#noted.has(column))
      this.notes.push(`${this.sheet.placeOf(row, column)}: took ${show(text)} for an empty cell, here and below`);
    this.#noted.add(column);
    return true;
  }
}

/** Where the letters at the end of the text start. It runs for millions of cells, and a pattern is slower. */
function endOfNumber(text: string): number {
  let end = text.length;
  while (end > 0 && isLetter(text.charAt(end - 1))) end--;
  return end;
}

function isLetter(character: string): boolean {
  return (character >= "a" && character <= "z") || (character >= "A" && character <= "Z");
}

/** Reads the cells of one table. */
export class Cells {
  readonly #numbers: Numbers;
  readonly #units = new Map<string, string | undefined>();
  #currency: string | undefined;
  #period: string | undefined;

  constructor(numbers: Numbers) {
    this.#numbers = numbers;
  }

  /** `unit` is the column's, for a number that has none of its own. */
  amount(text: string, unit: string, mayBeUnlimited: boolean): Amount {
    const simple = this.#simple(text, unit);
    if (simple !== undefined) return simple;
    if (DASH.test(text)) return 0;
    if (CPUS_WITH_REMARK.test(text)) return Number.parseInt(text, 10);
    if (mayBeUnlimited && UNLIMITED.test(text)) return Number.POSITIVE_INFINITY;
    const times = TIMES.exec(text);
    const amount = times ? this.#devicesOf(Number(times[1]), times[2] as string, unit) : this.#single(text, unit);
    if (amount !== undefined) return amount;
    if (unit === DEVICES) throw expected('a number of devices, such as 8 or "8 x 80Gi"', text);
    const advice = 'For a label, head the column "label:NAME" or "selector:NAME". To skip it, head it "#NAME"';
    throw expected('an amount such as 2, "64Gi" or "8 devices"', text, /^\p{L}/u.test(text) ? advice : undefined);
  }

  quantity(text: string, unit: string): Quantity {
    const amount = this.#single(text, unit);
    if (amount === undefined || typeof amount === "object") throw expected('an amount such as 2 or "64Gi"', text);
    return amount;
  }

  readonly whole = (text: string): number => {
    const value = this.#numbers.read(text);
    if (!Number.isSafeInteger(value)) throw expected("a whole number", text);
    return value as number;
  };

  readonly limit = (text: string): number => (UNLIMITED.test(text) ? Number.POSITIVE_INFINITY : this.whole(text));

  readonly signed = (text: string): number => {
    const size = this.#numbers.read(text.replace(/^[-−]/, ""));
    if (!Number.isFinite(size)) throw expected("a number", text);
    return /^[-−]/.test(text) ? -(size as number) : (size as number);
  };

  readonly price = (text: string): number => {
    const [, before, digits = "", currency = before, per, period = per] = PRICE.exec(text) ?? [];
    const value = this.#numbers.read(digits);
    if (!Number.isFinite(value)) throw expected("a price of 0 or more", text);
    this.#currency ??= currency;
    if (currency && currency !== this.#currency) throw expected(`a price in ${this.#currency}, like those above`, text);
    this.#period ??= period;
    // "h", "hr" and "hourly" are one period.
    if (period && period[0]?.toLowerCase() !== this.#period?.[0]?.toLowerCase())
      throw expected(`a price for the same period as those above (${this.#period})`, text);
    return value as number;
  };

  readonly boolean = (text: string): boolean => {
    const value = BOOLEANS.find(([word]) => word.test(text))?.[1];
    if (value === undefined) throw expected("yes or no", text);
    return value;
  };

  /** The commonest cells, such as 2.5 and 512Mi. It runs for millions, and patterns are slower. */
  #simple(text: string, columnUnit: string): number | undefined {
    let digits = 0;
    let scale = 0;
    let end = 0;
    for (; end < text.length && end < MAX_EXACT_DIGITS; end++) {
      const digit = text.charCodeAt(end) - ZERO;
      if (digit >= 0 && digit <= 9) {
        digits = digits * 10 + digit;
        scale *= 10;
      } else if (text[end] === "." && scale === 0 && end > 0) scale = 1;
      else break;
    }
    if (end === 0 || (scale === 1000 && !this.#numbers.hasOnlyDecimalPoints)) return undefined;
    const unit = end < text.length ? text.slice(end) : columnUnit;
    if (unit === "") return digits / (scale || 1);
    const bytes = BYTES_IN.get(unit);
    return bytes && scale === 0 ? digits * bytes : undefined;
  }

  #devicesOf(devices: number, text: string, unit: string): Amount | undefined {
    const size = this.#single(text, unit === DEVICES ? "" : unit);
    return size === undefined || typeof size === "object" ? undefined : { devices, size };
  }

  #single(text: string, columnUnit: string): Amount | undefined {
    const end = endOfNumber(text);
    const suffix = text.slice(end);
    const digits = this.#numbers.normalise(text.slice(0, end).trimEnd());
    const unit = suffix ? this.#unitOf(suffix) : columnUnit;
    if (digits === undefined || unit === undefined) return undefined;
    const value = Number(digits);
    if (!Number.isFinite(value)) return undefined;
    const bytes = BYTES_IN.get(unit);
    if (bytes && Number.isSafeInteger(value)) return value * bytes;
    if (unit !== DEVICES) return unit && value > 0 ? quantityIn(digits, unit) : value;
    if (!Number.isInteger(value)) return undefined;
    return value > 0 ? { devices: value } : 0;
  }

  #unitOf(suffix: string): string | undefined {
    if (!this.#units.has(suffix)) this.#units.set(suffix, amountUnit(suffix));
    return this.#units.get(suffix);
  }
}
