// A task that enters the meter, says so, and then ends in the way that it is told to.

import { spawnSync } from "node:child_process";
import { parentPort, threadId } from "node:worker_threads";
import { Meter } from "./piscina-meter.js";

function sleep(milliseconds) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

const ACTS = {
  finish: () => sleep(2),
  hang: () => sleep(Infinity),
  // Like a call into a GPU library, this cannot be interrupted. It returns when the pipe is closed.
  block: (pipe) => spawnSync("cat", [pipe]),
  exit: () => process.exit(3),
  crash: () =>
    new Promise(() =>
      setImmediate(() => {
        throw new Error("crashed");
      }),
    ),
};

export default async function perform({ data: { buffer, id, needs, act, pipe }, gpus }) {
  const meter = new Meter(buffer);
  const percentOfEach = (100 * needs.GPU) / gpus.length;
  const cards = [0, 1].map((gpu) => (gpus.includes(gpu) ? percentOfEach : 0));
  meter.enter(id, threadId, [needs.threads ?? 1, needs.memory ?? 0, ...cards]);
  parentPort.postMessage(id);
  await ACTS[act](pipe);
  meter.leave(id);
  return gpus;
}
