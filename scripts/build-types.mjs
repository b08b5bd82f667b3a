// Writes the package's type declarations into dist/types/.
// There is one set, marked as CommonJS, which ES modules reach through .d.mts files. A second set would declare each
// class twice, and TypeScript would refuse an Engine made in a CommonJS file where an ES module asks for one.

import { spawnSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";

const FOLDER = "dist/types";
const { "./taskfit.wasm": WASM, ...EXPORTS } = JSON.parse(readFileSync("package.json", "utf8")).exports;
const ENTRIES = Object.values(EXPORTS).flatMap((entry) => entry.types ?? []);

function tsc(...options) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", ...options], {
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`The types do not compile:\n${stdout}${stderr}`);
  return stdout;
}

function declarations() {
  const names = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith(".d.ts"));
  return names.map((name) => resolve(FOLDER, name));
}

/** The folder's own package.json hides the package's name, so "taskfit" would not resolve in a linked copy. */
function importMainEntryByPath(file) {
  const root = relative(dirname(file), FOLDER).replaceAll("\\", "/");
  const text = readFileSync(file, "utf8");
  writeFileSync(file, text.replace(/(?<=from |import\()"taskfit"/g, `"${root}/bindings/index.js"`));
}

/** The declarations that the exports map leads to. The rest describe private code. */
function publicDeclarations() {
  const roots = [...ENTRIES, WASM.types].map((types) => types.default);
  const listed = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...roots);
  return new Set(listed.split(/\r?\n/).map((file) => resolve(file)));
}

function removePrivateDeclarations() {
  const kept = publicDeclarations();
  for (const file of declarations()) if (!kept.has(file)) rmSync(file);
}

function writeModuleWrappers() {
  for (const types of ENTRIES) writeFileSync(types.import, 'export * from "./index.js";\n');
  // A default export cannot be passed on from CommonJS, and this file declares no class.
  copyFileSync(WASM.types.default, WASM.types.import);
}

export function buildTypes() {
  tsc("--project", "tsconfig.types.json");
  writeFileSync(`${FOLDER}/package.json`, JSON.stringify({ type: "commonjs" }));
  for (const file of declarations()) importMainEntryByPath(file);
  removePrivateDeclarations();
  writeModuleWrappers();
}
