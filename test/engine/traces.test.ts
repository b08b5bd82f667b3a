import { describe, it } from "vitest";
import { SCORES } from "../model/scores.js";
import { temporaryFolder } from "../support/programs.js";
import { checkPicks, generatedTrace } from "./traces.js";

describe("on a generated cluster", () => {
  const folder = temporaryFolder();
  const trace = generatedTrace(folder, 3, [100, 600]);

  it.each(Object.keys(SCORES))("%s picks the model's worker and devices for every task", (policy) => {
    checkPicks(folder, trace, policy);
  });
});
