// Arguments that change while they are read. The answer is right if it is the one for some form that they had.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { replaced, valueAt } from "../../support/nested.js";
import { listPaths, nestedPaths } from "./calls.js";
import { watched, withGetterAt } from "./disguises.js";
import { labelled, outcomeOf } from "./interruptions.js";
import { attempt } from "./scene.js";

/** `change` makes the call's arguments from its plain ones. */
function outcomeWith(outer, change) {
  const scene = new outer.Setting();
  const args = change(outer.argumentsIn(scene));
  return outcomeOf(scene, { outer: attempt(() => outer.run(scene, ...args)) });
}

/** The call must be refused and leave no trace, or do as it would with one of `forms` at the path. */
async function checkAsOneOf(outer, change, path, forms) {
  const actual = await outcomeWith(outer, change);
  if (!actual.answers.outer) return assert.deepEqual(actual, await outcomeOf(new outer.Setting(), {}));
  const outcomeFor = (form) => outcomeWith(outer, (args) => replaced(args, path, form(valueAt(args, path))));
  for (const form of forms) {
    if (isDeepStrictEqual(actual, await outcomeFor(form))) return;
  }
  assert.deepEqual(actual, await outcomeFor(forms[0]));
}

/** `disguise` is given the plain arguments, and a function to call at each access. */
function countAccesses(outer, disguise) {
  const scene = new outer.Setting();
  let accesses = 0;
  const args = disguise(outer.argumentsIn(scene), () => accesses++);
  attempt(() => outer.run(scene, ...args));
  return accesses;
}

const same = (value) => value;

function another(value) {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return value + 1;
  // A task has this id.
  return typeof value === "string" ? "held" : {};
}

const LATER_FORMS = { another, absent: () => undefined, wrong: () => Symbol.for("wrong") };

/** The value at the path takes the later form after so many reads. */
function changingAt(path, later, steadyReads) {
  return (args, onRead = () => {}) => {
    const value = valueAt(args, path);
    let reads = 0;
    return withGetterAt(args, path, () => {
      onRead();
      return reads++ < steadyReads ? value : later(value);
    });
  };
}

/** A value that is read once cannot be seen to change, so it needs no more than to be counted. */
export async function checkChangingValues(outer) {
  for (const path of nestedPaths(outer)) {
    const reads = countAccesses(outer, changingAt(path, same, 0));
    assert(reads > 0 || path.includes("signal"), `${path.join(".")} is never read`);
    for (let steady = 1; steady < reads; steady++) {
      for (const [name, later] of Object.entries(LATER_FORMS)) {
        const check = () => checkAsOneOf(outer, changingAt(path, later, steady), path, [same, later]);
        await labelled(`${path.join(".")} is ${name} after ${steady} reads`, check);
      }
    }
  }
}

const anotherEntry = (entry) => (entry.id ? { ...entry, id: "extra" } : entry);

const RESIZINGS = {
  grows: (list) => [...list, anotherEntry(list.at(-1))],
  shrinks: (list) => list.slice(0, -1),
};

/** The list at the path is resized in place, at the given access to it. */
function resizingAt(path, resize, access) {
  return (args, onAccess = () => {}) => {
    const list = [...valueAt(args, path)];
    let accesses = 0;
    const resizeWhenDue = () => {
      onAccess();
      if (accesses++ === access) list.splice(0, list.length, ...resize(list));
    };
    return replaced(args, path, watched(list, resizeWhenDue));
  };
}

export async function checkResizingLists(outer) {
  for (const path of listPaths(outer)) {
    const accesses = countAccesses(outer, resizingAt(path, same, -1));
    for (let access = 0; access < accesses; access++) {
      for (const [name, resize] of Object.entries(RESIZINGS)) {
        const check = () => checkAsOneOf(outer, resizingAt(path, resize, access), path, [same, resize]);
        await labelled(`${path.join(".")} ${name} at access ${access}`, check);
      }
    }
  }
}

const FALSE_LENGTHS = [-1, 0.5, Number.NaN, "1"];
const SHORTER_FORMS = [0, 1].map((length) => (list) => list.slice(0, length));

function withLengthAt(path, length) {
  const get = (list, key) => (key === "length" ? length : list[key]);
  return (args) => replaced(args, path, new Proxy(valueAt(args, path), { get }));
}

export async function checkFalseLengths(outer) {
  for (const path of listPaths(outer)) {
    for (const length of FALSE_LENGTHS) {
      const check = () => checkAsOneOf(outer, withLengthAt(path, length), path, [...SHORTER_FORMS, same]);
      await labelled(`${path.join(".")} has a length of ${length}`, check);
    }
  }
}
