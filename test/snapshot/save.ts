// Saves the samples, for every later release to open: `node scripts/run.mjs test/snapshot/save.ts`.
// Once a release has shipped a format, its file must stay as it is. A new format gets a file of its own.

import { writeFileSync } from "node:fs";
import { sampleWithMovableTask } from "./sample.js";
import { sampleQueue } from "./sample-queue.js";

function save(prefix, sample) {
  const bytes = Buffer.from(sample.snapshot());
  const file = `test/snapshot/saved/${prefix}version-${bytes.readUInt32LE(4)}.bin`;
  writeFileSync(file, bytes);
  console.log(`Saved ${bytes.length} bytes in ${file}`);
}

save("", sampleWithMovableTask());
save("queue-", sampleQueue());
