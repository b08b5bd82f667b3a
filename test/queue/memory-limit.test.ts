// The built package, in a process whose WebAssembly memory may not pass 10 MiB.

import { expect, it } from "vitest";
import { outputOf, ROOT } from "../support/programs.js";

const TASKS = 30_000;

/** Each task has a shape of its own, so the backlog fills the memory. It prints how each acquire ended. */
const flood = (options, prelude) => `
  import { AsyncQueue, Engine } from "taskfit";
  const engine = new Engine();
  const queue = new AsyncQueue(engine, ${JSON.stringify(options)});
  engine.addWorker({ id: "w", resources: { CPU: 200 } });
  ${prelude}
  const ends = {};
  const note = (end) => (ends[end] = (ends[end] ?? 0) + 1);
  for (let n = 0; n < ${TASKS}; n++) {
    const task = { resources: { CPU: 1 + n / 1e4 }, tenant: "t" + (n % 500), priority: n % 4, duration: n };
    queue.acquire(task).then(
      (grant) => note("granted") && setImmediate(grant.release),
      (error) => note(error.code),
    );
  }
  process.on("exit", () => console.log(JSON.stringify(ends)));`;

it.each([
  ["by default", {}, ""],
  ["with a handover", { preempt: true, handover: true, order: "shortest" }, ""],
  ["at patience 0", { patience: 0 }, ""],
  ["beside a grant that is never released", {}, "await queue.acquire({ resources: { CPU: 1 } });"],
])("every acquire settles at the memory limit, %s", (_, options, prelude) => {
  const flags = ["--wasm-max-mem-pages=160", "--input-type=module", "--eval", flood(options, prelude)];
  const { granted, limit } = JSON.parse(outputOf(ROOT, process.execPath, flags));
  expect(Math.min(granted, limit)).toBeGreaterThan(1000);
  expect(granted + limit).toBe(TASKS);
});
