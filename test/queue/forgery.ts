// Saved queues with bytes changed and the checksum mended. Each must be refused, or give a queue that works.

import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { Queue } from "taskfit";
import { outcome } from "../simulator/answers.js";
import { checkInvariants } from "../support/debug-core.js";

const CHECKSUM_BYTES = 4;

/** The engine's part has tests of its own, so it is left alone. */
function forge(bytes, engineBytes, random) {
  const forged = Buffer.from(bytes);
  const end = forged.length - CHECKSUM_BYTES;
  for (let left = random.pick([1, 1, 2, 4]); left > 0; left--) {
    const at = random.between(Math.min(engineBytes, end - 1), end - 1);
    const flipped = forged[at] ^ (1 << random.between(0, 7));
    forged[at] = random.pick([0, 1, 2, 127, 255, forged[at] + 1, forged[at] - 1, flipped, flipped]);
  }
  forged.writeUInt32LE(crc32(forged.subarray(0, end)), end);
  return forged;
}

function exercise(queue, task) {
  const { engine } = queue;
  checkInvariants(engine);
  for (const id of queue.pending().slice(0, 3)) queue.status(id);
  for (let round = 0; round < 4; round++) {
    queue.submit({ ...task, id: `new${round}`, priority: round });
    queue.dispatch();
    checkInvariants(engine);
    for (const { lease } of engine.placements().filter((_, index) => index % 2 === 0)) engine.release(lease);
  }
  checkInvariants(Queue.restore(queue.snapshot()).engine);
}

export function checkForgeries(run, count) {
  const bytes = run.queue.snapshot();
  const engineBytes = run.engine.snapshot().length;
  for (let left = count; left > 0; left--) {
    let time = 0;
    const queue = outcome(() => Queue.restore(forge(bytes, engineBytes, run.random), { clock: () => time++ }));
    if (queue instanceof Queue) exercise(queue, run.random.pick(run.shapes));
    else assert.deepEqual(queue, { error: "bad-snapshot" });
    run.judge.count(queue instanceof Queue ? "forgeriesOpened" : "forgeriesRefused");
  }
}
