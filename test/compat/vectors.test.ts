// Replays what Ray, Scaler, LAPIS and Dask answered. Each file's `source` says which version it was recorded from.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as dask from "taskfit/dask";
import { CondorJobScheduler } from "taskfit/lapis";
import { FixedResourceManager } from "taskfit/ray";
import { SimplePolicy, WorkerCapabilities } from "taskfit/scaler";
import { describe, expect, it } from "vitest";
import { checkError } from "../support/errors.js";

const CLASSES = { CondorJobScheduler, SimplePolicy, WorkerCapabilities };

/** What a case's steps are called on. */
const SUBJECTS = {
  ray: (vector) => new FixedResourceManager(...vector.construct),
  scaler: (vector) => new CLASSES[vector.class](...vector.construct),
  lapis: (vector) => new CLASSES[vector.class](...vector.construct),
  dask: () => dask,
};

describe.each(Object.entries(SUBJECTS))("%s", (system, subjectOf) => {
  const { cases } = JSON.parse(readFileSync(new URL(`vectors/${system}.json`, import.meta.url), "utf8"));

  it.each(cases)("$name", (vector) => {
    if (vector.throws) return assert.throws(() => subjectOf(vector), checkError);
    const subject = subjectOf(vector);
    for (const [index, step] of vector.steps.entries()) {
      const call = () => subject[step.op](...step.args);
      const label = `step ${index}: ${step.op} ${JSON.stringify(step.args)}`;
      if (step.throws) assert.throws(call, checkError, label);
      else expect(call() ?? null, label).toEqual(step.expect);
    }
  });
});
