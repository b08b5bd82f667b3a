import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";
import { expect, it } from "vitest";
import { ROOT } from "../support/programs.js";

const { outputs }: Metafile = JSON.parse(readFileSync(join(ROOT, "build/bundle.json"), "utf8"));

/** The source files in a built file, and in all that it imports. */
function sourcesOf(file: string): string[] {
  const { inputs, imports } = outputs[file];
  const chunks = imports.filter(({ external, kind }) => !external && kind === "import-statement");
  return [...Object.keys(inputs), ...chunks.flatMap(({ path }) => sourcesOf(path))];
}

function packagesOf(file: string): string[] {
  return [...new Set(outputs[file].imports.flatMap(({ external, path }) => (external ? path : packagesOf(path))))];
}

it("the main entry loads none of the programs' code", () => {
  const sources = sourcesOf("dist/index.js");
  expect(sources).toContain("bindings/engine/engine.ts");
  expect(sources.filter((file) => file.startsWith("apps/"))).toEqual([]);
});

it("the main entry loads none of the readers' libraries", () => {
  expect(packagesOf("dist/index.js").filter((name) => !name.startsWith("."))).toEqual(["@assemblyscript/loader"]);
});

it("the command shares one copy of the library with the main entry", () => {
  const sources = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  expect(sourcesOf("dist/cli.js")).toContain("bindings/engine/engine.ts");
  expect(sources.filter((file) => file === "bindings/core/errors.ts")).toHaveLength(1);
});
