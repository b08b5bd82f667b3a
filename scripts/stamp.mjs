// Records what a build was made from, so that a later run can tell whether it is stale.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CORE_INPUTS = ["assembly", "scripts", "asconfig.json", "package-lock.json"];

/** The cores take most of a build's time, so they have a stamp of their own. */
export const CORES = { stamp: "build/cores-stamp", output: "build/taskfit.wasm", inputs: CORE_INPUTS };

export const PACKAGE = {
  stamp: "build/stamp",
  output: "dist/index.js",
  inputs: [...CORE_INPUTS, "apps", "bindings", "package.json", "tsconfig.json", "tsconfig.types.json"],
};

function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => (name.startsWith(".") ? [] : filesIn(join(path, name))));
}

function hashOf(inputs) {
  const hash = createHash("sha256").update(process.env.TASKFIT_PROFILE ?? "");
  for (const file of inputs.filter(existsSync).flatMap(filesIn).sort()) {
    hash.update(`\0${file}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

export function isBuilt({ stamp, output, inputs }) {
  return existsSync(output) && existsSync(stamp) && readFileSync(stamp, "utf8") === hashOf(inputs);
}

/** A build that fails, or whose inputs change while it runs, is left stale. */
export async function stamped({ stamp, inputs }, build) {
  const hash = hashOf(inputs);
  rmSync(stamp, { force: true });
  await build();
  writeFileSync(stamp, hash);
}
