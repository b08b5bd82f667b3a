// The Piscina example, on real threads. What is in use is measured from inside them.

import { execFileSync } from "node:child_process";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Worker } from "node:worker_threads";
import { Piscina } from "piscina";
import { AsyncQueue, Engine } from "taskfit";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { BudgetPool } from "../../examples/piscina/budget-pool.js";
import { Dice } from "../promises/record/dice.js";
import { outputOf, ROOT, temporaryFolder, writeFiles } from "../support/programs.js";
import { Meter } from "./piscina-meter.js";

const BUDGET = { threads: 3, memory: 8, GPU: { devices: 2 } };
const LIMITS = { threads: 3, memory: 8, gpu0: 100, gpu1: 100 };
const EVERYTHING = { threads: 3, memory: 8, GPU: 2 };
const FILENAME = new URL("piscina-worker.js", import.meta.url).href;
const CLOSED = "The pool is closed";
const PIPES = temporaryFolder();

/** The obvious wrapper, which gives the room back as soon as Piscina's promise settles. */
class NaivePool {
  piscina = new Piscina({ filename: FILENAME, maxThreads: BUDGET.threads });
  #queue: AsyncQueue;

  constructor() {
    const engine = new Engine();
    engine.addWorker({ id: "pool", resources: BUDGET });
    this.#queue = new AsyncQueue(engine);
  }

  async run(data, { needs, signal }) {
    const grant = await this.#queue.acquire({ resources: { threads: 1, ...needs } }, { signal });
    try {
      return await this.piscina.run({ data, gpus: grant.devices?.GPU ?? [] }, { signal });
    } finally {
      grant.release();
    }
  }

  destroy() {
    return this.piscina.destroy();
  }
}

let meter: Meter;
let pool: BudgetPool | NaivePool;
let threads: Set<Worker>;
let onEntry: (() => void)[];
let pipes = 0;

function watchThread(thread: Worker): void {
  const { threadId } = thread;
  const [itsMeter, itsThreads] = [meter, threads];
  itsThreads.add(thread);
  thread.on("message", (id) => typeof id === "number" && onEntry[id]?.());
  thread.once("exit", () => {
    itsMeter.threadExited(threadId);
    itsThreads.delete(thread);
  });
}

beforeEach(() => {
  meter = new Meter();
  threads = new Set();
  onEntry = [];
  process.on("worker", watchThread);
  pool = new BudgetPool({ filename: FILENAME, budget: BUDGET, minThreads: 1, idleTimeout: Infinity });
});

afterEach(async () => {
  await pool.destroy();
  process.off("worker", watchThread);
});

/** Its `outcome` is "done", or the message that it is rejected with. */
function start(needs: object, act = "finish", { pipe = "", priority = 0 } = {}) {
  const id = onEntry.length;
  const controller = new AbortController();
  const entered = new Promise<void>((resolve) => onEntry.push(resolve));
  const data = { buffer: meter.buffer, id, needs, act, pipe };
  const result = pool.run(data, { needs, priority, signal: controller.signal });
  const outcome = result.then(
    () => "done",
    (error) => error.message,
  );
  const abort = () => controller.abort(new Error("aborted"));
  return { result, outcome, entered, abort, began: () => meter.began(id) };
}

/** Resolves once the task is in a call that nothing but `unblock` can end. */
async function startBlocked(needs: object) {
  const pipe = join(PIPES, String(pipes++));
  execFileSync("mkfifo", [pipe]);
  const task = start(needs, "block", { pipe });
  const writer = await open(pipe, "w");
  return { ...task, unblock: () => writer.close() };
}

function outcomesOf(...tasks: { outcome: Promise<string> }[]): Promise<string[]> {
  return Promise.all(tasks.map(({ outcome }) => outcome));
}

function overdrawn(): string[] {
  const peaks = meter.peaks();
  return Object.keys(LIMITS).filter((name) => peaks[name] > LIMITS[name]);
}

describe("a task that is aborted in a call that cannot be interrupted", () => {
  async function abortWhileAnotherWaits(): Promise<void> {
    const stuck = await startBlocked({ GPU: 2 });
    const next = start({ GPU: 2, memory: 8 });
    stuck.abort();
    await setImmediate();
    // This cannot run beside `next`. So if `next` has been given the cards, it has run by the time that this has.
    await start({ memory: 8 }).result;
    await stuck.unblock();
    await Promise.all([stuck.outcome, next.result]);
  }

  test("keeps its room until its thread has gone", async () => {
    await abortWhileAnotherWaits();
    expect(overdrawn()).toEqual([]);
  });

  test("shares its cards with the next, under a wrapper that releases in finally", async () => {
    await pool.destroy();
    pool = new NaivePool();
    await abortWhileAnotherWaits();
    expect(overdrawn()).toEqual(["gpu0", "gpu1"]);
  });
});

test.each([1, 2])("the budget holds under random aborts and crashes, seed %i", async (seed) => {
  const dice = new Dice(seed);
  const endings = { finish: "done", hang: "aborted", crash: "crashed", exit: "worker exited with code: 3" };
  const acts = Array.from({ length: 40 }, () => dice.maybe(0.25, ["hang", "hang", "crash", "exit"]) ?? "finish");
  const tasks = acts.map((act) =>
    start({ threads: dice.pick([1, 1, 2]), memory: dice.below(6), GPU: dice.pick([0, 0.5, 1, 2]) }, act),
  );
  const allowed = acts.map((act) => [endings[act]]);
  for (const [id, task] of tasks.entries()) {
    if (acts[id] === "hang") task.entered.then(task.abort);
    if (!dice.chance(0.3)) continue;
    // The other may then be waiting, starting, running or over.
    dice.pick(tasks).entered.then(task.abort);
    allowed[id].push("aborted");
  }

  for (const [id, task] of tasks.entries()) expect(allowed[id]).toContain(await task.outcome);
  await start(EVERYTHING).result;
  expect(meter.peaks()).toEqual(LIMITS);
});

