// Bundles the package three times over:
//   dist/          ES modules, for browsers, bundlers and any Node that can `require` them
//   dist/cjs/      the same files as CommonJS, for Jest and for Node before 20.19
//   dist/workerd/  ES modules that import the core as a .wasm file, and leave out the inlined one

import { chmod, copyFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";

const LIBRARIES = {
  index: "bindings/index.ts",
  ray: "bindings/compat/ray/index.ts",
  scaler: "bindings/compat/scaler/index.ts",
  lapis: "bindings/compat/lapis/index.ts",
  dask: "bindings/compat/dask/index.ts",
};
const ADAPTERS = { bullmq: "apps/bullmq/index.ts" };
const ENTRIES = Object.keys({ ...LIBRARIES, ...ADAPTERS });

/** Node prints the line that threw, so lines stay short. */
const COMPACT = { target: "es2022", minify: true, lineLimit: 1000, logLevel: "warning" };
const MODULES = { ...COMPACT, bundle: true, splitting: true, format: "esm", packages: "external" };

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

/** It is imported by the name that users import it by, so a bundler that serves them serves this too. */
const coreImported = {
  name: "core imported",
  setup(bundler) {
    bundler.onResolve({ filter: /\/inlined-core\.js$/ }, () => ({ path: resolve("bindings/core/imported-core.ts") }));
    bundler.onResolve({ filter: /^#core-module$/ }, () => ({ path: "taskfit/taskfit.wasm", external: true }));
  },
};

/**
 * Minifying renames classes, so each public one declares `static name`, for `console.log` and stack traces.
 * esbuild's `keepNames` would do that too, but it slows every closure.
 */
function checkClassNames(exports) {
  for (const [name, value] of Object.entries(exports)) {
    const isClass = typeof value === "function" && value.toString().startsWith("class");
    if (isClass && value.name !== name) throw new Error(`The class ${name} must declare: static name = "${name}"`);
  }
}

/** The files of dist/ that the entries need, which leaves out the command's. */
function filesOfEntries({ outputs }) {
  const files = new Set([...ENTRIES, "core-binary", "lapis-binary"].map((entry) => `dist/${entry}.js`));
  for (const file of files) {
    for (const { path, external } of outputs[file]?.imports ?? []) if (!external) files.add(path);
  }
  return [...files];
}

async function convertToCommonJs(metafile) {
  await build({
    ...COMPACT,
    entryPoints: filesOfEntries(metafile),
    format: "cjs",
    platform: "node",
    outdir: "dist/cjs",
  });
  await writeFile("dist/cjs/package.json", JSON.stringify({ type: "commonjs", sideEffects: false }));
  // Where `require` gets CommonJS, `import` gets it too, through these. A process then has one copy of each class.
  for (const entry of ENTRIES) await writeFile(`dist/cjs/${entry}.mjs`, `export * from "./${entry}.js";\n`);
}

export async function bundle() {
  const entryPoints = { ...LIBRARIES, ...ADAPTERS, cli: "apps/cli/main.ts" };
  const { metafile } = await build({
    ...MODULES,
    entryPoints,
    plugins: [binariesApart],
    outdir: "dist",
    metafile: true,
  });
  await writeFile("build/bundle.json", JSON.stringify(metafile));
  await chmod("dist/cli.js", 0o755);
  for (const entry of ENTRIES) checkClassNames(await import(`../dist/${entry}.js`));
  await convertToCommonJs(metafile);
  const alias = { "#core-binary": "./build/core.js", "#lapis-binary": "./build/lapis.js" };
  await build({ ...MODULES, entryPoints: LIBRARIES, alias, plugins: [coreImported], outdir: "dist/workerd" });
}
