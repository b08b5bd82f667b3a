// Loading the official client's 800 modules takes longer than most tests do. So they run a copy of the built command,
// beside which the client is one file.

import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Inside the project, so that the copy finds the other dependencies. */
const FOLDER = "build/quick-start";
const CLIENT = "@kubernetes/client-node";

/** Gives the path of the copy. */
export async function copyOfCommand() {
  const client = join(FOLDER, "node_modules", CLIENT);
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(client, { recursive: true });
  cpSync("dist", join(FOLDER, "dist"), { recursive: true });
  cpSync("package.json", join(FOLDER, "package.json"));
  writeFileSync(join(client, "package.json"), JSON.stringify({ type: "module", main: "index.js" }));
  await build({
    stdin: { contents: `export { KubeConfig } from "${CLIENT}/dist/config.js";`, resolveDir: "." },
    outfile: join(client, "index.js"),
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
    bundle: true,
    format: "esm",
    platform: "node",
    logLevel: "error",
  });
  return join(FOLDER, "dist/cli.js");
}
