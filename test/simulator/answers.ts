// Holds an engine's answer to a call against the model's.

import assert from "node:assert/strict";
import { callModel } from "../model/follow.js";

const TOLERANCE = 1e-7;

/** What the call returns, or the code of the error that it throws. */
export function outcome(call) {
  try {
    return call();
  } catch (error) {
    if (!error.code || error instanceof assert.AssertionError) throw error;
    return { error: error.code };
  }
}

function snap(value, wanted) {
  return Math.abs(value - wanted) <= TOLERANCE * Math.max(wanted, 1) ? wanted : value;
}

/** For the calls that round: the answer, with each number that is close enough to the expected one replaced by it. */
const SNAPPED = {
  scoreAll: (scores, expected) => scores.map((score, i) => snap(score, expected[i])),
  candidates: (listed, expected) => listed.map((one, i) => ({ ...one, score: snap(one.score, expected[i]?.score) })),
};

/** Makes the call on the model, which must agree with the engine's outcome. */
export function checkAnswer(model, method, args, actual) {
  const expected = outcome(() => callModel(model, method, args, actual));
  assert.deepEqual(SNAPPED[method]?.(actual, expected) ?? actual, expected);
}
