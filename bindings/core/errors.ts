export type ErrorCode = "invalid-input" | "duplicate-id" | "unknown-worker" | "limit" | "bad-snapshot";

/** A caller's mistake, or a limit reached. The call that throws it has changed nothing. */
export class TaskfitError extends Error {
  static override name = "TaskfitError";
  override name = "TaskfitError";
  code: ErrorCode;
  /** The field that the message starts with, such as `["tasks", 3, "resources", "CPU"]`. */
  path: (string | number)[];

  constructor(code: ErrorCode, message: string, path: (string | number)[] = []) {
    super(message);
    this.code = code;
    this.path = path;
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
  const digits = String(Math.round(count));
  return digits.length <= 3 ? digits : digits.replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * Where a value is in a call's arguments: a name, or a place within another field. A field is cheap to make, and is
 * spelled out only for an error. "" is an argument whose own name its errors leave out.
 */
export type Field = string | { readonly parent: Field; readonly key: string | number };

export function fieldOf(parent: Field, key: string | number): Field {
  return { parent, key };
}

function pathOf(field: Field): TaskfitError["path"] {
  if (typeof field === "string") return field === "" ? [] : [field];
  return [...pathOf(field.parent), field.key];
}

function showKey(key: string | number, index: number): string {
  if (typeof key === "number") return `[${key}]`;
  const shown = showName(key);
  if (shown !== key) return `[${shown}]`;
  return index === 0 ? key : `.${key}`;
}

function showPath(path: TaskfitError["path"]): string {
  return path.map(showKey).join("");
}

export function errorAt(field: Field, code: ErrorCode, problem: string): TaskfitError {
  const path = pathOf(field);
  return new TaskfitError(code, `${showPath(path)}: ${problem}`, path);
}

export function invalid(field: Field, expected: string, value: unknown): TaskfitError {
  return errorAt(field, "invalid-input", `expected ${expected}, got ${show(value)}`);
}

export function pastLimit(field: Field, count: number, limit: number, things: string): TaskfitError {
  return errorAt(field, "limit", `${formatCount(count)} ${things} is past the limit of ${formatCount(limit)}`);
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof TaskfitError && error.code === "limit" && error.path[0] === "memory";
}

/** An error from one part of an argument, with its field named from the whole: `tasks[3].resources.CPU`. */
export function within(parent: Field, error: unknown): unknown {
  if (!(error instanceof TaskfitError) || error.path.length === 0 || isOutOfMemory(error)) return error;
  const path = [...pathOf(parent), ...error.path];
  return new TaskfitError(error.code, showPath(path) + error.message.slice(showPath(error.path).length), path);
}
