// The process that runs one case on one commit. It reads its choices from standard input, and writes lines to
// `CHANNEL`: an empty one whenever it waits for a turn, and at the end its rows.

import { readFileSync, readSync, writeFileSync } from "node:fs";
import type { Case, Choices } from "./case.js";
import { CASES } from "./cases/all.js";
import { nativeScans } from "./rivals/native.js";
import { shareTurnsBy } from "./turns.js";

const CHANNEL = 3;

/** It blocks the thread, so that cases can be plain synchronous code. */
function waitForTurn(): void {
  writeFileSync(CHANNEL, "\n");
  const isAbandoned = readSync(CHANNEL, Buffer.alloc(1)) === 0;
  if (isAbandoned) process.exit(1);
}

const choices: Choices = JSON.parse(readFileSync(0, "utf8"));
const run = CASES.get(process.argv[2] as string) as Case;
shareTurnsBy(waitForTurn);
waitForTurn();
writeFileSync(CHANNEL, `${JSON.stringify(await run({ ...choices, nativeScans }))}\n`);
