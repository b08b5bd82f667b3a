// Records a release for the tests of its promises: `npm run record -- [BUILT_CHECKOUT]`.

import { mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Library } from "../player.js";
import { writeTranscripts } from "../transcript.js";
import { recordCalls } from "./calls.js";
import { recordSnapshots } from "./snapshots.js";

const checkout = resolve(process.argv[2] ?? ".");
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const library: Library = await import(pathToFileURL(join(checkout, "dist/index.js")).href);
const folder = join("test/promises", version);

mkdirSync(folder, { recursive: true });
writeTranscripts(join(folder, "calls.json.br"), await recordCalls(library));
writeTranscripts(join(folder, "snapshots.json.br"), recordSnapshots(library));
console.log(`Recorded ${checkout} in ${folder}`);
