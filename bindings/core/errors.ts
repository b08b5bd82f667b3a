export type ErrorCode = "invalid-input" | "duplicate-id" | "unknown-worker" | "limit" | "bad-snapshot";

/** A caller's mistake, or a limit reached. The call that throws it has changed nothing. */
export class TaskfitError extends Error {
  override name = "TaskfitError";
  code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

const SHOWN_CHARACTERS = 80;

/** Text in quotes, shortened, and with nothing left in it that a terminal would act on. */
function quote(text: string): string {
  const shortened = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  return JSON.stringify(shortened).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, escapeCharacter);
}

function escapeCharacter(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
}

/** A value as a message shows it. */
export function show(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) return "a list";
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return kind === "Object" ? "an object" : `${/^[AEIO]/.test(kind) ? "an" : "a"} ${kind}`;
}

/** A name as it is, unless it needs quotes to be read. */
export function showName(name: string): string {
  return /^[\p{L}\p{N}_./:-]{1,80}$/u.test(name) ? name : quote(name);
}

/** With commas. It avoids `toLocaleString`, whose first call loads megabytes of locale data. */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** The path of a field within another, which may be "". */
export function fieldOf(parent: string, name: string): string {
  const shown = showName(name);
  if (shown !== name) return `${parent}[${shown}]`;
  return parent ? `${parent}.${name}` : name;
}

export function invalid(field: string, expected: string, value: unknown): TaskfitError {
  return new TaskfitError("invalid-input", `${field}: expected ${expected}, got ${show(value)}`);
}

export function pastLimit(field: string, count: number, limit: number, things: string): TaskfitError {
  return new TaskfitError(
    "limit",
    `${field}: ${formatCount(count)} ${things} is past the limit of ${formatCount(limit)}`,
  );
}

/** An error from one part of an argument, with its field named from the whole: `tasks[3].resources.CPU`. */
export function within(parent: string, error: unknown): unknown {
  if (!(error instanceof TaskfitError)) return error;
  const message = error.message.replace(/^(task|worker)(?=: expected an object)/, "");
  return new TaskfitError(error.code, /^[:[]/.test(message) ? parent + message : `${parent}.${message}`);
}
