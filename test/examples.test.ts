// Runs each program at the top of examples/ against the built package. It must print what its `// =>` comments say.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { promisedOutput } from "./support/install.js";
import { outputOf, ROOT } from "./support/programs.js";

const FOLDER = join(ROOT, "examples");

it.each(readdirSync(FOLDER).filter((name) => /\.m?js$/.test(name)))("examples/%s prints what it says", (name) => {
  const promised = promisedOutput(readFileSync(join(FOLDER, name), "utf8"));
  expect(promised).not.toBe("");
  expect(outputOf(FOLDER, process.execPath, [name], { FORCE_COLOR: undefined })).toBe(promised);
});
