// Records what a build was made from, so that a later run can tell whether it is stale.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "build/stamp";
const INPUTS = [
  "apps",
  "assembly",
  "bindings",
  "scripts",
  "asconfig.json",
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "tsconfig.types.json",
];

function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) => (name.startsWith(".") ? [] : filesIn(join(path, name))));
}

export function hashInputs() {
  const hash = createHash("sha256").update(process.env.TASKFIT_PROFILE ?? "");
  for (const file of INPUTS.filter(existsSync).flatMap(filesIn).sort()) {
    hash.update(`\0${file}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

export function clearStamp() {
  rmSync(STAMP, { force: true });
}

export function writeStamp(inputs) {
  writeFileSync(STAMP, inputs);
}

export function isBuilt() {
  return existsSync("dist/index.js") && existsSync(STAMP) && readFileSync(STAMP, "utf8") === hashInputs();
}
