// The manual's first BullMQ program, against the built package.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { outputOf, ROOT } from "../support/programs.js";
import { Redis } from "./bullmq/redis.js";

const ENDING = `
  await new Promise((resolve) => runner.on("completed", resolve));
  await Promise.all([runner.close(), dispatcher.close(), queue.close()]);`;

it("runs its job, and leaves nothing that keeps the process alive", async () => {
  const redis = await Redis.start();
  onTestFinished(() => redis.stop());
  const [, code] = readFileSync(join(ROOT, "docs/bullmq.md"), "utf8").match(/```js\n(.*?)```/s);
  expect(code).toContain("port: 6379");
  const program = code.replace("port: 6379", `port: ${redis.connection.port}`) + ENDING;
  expect(outputOf(ROOT, process.execPath, ["--input-type=module", "--eval", program])).toBe("talk.mp4 is on GPU 0\n");
});
