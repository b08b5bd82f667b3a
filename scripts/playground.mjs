// Builds the playground into a static folder, and serves it: `node scripts/playground.mjs [--port N] [--out FOLDER]`.
// With --out it only builds.

import { parseArgs } from "node:util";
import { build, context } from "esbuild";

const SOURCE = "apps/playground";
const SHARED = {
  bundle: true,
  minify: true,
  target: "es2022",
  // The source and not dist/, so that the engine and the file readers share one TaskfitError.
  alias: { taskfit: "./bindings/index.ts", "#core-binary": "./build/core.js" },
  logLevel: "warning",
};

const { values } = parseArgs({ options: { port: { type: "string" }, out: { type: "string" } } });
const outdir = values.out ?? "build/playground";
const worker = await build({ ...SHARED, entryPoints: [`${SOURCE}/worker/main.ts`], write: false });
const page = {
  ...SHARED,
  entryPoints: { index: `${SOURCE}/index.html`, style: `${SOURCE}/style.css`, page: `${SOURCE}/page/main.ts` },
  loader: { ".html": "copy" },
  define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
  outdir,
};
await build(page);

if (values.out === undefined) {
  // Given no port, esbuild takes the first free one from 8000.
  const chosen = values.port === undefined ? {} : { port: Number(values.port) };
  const { port } = await (await context({})).serve({ host: "127.0.0.1", servedir: outdir, ...chosen });
  console.log(`The playground is at http://127.0.0.1:${port}/ (Ctrl-C stops it)`);
}
