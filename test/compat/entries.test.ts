// What each entry of the built package loads.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { outputOf, ROOT } from "../support/programs.js";

/** The sources and binaries in everything that an entry imports. It must need no Node. */
async function sourcesOf(entry) {
  const options = { absWorkingDir: ROOT, bundle: true, format: "esm", platform: "browser", write: false } as const;
  const { metafile } = await build({
    ...options,
    entryPoints: [`dist/${entry}.js`],
    metafile: true,
    ignoreAnnotations: true,
  });
  const { outputs } = JSON.parse(readFileSync(join(ROOT, "build/bundle.json"), "utf8"));
  return Object.keys(metafile.inputs).flatMap((file) => (outputs[file] ? Object.keys(outputs[file].inputs) : file));
}

it.each([
  ["index", [], ["dist/core-binary.js"]],
  ["ray", ["ray"], ["dist/core-binary.js"]],
  ["scaler", ["scaler"], ["dist/core-binary.js"]],
  ["lapis", ["lapis"], ["dist/lapis-binary.js"]],
  ["dask", ["dask"], []],
])("%s loads the drop-ins %j and the binaries %j", async (entry, dropIns, binaries) => {
  const sources = await sourcesOf(entry);
  const folders = new Set(sources.flatMap((file) => /^bindings\/compat\/(\w+)/.exec(file)?.[1] ?? []));
  expect([...folders].sort()).toEqual(dropIns.flatMap((name) => [name, "common"]).sort());
  expect(sources.filter((file) => file.endsWith("-binary.js"))).toEqual(binaries);
});

it("keeps the names of its classes", async () => {
  const { Engine, Queue, TaskfitError } = await import("../../dist/index.js");
  expect(inspect(new Engine())).toBe("Engine {}");
  expect([Queue.name, TaskfitError.name]).toEqual(["Queue", "TaskfitError"]);
});

it("every entry throws the one TaskfitError", () => {
  const script = `
    import { TaskfitError } from "taskfit";
    import { parseBytes } from "taskfit/dask";
    import { CondorJobScheduler } from "taskfit/lapis";
    import { parseResources } from "taskfit/ray";
    import { SimplePolicy } from "taskfit/scaler";
    const calls = [parseBytes, () => new CondorJobScheduler().submitJob(), parseResources, () => new SimplePolicy()];
    for (const call of calls) {
      try { call(); } catch (error) { console.log(error instanceof TaskfitError); }
    }`;
  expect(outputOf(ROOT, process.execPath, ["--input-type=module", "--eval", script])).toBe("true\n".repeat(4));
});
