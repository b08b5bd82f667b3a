// Builds an earlier commit under build/, where it is kept for later runs.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const CACHE = "build/against";
/** Written last, so that an interrupted build is made again. */
const FINISHED = "finished";
const LOCK_FILE = "package-lock.json";
const INSTALL = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];

function outputOf(command: string, args: string[], options: { cwd?: string; input?: Buffer } = {}): Buffer {
  return execFileSync(command, args, { ...options, maxBuffer: 2 ** 30 });
}

function hashOf(commit: string): string {
  try {
    return String(outputOf("git", ["rev-parse", "--quiet", "--verify", "--short=12", `${commit}^{commit}`])).trim();
  } catch {
    throw new Error(`--against: git knows no commit "${commit}" here.`);
  }
}

function lockedVersions(lockFile: Buffer): Map<string, string> {
  const packages: Record<string, { version: string }> = JSON.parse(String(lockFile)).packages;
  const installed = Object.entries(packages).filter(([path]) => path !== "");
  return new Map(installed.map(([path, { version }]) => [path, version]));
}

/** Whether this checkout has every package that the commit wants, at the same version. */
function canShareModules(hash: string): boolean {
  const ours = lockedVersions(readFileSync(LOCK_FILE));
  const wanted = lockedVersions(outputOf("git", ["show", `${hash}:${LOCK_FILE}`]));
  return [...wanted].every(([path, version]) => ours.get(path) === version);
}

function buildInto(folder: string, hash: string, sharesModules: boolean): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  outputOf("tar", ["-xf", "-"], { cwd: folder, input: outputOf("git", ["archive", hash]) });
  if (sharesModules) symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
  else outputOf("npm", INSTALL, { cwd: folder });
  outputOf("npm", ["run", "build"], { cwd: folder });
  writeFileSync(join(folder, FINISHED), "");
}

/** The folder of the commit's build. */
export function builtCheckout(commit: string): string {
  const hash = hashOf(commit);
  const sharesModules = canShareModules(hash);
  const folder = join(CACHE, sharesModules ? hash : `${hash}-own-modules`);
  if (existsSync(join(folder, FINISHED))) return folder;
  console.error(`Building ${commit} in ${folder}...`);
  buildInto(folder, hash, sharesModules);
  return folder;
}
