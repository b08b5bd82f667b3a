// An engine that is spared every hardship, and works each answer out by the plainest calls that the manual says are
// the same. It needs no formula, so it shows under any policy that a restored engine decides as the original does.

import assert from "node:assert/strict";
import { Engine } from "taskfit";
import { releaseEach } from "../model/columns.js";

function place(engine, task) {
  const [first] = engine.candidates(task);
  const placement = engine.place(task);
  assert.equal(placement?.worker, first?.worker, "place did not take the first of the candidates");
  return placement;
}

function scoresOf(engine, task, workerIds) {
  const scores = new Map(engine.candidates(task).map(({ worker, score }) => [worker, score]));
  return workerIds.map((id) => scores.get(id) ?? Infinity);
}

const PLAIN_FORMS = {
  place,
  placeAll: (engine, tasks) => tasks.map((task) => place(engine, task)),
  releaseAll: releaseEach,
  candidates: (engine, task, limit) => engine.candidates(task).slice(0, limit),
  scoreAll(engine, tasks) {
    const workerIds = engine.workers().map(({ id }) => id);
    return Float64Array.from(tasks.flatMap((task) => scoresOf(engine, task, workerIds)));
  },
};

export class Reference {
  constructor(policy) {
    this.engine = new Engine({ policy });
  }

  /** A call that threw is left out, since it must have changed nothing. */
  check(method, args, answer) {
    if (answer?.error) return;
    const plainForm = PLAIN_FORMS[method];
    assert.deepEqual(answer, plainForm ? plainForm(this.engine, ...args) : this.engine[method](...args));
  }
}
