// Runs each scenario of dask/scenarios.py on a real Dask cluster of its own.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { outputOf, ROOT } from "../support/programs.js";

const SCENARIOS = join(ROOT, "test/hosts-real/dask/scenarios.py");
const names = Array.from(readFileSync(SCENARIOS, "utf8").matchAll(/^async def (\w+)\(\):/gm), ([, name]) => name);

it.each(names)("%s", (name) => {
  const variables = { PYTHONPATH: join(ROOT, "examples/dask"), PYTHONOPTIMIZE: "" };
  expect(outputOf(ROOT, "python", [SCENARIOS, name], variables)).toBe("passed\n");
});
