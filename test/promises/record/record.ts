// Records a release for the tests of its promises: `npm run record -- [BUILT_CHECKOUT]`.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { listExports, listFlags, manifestOf } from "../names.js";
import type { Library } from "../player.js";
import { writeTranscripts } from "../transcript.js";
import { recordCalls } from "./calls.js";
import { recordCommand } from "./command.js";
import { recordServe } from "./serve.js";
import { recordSnapshots } from "./snapshots.js";

const checkout = resolve(process.argv[2] ?? ".");
const library: Library = await import(pathToFileURL(join(checkout, "dist/index.js")).href);
const folder = join("test/promises", manifestOf(checkout).version);

/** It refuses to overwrite, as a later build with the same version would then vouch for itself. */
function write(name: string, text: string): void {
  writeFileSync(join(folder, name), `${text}\n`, { flag: "wx" });
}

mkdirSync(folder, { recursive: true });
write("exports.txt", (await listExports(checkout)).join("\n"));
write("flags.txt", listFlags(checkout).join("\n"));
write("command.json", JSON.stringify(recordCommand(checkout), null, 2));
write("serve.json", JSON.stringify(recordServe(checkout, library), null, 2));
writeTranscripts(join(folder, "calls.json.br"), await recordCalls(library));
writeTranscripts(join(folder, "snapshots.json.br"), recordSnapshots(library));
execFileSync(process.execPath, ["node_modules/@biomejs/biome/bin/biome", "format", "--write", folder]);
console.log(`Recorded ${checkout} in ${folder}. Its consumer.ts is yours to write.`);
