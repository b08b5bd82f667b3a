// It runs on Alibaba's GPU cluster trace if TASKFIT_DATA names a folder that holds openb/, and otherwise on a smaller
// generated cluster.

import { describe, it } from "vitest";
import { SCORES } from "../model/scores.js";
import { temporaryFolder } from "../support/programs.js";
import { checkPicks, generatedTrace, openbTrace } from "./traces.js";

const data = process.env.TASKFIT_DATA;

describe(data ? "on the openb trace" : "on a generated cluster", () => {
  const folder = temporaryFolder();
  const trace = data ? openbTrace(data) : generatedTrace(folder, 2, [300, 1800]);

  it.each(Object.keys(SCORES))("%s picks the model's worker and devices for every task", (policy) => {
    checkPicks(folder, trace, policy);
  });
});
