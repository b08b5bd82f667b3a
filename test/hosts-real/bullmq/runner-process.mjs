// A runner that writes each start and end to a file, which outlives it.

import { openSync, writeSync } from "node:fs";
import { setTimeout as delay, setImmediate } from "node:timers/promises";
import { Runner } from "taskfit/bullmq";

const { queue, log, ...options } = JSON.parse(process.argv[2]);
const file = openSync(log, "a");

async function work({ id, data, devices, attemptsMade }) {
  writeSync(file, `${JSON.stringify({ start: id, devices })}\n`);
  await (data.milliseconds > 0 ? delay(data.milliseconds) : setImmediate());
  writeSync(file, `${JSON.stringify({ end: id, devices })}\n`);
  if (attemptsMade < data.failures) throw new Error("as planned");
  return `result of ${id}`;
}

new Runner(queue, work, options).on("error", ({ message }) => console.log(message));
