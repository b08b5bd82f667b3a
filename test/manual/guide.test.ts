// Takes the programs out of docs/guide.md, and runs them in a project that has the built package.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manualExamples } from "../support/install.js";
import { outputOf, ROOT, temporaryFolder, writeFiles } from "../support/programs.js";

const GUIDE = readFileSync(join(ROOT, "docs/guide.md"), "utf8");
const BEFORE_SAVING = GUIDE.slice(0, GUIDE.indexOf("## 5."));
const [FIRST_RUN, RESTART] = Array.from(GUIDE.matchAll(/^\$ node dispatcher\.mjs\n([^`]*)```/gm), ([, shown]) => shown);

const TASKS = [1, 2, 3, 4, 5, 6].map((n) => `encode-${n}`).concat("train-1", "train-2", "train-3");
const CAPACITY = { "cpu-1": { CPU: 4, GPU: 0 }, "gpu-1": { CPU: 4, GPU: 1 } };
const needsOf = (task) => (task.startsWith("train") ? { CPU: 4, GPU: 1 } : { CPU: 2, GPU: 0 });

/** Wraps the guide's task. It keeps a log that the dispatcher has no part in, and hangs where STALLS says. */
const WATCHED_TASK = `
  import { appendFileSync } from "node:fs";
  import { workerData as placement } from "node:worker_threads";

  async function reach(step) {
    const { task, worker } = placement;
    appendFileSync("events.log", JSON.stringify({ step, task, worker }) + "\\n");
    if (!process.env.STALLS.split(",").includes(task + " " + step)) return;
    console.log("stalled");
    await new Promise(() => setInterval(() => {}, 1000));
  }

  await reach("start");
  await import("./real-task.mjs");
  await reach("end");`;

/** The blocks that start with a file's name. A later one replaces an earlier one, as it does for the reader. */
function filesIn(text) {
  const blocks = text.matchAll(/```js\n\/\/ (\w+\.mjs)\n(.*?)```/gs);
  return Object.fromEntries(Array.from(blocks, ([, name, code]) => [name, code]));
}

function watchedFiles() {
  const files = filesIn(GUIDE);
  return { ...files, "real-task.mjs": files["task.mjs"], "task.mjs": WATCHED_TASK };
}

const projects = temporaryFolder();
mkdirSync(join(projects, "node_modules"));
symlinkSync(ROOT, join(projects, "node_modules/taskfit"), "junction");

function createProject(name, files) {
  const project = join(projects, name);
  writeFiles(project, files);
  return project;
}

const node = (project, file) => outputOf(project, process.execPath, [file], { FORCE_COLOR: undefined });

function expectAsShown(printed, shown) {
  const [head, tail] = shown.split("...\n");
  expect(printed.slice(0, head.length)).toBe(head);
  expect(printed.slice(-tail.length)).toBe(tail);
}

function expectEveryResult(project) {
  expect(readdirSync(join(project, "results")).sort()).toEqual(TASKS.map((task) => `${task}.txt`));
}

function readEvents(project) {
  const lines = readFileSync(join(project, "events.log"), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Runs the dispatcher, and kills it once it has met all the stalls. With none, it runs to its end. */
async function runDispatcher(project, stalls = []) {
  writeFiles(project, { "events.log": "" });
  const env = { ...process.env, STALLS: stalls.join() };
  const child = spawn(process.execPath, ["dispatcher.mjs"], {
    cwd: project,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
    if (printed.match(/^stalled$/gm)?.length === stalls.length) child.kill("SIGKILL");
  });
  const [status, signal] = await once(child, "close");
  expect(signal ?? status).toBe(stalls.length > 0 ? "SIGKILL" : 0);
  return { printed, events: readEvents(project) };
}

/** The starts that took a worker past its capacity. */
function overcommits(events) {
  const free = structuredClone(CAPACITY);
  return events.filter(({ step, task, worker }) => {
    for (const [name, amount] of Object.entries(needsOf(task))) free[worker][name] += step === "end" ? amount : -amount;
    return Object.values(free[worker]).some((amount) => amount < 0);
  });
}

const startsIn = (events) => events.filter(({ step }) => step === "start").map(({ task }) => task);

it("the short programs print what they say", () => {
  const examples = manualExamples().filter(({ page }) => page === "docs/guide.md");
  expect(examples).toHaveLength(3);
  for (const { code, printed } of examples) {
    expect(node(createProject("short", { "try.mjs": code }), "try.mjs")).toBe(printed);
  }
});

it("the first dispatcher does every task", () => {
  const project = createProject("first", filesIn(BEFORE_SAVING));
  expectAsShown(node(project, "dispatcher.mjs"), FIRST_RUN);
  expectEveryResult(project);
});

describe("the final dispatcher", () => {
  it("does only the six tasks that were left, when it is killed after three", async () => {
    const project = createProject("killed-once", watchedFiles());
    await runDispatcher(project, ["train-2 start", "encode-3 start", "encode-4 start"]);
    const { printed, events } = await runDispatcher(project);
    expectAsShown(printed, RESTART);
    expect(startsIn(events).sort()).toEqual(["encode-3", "encode-4", "encode-5", "encode-6", "train-2", "train-3"]);
    expect(overcommits(events)).toEqual([]);
    expectEveryResult(project);
  });

  it("does every task and overcommits no worker, however often it is killed", async () => {
    const project = createProject("killed-often", watchedFiles());
    for (const stalls of [["train-1 start"], ["train-1 end"], ["train-2 start"], ["train-3 end"], []]) {
      const { events } = await runDispatcher(project, stalls);
      expect(events).not.toEqual([]);
      expect(overcommits(events)).toEqual([]);
    }
    expectEveryResult(project);
    expect((await runDispatcher(project)).events).toEqual([]);
  });

  it("frees the room of a task that fails", () => {
    const project = createProject("failing", { ...filesIn(GUIDE), "task.mjs": 'throw new Error("no input");' });
    const printed = node(project, "dispatcher.mjs");
    expect(printed.match(/^\S+(?= has failed: no input$)/gm).sort()).toEqual(TASKS);
    expect(printed).toMatch(/Finished, with 0 left waiting\n$/);
  });
});