test("a task is told its cards", async () => {
  const tasks = [{ GPU: 1 }, { GPU: 0.5 }, {}].map((needs) => start(needs).result);
  expect(await Promise.all(tasks)).toEqual([[0], [1], []]);
});

test("a task that is aborted while it waits never runs, and frees nothing", async () => {
  const holder = await startBlocked({ memory: 6 });
  const aborted = start({ memory: 6 });
  const next = start({ memory: 6, threads: 2 });
  await setImmediate();
  aborted.abort();
  expect(await aborted.outcome).toBe("aborted");
  await start({ threads: 2 }).result;
  expect(next.began()).toBe(false);
  await holder.unblock();
  expect(await outcomesOf(holder, next)).toEqual(["done", "done"]);
  expect(aborted.began()).toBe(false);
});

test("a task that is aborted on its way to a thread gives its room back", async () => {
  for (let turns = 0; turns < 4; turns++) {
    const task = start(EVERYTHING, "hang");
    for (let turn = 0; turn < turns; turn++) await null;
    task.abort();
    expect(await task.outcome).toBe("aborted");
  }
  expect(await start(EVERYTHING).outcome).toBe("done");
});

test.each([
  ["crash", "crashed"],
  ["exit", "worker exited with code: 3"],
])("after a thread's %s, its room comes back", async (act, message) => {
  expect(await outcomesOf(start(EVERYTHING, act), start(EVERYTHING))).toEqual([message, "done"]);
  expect(overdrawn()).toEqual([]);
});

test("tasks that cannot run do not stall those behind them", async () => {
  const holder = start({ GPU: 2 }, "hang");
  const waiting = start({ GPU: 1 });
  expect(await start({ memory: 9 }).outcome).toMatch(/^The task can never fit: .*under 9 memory in all/);
  expect(await start({ memory: -1 }).outcome).toMatch(/^resources\.memory: /);
  await expect(pool.run(() => "cannot be sent", { needs: { memory: 8 } })).rejects.toThrow(/cloned/);
  expect(await start({ memory: 8 }).outcome).toBe("done");
  expect(waiting.began()).toBe(false);
  holder.abort();
  expect(await waiting.outcome).toBe("done");
});

test("the higher priority starts first", async () => {
  const low = start(EVERYTHING);
  await start(EVERYTHING, "hang", { priority: 1 }).entered;
  expect(low.began()).toBe(false);
});

test.each([undefined, { memory: 8 }])("a budget of %j is refused, as it has no threads", (budget) => {
  expect(() => new BudgetPool({ filename: FILENAME, budget })).toThrow("budget.threads");
});

test.each([
  ["close()", () => pool.close(), ["done", "done"]],
  ["a forced close", () => pool.close({ force: true }), ["done", CLOSED]],
  ["destroy()", () => pool.destroy(), [CLOSED, CLOSED]],
  ["destroy() after close()", () => Promise.race([pool.close(), pool.destroy()]), [CLOSED, CLOSED]],
])("%s settles the tasks that run and wait, and leaves no thread", async (_, close, outcomes) => {
  const running = await startBlocked(EVERYTHING);
  const waiting = start({});
  const closed = close();
  expect(await start({}).outcome).toBe(CLOSED);
  await running.unblock();
  await closed;
  expect(threads.size).toBe(0);
  expect(waiting.began()).toBe(outcomes[1] === "done");
  expect(await outcomesOf(running, waiting, start({}))).toEqual([...outcomes, CLOSED]);
});

describe("in a process of its own", () => {
  const outcomesOf = (filename: string, runs: string): string => {
    const program = `
      import { BudgetPool } from "./examples/piscina/budget-pool.js";
      const pool = new BudgetPool({ filename: ${JSON.stringify(filename)}, budget: { threads: 2 } });
      const collector = setInterval(gc, 10);
      const outcomes = await Promise.allSettled(${runs});
      await pool.close();
      clearInterval(collector);
      console.log(outcomes.map(({ reason }) => reason?.code ?? reason?.message).join());`;
    writeFiles(PIPES, { "main.mjs": program.replace("./examples", `${pathToFileURL(ROOT)}examples`) });
    return outputOf(PIPES, process.execPath, ["--expose-gc", "main.mjs"]);
  };

  test("a timeout fires though nothing else keeps its signal", () => {
    writeFiles(PIPES, { "slow.mjs": "export default () => new Promise((resolve) => setTimeout(resolve, 20_000));" });
    const runs = "[pool.run({}, { signal: AbortSignal.timeout(500) })]";
    expect(outcomesOf(join(PIPES, "slow.mjs"), runs)).toBe(`${DOMException.TIMEOUT_ERR}\n`);
  });

  test("every task is rejected if the worker's file does not load", () => {
    const outcomes = outcomesOf(join(PIPES, "missing.mjs"), "[pool.run({}), pool.run({}), pool.run({})]");
    expect(outcomes).toMatch(/^(\w*MODULE_NOT_FOUND[,\n]){3}$/);
  });
});
