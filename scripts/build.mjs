// Builds the package into dist/. What only the tests and benchmarks need goes into build/.

import { copyFile, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { buildTypes } from "./build-types.mjs";
import { bundle } from "./bundle.mjs";
import { CORES, isBuilt, PACKAGE, stamped } from "./stamp.mjs";

/** Each policy's file is an entry, so that its export is the core's. */
async function listPolicies() {
  const folder = "assembly/match/policies";
  const files = (await readdir(folder)).filter((name) => name.endsWith(".ts"));
  return files.sort().map((name) => `${folder}/${name}`);
}

async function buildCores() {
  const { buildCore } = await import("./build-core.mjs");
  const policies = await listPolicies();
  await writeFile(CORES.output, await buildCore(["assembly/index.ts", ...policies], "release", "build/core.js"));
  await buildCore(["assembly/debug/index.ts", ...policies], "debug", "build/core-debug.js");
  await buildCore(["assembly/lapis/index.ts"], "release", "build/lapis.js");
  await buildCore(["assembly/lapis/index.ts"], "debug", "build/lapis-debug.js");
}

await mkdir("build", { recursive: true });
await stamped(PACKAGE, async () => {
  if (!isBuilt(CORES)) await stamped(CORES, buildCores);
  await rm("dist", { recursive: true, force: true });
  await mkdir("dist");
  await copyFile(CORES.output, "dist/taskfit.wasm");
  await bundle();
  buildTypes();
});
