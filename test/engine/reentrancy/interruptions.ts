// An inner call in the middle of an outer one. Their answers are right if they are those of the same calls made one
// after the other, in either order, with plain arguments. A call that is refused must leave no trace.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { primitivePaths } from "./calls.js";
import { convertibleAt } from "./disguises.js";
import { attempt, isRefusal, turn } from "./scene.js";

/** In the last, an AsyncQueue dispatches between the two. */
const ORDERS = [
  ["inner", "outer"],
  ["outer", "inner"],
  ["outer", "turn", "inner"],
];

/** The answers of the calls that were not refused, and what they left behind. */
export async function outcomeOf(scene, results) {
  await turn();
  const aftermath = await scene.aftermath();
  const answered = Object.entries(results).filter(([, result]) => !isRefusal(result));
  return { answers: Object.fromEntries(answered), aftermath };
}

async function runInOrder(outer, inner, order) {
  const scene = new outer.Setting();
  await scene.ready;
  const results = {};
  for (const step of order) {
    if (step === "turn") await turn();
    if (step === "inner") results.inner = attempt(() => inner.run(scene));
    if (step === "outer") results.outer = attempt(() => outer.run(scene, ...outer.argumentsIn(scene)));
  }
  return outcomeOf(scene, results);
}

const outcomesInOrder = new Map();

async function outcomeInOrder(outer, inner, order) {
  const key = [outer.name, inner.name, ...order].join();
  if (!outcomesInOrder.has(key)) outcomesInOrder.set(key, await runInOrder(outer, inner, order));
  return outcomesInOrder.get(key);
}

export async function checkAsIfInOrder(outer, inner, actual) {
  const orders = ORDERS.map((order) => order.filter((step) => step === "turn" || step in actual.answers));
  for (const order of orders) {
    if (isDeepStrictEqual(actual, await outcomeInOrder(outer, inner, order))) return;
  }
  assert.deepEqual(actual, await outcomeInOrder(outer, inner, orders[0]));
}

/** Makes the outer call, and the inner one at the given access, counting from 0. */
async function interrupt({ outer, disguise, inner, access, letsThrough }) {
  const scene = new outer.Setting();
  const results = {};
  let accesses = 0;
  let isListening = true;
  const onAccess = () => {
    if (!isListening || accesses++ !== access) return;
    results.inner = attempt(() => inner.run(scene));
    // Once the outer call has returned, there is nobody to throw to.
    if (letsThrough && results.inner.error && !results.outer) throw results.inner.error;
  };
  const args = disguise(outer.argumentsIn(scene), onAccess);
  results.outer = attempt(() => outer.run(scene, ...args));
  await turn();
  isListening = false;
  return { outcome: await outcomeOf(scene, results), innerThrew: results.inner?.error !== undefined, accesses };
}

export async function labelled(label, check) {
  try {
    return await check();
  } catch (cause) {
    throw new Error(`${label}: ${cause.message}`, { cause });
  }
}

/** With any error of the inner call swallowed, and then let through. */
export async function checkInterruption(outer, disguise, inner, access) {
  for (const letsThrough of [false, true]) {
    const label = `access ${access} ${inner.name}${letsThrough ? ", and lets the error through" : ""}`;
    const threw = await labelled(label, async () => {
      const { outcome, innerThrew } = await interrupt({ outer, disguise, inner, access, letsThrough });
      await checkAsIfInOrder(outer, inner, outcome);
      return innerThrew;
    });
    if (!threw) return;
  }
}

/** A disguise that calls nothing must make no difference. Returns how many accesses it sees. */
export async function checkUninterrupted(outer, disguise) {
  const { outcome, accesses } = await interrupt({ outer, disguise });
  assert.deepEqual(outcome, await runInOrder(outer, undefined, ["outer"]));
  return accesses;
}

/** There are too many pairs of an access and an inner call for a quick test, which takes these. */
export const isQuickPair = (place, innerIndex) => (place + innerIndex) % 16 === 0;

export async function checkAccesses(outer, disguise, innerCalls, isChosen) {
  const accesses = await checkUninterrupted(outer, disguise);
  for (let access = 0; access < accesses; access++) {
    for (const inner of innerCalls.filter((_, index) => isChosen(access, index)))
      await checkInterruption(outer, disguise, inner, access);
  }
}

/** Each number, text and boolean in turn is an object with `toString`, `valueOf` and `toJSON`. */
export async function checkConversions(outer, innerCalls, isChosen) {
  for (const [place, path] of primitivePaths(outer).entries()) {
    for (const inner of innerCalls.filter((_, index) => isChosen(place, index)))
      await labelled(path.join("."), () => checkInterruption(outer, convertibleAt(path), inner, 0));
  }
}
