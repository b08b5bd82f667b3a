// The releases that have been recorded: each has a folder here, named after its version.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));

export const RELEASES = readdirSync(FOLDER).filter((name) => /^\d+\.\d+\.\d+$/.test(name));
if (RELEASES.length === 0) throw new Error(`No release is recorded in ${FOLDER}`);

export function fixture(release: string, name: string): string {
  return join(FOLDER, release, name);
}
