// Runs each program in examples/ against the built package. It must print what its `// =>` comments say.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { linesWithRawBytes } from "./support/byte-counts.js";
import { promisedOutput } from "./support/install.js";
import { outputOf, ROOT } from "./support/programs.js";

const FOLDER = join(ROOT, "examples");
const PROGRAMS = [...readdirSync(FOLDER).filter((name) => /\.m?js$/.test(name)), "piscina/main.js"];

it.each(PROGRAMS)("examples/%s prints what it says", (name) => {
  const promised = promisedOutput(readFileSync(join(FOLDER, name), "utf8"));
  expect(promised).not.toBe("");
  expect(linesWithRawBytes(promised)).toEqual([]);
  expect(outputOf(FOLDER, process.execPath, [name], { FORCE_COLOR: undefined })).toBe(promised);
});

it("the GPU gateway loads a model only while it holds a lease, however close behind a more urgent one comes", () => {
  const races = `
    console.log = (line) => {
      const [model, verb] = line.split(" ");
      if (verb === "is" && queue.grant(model)?.signal.aborted !== false) throw new Error(line);
    };
    for (let turns = 1; turns < 50; turns++) {
      engine.releaseAll(engine.placements().map(({ lease }) => lease));
      const early = load("early", { devices: 2 });
      for (let turn = 0; turn < turns; turn++) await null;
      await Promise.all([early, load("urgent", { devices: 2 }, 1)]);
    }
    console.info(engine.placements().map(({ task }) => task).join());`;
  const program = readFileSync(join(FOLDER, "gpu-gateway.js"), "utf8") + races;
  expect(outputOf(FOLDER, process.execPath, ["--input-type=module", "--eval", program])).toMatch(/\nurgent\n$/);
});
