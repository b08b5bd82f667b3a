import { ClauseKind } from "../../assembly/protocol.js";
import type { Core } from "../core/core.js";
import { errorAt, type Field, fieldOf, formatCount, invalid } from "../core/errors.js";
import type { Address } from "../core/exports.js";
import type { Key } from "../core/names.js";
import {
  checkBoolean,
  checkFields,
  checkLength,
  checkList,
  checkName,
  checkObject,
  checkText,
  type Fields,
  isObject,
} from "./check.js";
import { keyOf, knownLabel, labelId } from "./encode-labels.js";
import { MAX_SELECTOR_SIZE } from "./limits.js";

const OPERATORS = ["not", "exists", "gt", "gte", "lt", "lte"];

/** Writes selectors, and counts their size. A field's path is put together only when there is a mistake in it. */
class SelectorWriter {
  #size = 0;
  /** The path of the term being written, and the key within it. */
  #term: Field;
  #name = "";
  readonly #core: Core;
  readonly #field: Field;

  constructor(core: Core, field: Field) {
    this.#core = core;
    this.#field = field;
    this.#term = field;
  }

  write(selector: unknown): void {
    if (!Array.isArray(selector)) {
      this.#core.inbox.write(1);
      this.#writeTerm(selector);
      return;
    }
    const count = checkLength(selector, this.#field, Number.POSITIVE_INFINITY);
    this.#grow(count);
    this.#core.inbox.write(count);
    for (let index = 0; index < count; index++) {
      this.#term = fieldOf(this.#field, index);
      this.#writeTerm(selector[index]);
    }
  }

  get #condition(): Field {
    return fieldOf(this.#term, this.#name);
  }

  #grow(entries: number): void {
    this.#size += entries;
    if (this.#size <= MAX_SELECTOR_SIZE) return;
    const limit = formatCount(MAX_SELECTOR_SIZE);
    throw errorAt(this.#field, "limit", `a selector has at most ${limit} conditions and values`);
  }

  #writeTerm(value: unknown): void {
    const term = checkObject(value, this.#term);
    const countAt = this.#core.inbox.skip();
    let clauses = 0;
    for (const name in term) {
      const condition = term[name];
      if (condition === undefined) continue;
      this.#name = name;
      const key = keyOf(this.#core, name, this.#term);
      clauses +=
        !Array.isArray(condition) && isObject(condition)
          ? this.#writeTests(key, condition)
          : this.#writeValues(ClauseKind.OneOf, key, condition, this.#condition);
    }
    this.#core.inbox.fill(countAt, clauses);
  }

  /** Each of these returns how many clauses it wrote. */
  #writeValues(kind: ClauseKind, key: Key, values: unknown, field: Field): number {
    const inbox = this.#core.inbox;
    const isList = Array.isArray(values);
    const count = isList ? checkLength(values, field, Number.POSITIVE_INFINITY) : 1;
    this.#grow(Math.max(count, 1));
    inbox.writeThree(kind, key.id, count);
    for (let index = 0; index < count; index++) {
      const value: unknown = isList ? values[index] : values;
      inbox.write(knownLabel(key, value) ?? labelId(this.#core, key, value, isList ? fieldOf(field, index) : field));
    }
    return 1;
  }

  #writeTests(key: Key, tests: Fields): number {
    const inbox = this.#core.inbox;
    const path = this.#condition;
    checkFields(tests, path, OPERATORS);
    this.#grow(1);
    const { not, exists, gt, gte, lt, lte } = tests;
    let clauses = not === undefined ? 0 : this.#writeValues(ClauseKind.NoneOf, key, not, fieldOf(path, "not"));
    if (exists !== undefined) {
      inbox.write(checkBoolean(exists, fieldOf(path, "exists")) ? ClauseKind.Exists : ClauseKind.Lacks);
      inbox.write(key.id);
      clauses++;
    }
    if (gt !== undefined) clauses += this.#writeBound(ClauseKind.Above, key, gt, "gt");
    if (gte !== undefined) clauses += this.#writeBound(ClauseKind.AtLeast, key, gte, "gte");
    if (lt !== undefined) clauses += this.#writeBound(ClauseKind.Below, key, lt, "lt");
    if (lte !== undefined) clauses += this.#writeBound(ClauseKind.AtMost, key, lte, "lte");
    return clauses;
  }

  #writeBound(kind: ClauseKind, key: Key, bound: unknown, operator: string): number {
    if (typeof bound !== "number" || Number.isNaN(bound))
      throw invalid(fieldOf(this.#condition, operator), "a number", bound);
    this.#core.inbox.writeThree(kind, key.id, bound);
    return 1;
  }
}

export function writeSelector(core: Core, selector: unknown, field: Field): void {
  new SelectorWriter(core, field).write(selector);
}

export function writeTolerations(core: Core, value: unknown): void {
  const { inbox, names } = core;
  const taints: Address[] = [];
  const prefixes: Address[] = [];
  const entries = checkList(value, "tolerations", MAX_SELECTOR_SIZE);
  for (let index = 0; index < entries.length; index++) {
    const entry = entries[index];
    const field = fieldOf("tolerations", index);
    if (isObject(entry)) {
      const prefix = checkText(checkFields(entry, field, ["prefix"]).prefix, fieldOf(field, "prefix"));
      prefixes.push(labelId(core, names.taints, prefix, field));
    } else {
      taints.push(labelId(core, names.taints, checkName(entry, field), field));
    }
  }
  inbox.write(taints.length);
  inbox.write(prefixes.length);
  for (const id of taints) inbox.write(id);
  for (const id of prefixes) inbox.write(id);
}
