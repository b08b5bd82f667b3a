import { errorAt, type Field, fieldOf, invalid } from "../../core/errors.js";
import { checkFields, checkObject, type Fields } from "../../engine/check.js";
import { checkString } from "../common/check.js";
import { partition, readInteger, strip } from "../common/python.js";

/** Values by name. -1 means unlimited. */
export type Capabilities = Record<string, number>;

export const UNLIMITED = -1;
export const NO_NAMES: readonly string[] = [];

/** A `WorkerCapabilities` has no entries of its own, and would silently read as none. */
export function checkCapabilities(value: unknown, field: Field): Fields {
  if (!(value instanceof WorkerCapabilities)) return checkObject(value, field);
  throw errorAt(field, "invalid-input", "expected values by name, got a WorkerCapabilities. Call toObject()");
}

/** The names of some capabilities, whose values are checked. */
export function namesOf(value: unknown, field: Field): readonly string[] {
  const capabilities = checkCapabilities(value, field);
  const names = Object.keys(capabilities);
  let present = 0;
  for (const name of names) {
    const count = capabilities[name];
    if (count === undefined) continue;
    if (typeof count !== "number" || Number.isNaN(count)) throw invalid(fieldOf(field, name), "a number", count);
    present++;
  }
  if (present === 0) return NO_NAMES;
  return present === names.length ? names : names.filter((name) => capabilities[name] !== undefined);
}

/** Scaler's tasks have more fields than these two. But where `capabilities` is missing, another is likely a typo. */
export function readTask(task: unknown): { taskId: string; capabilities: unknown } {
  const { taskId, capabilities } = checkObject(task, "task");
  if (capabilities === undefined) checkFields(task, "", ["taskId", "capabilities"]);
  return { taskId: checkString(taskId, "taskId"), capabilities: capabilities === undefined ? {} : capabilities };
}

function readItem(item: string): [name: string, value: bigint] {
  const [before, after] = partition(item, "=");
  const name = strip(before);
  if (name === "") throw invalid("capabilities", "a name in each item", item);
  const value = after === undefined ? BigInt(UNLIMITED) : readInteger(after);
  if (value === undefined) throw invalid(fieldOf("capabilities", name), "a whole number", after);
  return [name, value];
}

/** A capability string, such as `linux,gpu=4`. */
export class WorkerCapabilities {
  static name = "WorkerCapabilities";
  /** Not an object, which would move names such as "8" to the front. */
  readonly #values: ReadonlyMap<string, bigint>;

  constructor(text: string) {
    this.#values = new Map(checkString(text, "capabilities") === "" ? [] : text.split(",").map(readItem));
  }

  toObject(): Capabilities {
    return Object.fromEntries(Array.from(this.#values, ([name, value]) => [name, Number(value)]));
  }

  toString(): string {
    const items = Array.from(this.#values, ([name, value]) =>
      Number(value) === UNLIMITED ? name : `${name}=${value}`,
    );
    return items.length === 0 ? "<empty>" : items.join(",");
  }
}
