// Saves the sample queue, for every later release to open: `node scripts/run.mjs test/snapshot/save-queue.ts`.
// Once a release has shipped a format, its file must stay as it is. A new format gets a file of its own.

import { writeFileSync } from "node:fs";
import { sampleQueue } from "./sample-queue.js";

const bytes = Buffer.from(sampleQueue().snapshot());
const file = `test/snapshot/saved/queue-version-${bytes.readUInt32LE(4)}.bin`;
writeFileSync(file, bytes);
console.log(`Saved ${bytes.length} bytes in ${file}`);
