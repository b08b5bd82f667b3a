// `scoreAll`: checking the caller's array, and copying the core's rows into it.

import { errorAt, formatCount, invalid, pastLimit } from "../core/errors.js";
import type { Channel } from "./channel.js";
import { checkAttached, checkFields, checkLength } from "./check.js";
import { MAX_BATCH, MAX_SCORES } from "./limits.js";

export type Scores = Float32Array | Float64Array;

/** Short rows are fetched several at a time: enough to share the cost of a call, and few enough to stay in the cache. */
const SCORES_AT_A_TIME = 2048;

/** Its methods and getters work on an array from any realm, and run none of a subclass's code. */
const TYPED_ARRAY: Scores = Object.getPrototypeOf(Float64Array.prototype);

/** Undefined for anything but a typed array. */
function typeOf(array: unknown): string | undefined {
  return Reflect.get(TYPED_ARRAY, Symbol.toStringTag, array);
}

function readInto(options: unknown): Scores | undefined {
  const { into } = checkFields(options, "", ["into"], "options");
  if (into === undefined || typeOf(into) === "Float32Array" || typeOf(into) === "Float64Array") {
    return into as Scores | undefined;
  }
  throw invalid("into", "a Float32Array or a Float64Array", into);
}

function checkRoom(into: Scores, scores: number): void {
  const length: number = Reflect.get(TYPED_ARRAY, "length", into);
  if (length === 0) checkAttached(into, "into");
  if (length >= scores) return;
  throw errorAt(
    "into",
    "invalid-input",
    `expected a length of ${formatCount(scores)} or more, got ${formatCount(length)}`,
  );
}

export function scoreAll(channel: Channel, tasks: readonly unknown[], options: unknown): Scores {
  const { core, workerIds } = channel;
  const into = options === undefined ? undefined : readInto(options);
  const count = checkLength(tasks, "tasks", MAX_BATCH);
  const width = workerIds.addresses.size;
  if (count * width > MAX_SCORES) throw pastLimit("tasks", count * width, MAX_SCORES, "scores");
  core.compose(() => {
    for (let row = 0; row < count; row++) channel.append(tasks[row], row);
  });
  // Only now, since a getter in a task could have detached it.
  if (into) checkRoom(into, count * width);
  const scoreBytes = into && typeOf(into) === "Float32Array" ? 4 : 8;
  const mostRows = Math.min(Math.ceil(SCORES_AT_A_TIME / width), count);
  const matrix = core.calls.startScoring(count, scoreBytes, mostRows);
  const scores = into ?? new Float64Array(count * width);
  for (let first = 0; first < count && width > 0; first += mostRows) {
    const rows = Math.min(mostRows, count - first);
    core.calls.scoreRows(matrix, first, rows);
    TYPED_ARRAY.set.call(scores, core.outbox.scores(rows * width, scoreBytes), first * width);
  }
  return scores;
}
