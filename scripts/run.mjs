// Runs a TypeScript file on Node 20: `node scripts/run.mjs [--debug] FILE [ARGUMENT]...`.
// It gets the built package for "taskfit", or with --debug, the source and the debug core.

import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { build } from "esbuild";

const DROP_INS = ["ray", "scaler", "lapis", "dask"];

const isDebug = process.argv[2] === "--debug";
const [entry, ...rest] = process.argv.slice(isDebug ? 3 : 2);
const outfile = `build/${basename(entry, ".ts")}.mjs`;
const debugAliases = {
  taskfit: "./bindings/index.ts",
  ...Object.fromEntries(DROP_INS.map((name) => [`taskfit/${name}`, `./bindings/compat/${name}/index.ts`])),
  "#core-binary": "./build/core-debug.js",
  "#lapis-binary": "./build/lapis-debug.js",
};

await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  tsconfigRaw: {},
  alias: isDebug ? debugAliases : { "#core-binary": "./build/core.js" },
  logLevel: "warning",
});
process.exitCode = spawnSync(process.execPath, ["--expose-gc", outfile, ...rest], { stdio: "inherit" }).status ?? 1;
