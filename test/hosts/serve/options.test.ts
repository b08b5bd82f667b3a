import { expect, it } from "vitest";
import { ROOT, taskfit } from "../../support/programs.js";

it.each([
  ["--policy", "none"],
  ["--max-line", "0"],
  ["--max-line", "1Gi"],
  ["--max-line", "long"],
])("serve %s %s is bad input", (flag, value) => {
  expect(taskfit(ROOT, "serve", flag, value)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(flag) });
});
