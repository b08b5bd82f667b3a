import assert from "node:assert/strict";
import { TaskfitError } from "taskfit";

const SHOWN_CHARACTERS = 80;
const PLAIN_NAME = /^[\p{L}\p{N}_./:-]+$/u;

function spellKey(key, index) {
  if (typeof key === "number") return `[${key}]`;
  if (key.length > SHOWN_CHARACTERS) return `[${JSON.stringify(`${key.slice(0, SHOWN_CHARACTERS)}…`)}]`;
  if (!PLAIN_NAME.test(key)) return `[${JSON.stringify(key)}]`;
  return index === 0 ? key : `.${key}`;
}

/** It must be a TaskfitError whose `path` is the field that its message starts with. Returns true, for `assert.throws`. */
export function checkError(error) {
  if (!(error instanceof TaskfitError)) throw error;
  const field = `${error.path.map(spellKey).join("")}: `;
  assert.equal(error.message.slice(0, field.length), field, `${JSON.stringify(error.path)} for ${error.message}`);
  assert.notEqual(error.path.length, 0);
  return true;
}
