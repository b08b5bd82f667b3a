// Builds the package into dist/. What only the tests and benchmarks need goes into build/.

import { chmod, copyFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { buildCore } from "./build-core.mjs";
import { buildTypes } from "./build-types.mjs";
import { clearStamp, hashInputs, writeStamp } from "./stamp.mjs";

const SHARED = { bundle: true, format: "esm", target: "es2022", packages: "external", logLevel: "warning" };

/** Node prints the line that threw, so lines stay short. */
const COMPACT = { minify: true, lineLimit: 160 };

/** So that `console.log` and stack traces still say Engine. esbuild's `keepNames` would also slow every closure. */
const classNames = {
  name: "class names",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      return { contents: source.replace(/^export class (\w+).*\{$/gm, '$& static name = "$1";'), loader: "ts" };
    });
  },
};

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

const inputs = hashInputs();
clearStamp();
await rm("dist", { recursive: true, force: true });
await mkdir("dist");
await mkdir("build", { recursive: true });

await writeFile("dist/taskfit.wasm", await buildCore("assembly/index.ts", "release", "build/core.js"));
await buildCore("assembly/debug/index.ts", "debug", "build/core-debug.js");
await buildCore("assembly/lapis/index.ts", "release", "build/lapis.js");
await buildCore("assembly/lapis/index.ts", "debug", "build/lapis-debug.js");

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
  plugins: [classNames, binariesApart],
  splitting: true,
  outdir: "dist",
  metafile: true,
});
await writeFile("build/bundle.json", JSON.stringify(metafile));
await chmod("dist/cli.js", 0o755);

buildTypes();
writeStamp(inputs);
