// The process that runs one case on one commit. It reads its choices from standard input, and writes lines to
// `CHANNEL`: its next `Work` whenever it waits, and at the end its rows.

import { readFileSync, readSync, writeFileSync } from "node:fs";
import type { Case, Choices } from "./case.js";
import { CASES } from "./cases/all.js";
import { nativeScans } from "./rivals/native.js";
import { shareTurnsBy, type Work } from "./turns.js";

const CHANNEL = 3;

/** It blocks the thread, so that cases can be plain synchronous code. */
function waitForTurn(next: Work): void {
  writeFileSync(CHANNEL, `${JSON.stringify(next)}\n`);
  const isAbandoned = readSync(CHANNEL, Buffer.alloc(1)) === 0;
  if (isAbandoned) process.exit(1);
}

const choices: Choices = JSON.parse(readFileSync(0, "utf8"));
const run = CASES.get(process.argv[2] as string) as Case;
shareTurnsBy(waitForTurn);
waitForTurn("untimed");
writeFileSync(CHANNEL, `${JSON.stringify(await run({ ...choices, nativeScans }))}\n`);
