// Builds the playground into a static folder, and serves it. With --out it only builds.

import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError } from "commander";
import { build, context } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const SOURCE = "apps/playground";
const SHARED = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  target: "es2022",
  // The source and not dist/, so that the engine and the file readers share one TaskfitError.
  alias: { taskfit: "./bindings/index.ts", "#core-binary": "./build/core.js" },
  logLevel: "warning",
};
/** npm runs a script in the package's folder, wherever it was called from. */
const CALLER = (process.env.npm_lifecycle_event === "playground" && process.env.INIT_CWD) || process.cwd();

function parsePort(text) {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a number from 1 to 65535.");
}

async function buildInto(outdir) {
  const worker = await build({ ...SHARED, entryPoints: [`${SOURCE}/worker/main.ts`], write: false });
  await build({
    ...SHARED,
    entryPoints: { index: `${SOURCE}/index.html`, style: `${SOURCE}/style.css`, page: `${SOURCE}/page/main.ts` },
    loader: { ".html": "copy" },
    define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
    outdir,
  });
}

const command = new Command("npm run playground --")
  .description("Serves the playground on 127.0.0.1, or writes it as static files.")
  .option("--port <port>", "default: the first free one from 8000", parsePort)
  .option("--out <folder>", "write it there, and do not serve it")
  .parse();
const { port, out } = command.opts();
const outdir = out === undefined ? resolve(ROOT, "build/playground") : resolve(CALLER, out);

await mkdir(outdir, { recursive: true }).catch(({ code }) =>
  command.error(`error: cannot write to ${outdir} (${code})`),
);
await buildInto(outdir);

if (out === undefined) {
  const service = await context({});
  // The server is a process of esbuild's, which may outlive this one unless it is told to stop.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => service.dispose());
  const server = await service
    .serve({ host: "127.0.0.1", servedir: outdir, port })
    .catch(({ message }) => command.error(`error: cannot serve the playground: ${message}. Try another --port`));
  console.log(`The playground is at http://127.0.0.1:${server.port}/ (Ctrl-C stops it)`);
} else console.log(`Wrote the playground to ${outdir}`);
