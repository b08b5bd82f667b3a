// Writes the package's type declarations into dist/types/.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";

const FOLDER = "dist/types";

function tsc(...options) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`The types do not compile:\n${stdout}${stderr}`);
  return stdout;
}

/** The declarations that the exports map leads to. The rest describe private code. */
function publicDeclarations() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const entries = Object.values(exports).flatMap((entry) => entry.types ?? []);
  const listed = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries);
  return new Set(listed.split(/\r?\n/).map((file) => resolve(file)));
}

export function buildTypes() {
  tsc("--project", "tsconfig.types.json");
  const kept = publicDeclarations();
  for (const name of readdirSync(FOLDER, { recursive: true })) {
    const file = resolve(FOLDER, name);
    if (name.endsWith(".d.ts") && !kept.has(file)) rmSync(file);
  }
}
