// Builds the package into dist/. What only the tests and benchmarks need goes into build/.

import { chmod, copyFile, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { buildTypes } from "./build-types.mjs";
import { CORES, isBuilt, PACKAGE, stamped } from "./stamp.mjs";

const SHARED = { bundle: true, format: "esm", target: "es2022", packages: "external", logLevel: "warning" };

/** Node prints the line that threw, so lines stay short. */
const COMPACT = { minify: true, lineLimit: 1000 };

/** Each binary is one long line, which compresses worse when it is broken up. So it gets a file of its own. */
const binariesApart = {
  name: "binaries apart",
  setup(bundler) {
    bundler.onResolve({ filter: /^#\w+-binary$/ }, async ({ path }) => {
      const name = path.slice(1, -"-binary".length);
      await copyFile(`build/${name}.js`, `dist/${name}-binary.js`);
      return { path: `./${name}-binary.js`, external: true };
    });
  },
};

/**
 * Minifying renames classes, so each public one declares `static name`, for `console.log` and stack traces.
 * esbuild's `keepNames` would do that too, but it slows every closure.
 */
async function checkClassNames(entry) {
  for (const [name, value] of Object.entries(await import(`../dist/${entry}.js`))) {
    const isClass = typeof value === "function" && value.toString().startsWith("class");
    if (isClass && value.name !== name) throw new Error(`The class ${name} must declare: static name = "${name}"`);
  }
}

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

async function bundle() {
  const { metafile } = await build({
    ...SHARED,
    ...COMPACT,
    entryPoints: {
      index: "bindings/index.ts",
      cli: "apps/cli/main.ts",
      ray: "bindings/compat/ray/index.ts",
      scaler: "bindings/compat/scaler/index.ts",
      lapis: "bindings/compat/lapis/index.ts",
      dask: "bindings/compat/dask/index.ts",
    },
    plugins: [binariesApart],
    splitting: true,
    outdir: "dist",
    metafile: true,
  });
  await writeFile("build/bundle.json", JSON.stringify(metafile));
  await chmod("dist/cli.js", 0o755);
  for (const entry of ["index", "ray", "scaler", "lapis", "dask"]) await checkClassNames(entry);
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
