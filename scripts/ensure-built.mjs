// Installs and builds whatever is missing or stale, so that each npm script works alone on a fresh clone.
// It runs before anything is installed, so it imports from Node only. It leaves standard output to the script.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { isBuilt, PACKAGE } from "./stamp.mjs";

/** These override what an outer npm passes down, as under NODE_ENV=production or `npm pack --dry-run`. */
const INSTALL =
  "npm ci --include=dev --include=optional --ignore-scripts --no-global --no-dry-run --no-audit --no-fund";

function readJson(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

function isInstalled() {
  const { dependencies, devDependencies } = readJson("package.json");
  const locked = readJson("package-lock.json").packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const installed = readJson(`node_modules/${name}/package.json`);
    return installed !== undefined && installed.version === locked[`node_modules/${name}`]?.version;
  });
}

/** Shows a command's output only if it fails. */
function step(title, run) {
  console.error(title);
  const { status, stdout, stderr, error } = run();
  if (status === 0) return;
  console.error(error?.message ?? `${stdout}${stderr}`);
  process.exit(status ?? 1);
}

if (!isInstalled()) step("Installing dependencies...", () => spawnSync(INSTALL, { shell: true }));
if (!isBuilt(PACKAGE)) step("Building taskfit...", () => spawnSync(process.execPath, ["scripts/build.mjs"]));
