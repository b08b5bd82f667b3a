// Each host that loads the package in a way of its own places a task, in a project that has it installed.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { outputOf, ROOT, writeFiles } from "../support/programs.js";

/** These are large, so they are no dependencies of the checkout. */
export const HOST_TOOLS = ["jest@30.5.2", "jest-environment-jsdom@30.5.2", "workerd@1.20261217.1"];

const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const ENTRIES = Object.keys(exports)
  .filter((path) => exports[path].require)
  .map((path) => `taskfit${path.slice(1)}`);

/** Gives "large". It goes through a snapshot, which is bytes and text from whichever realm the host provides. */
const PLACE = `
  function place(options = {}) {
    const engine = new Engine(options);
    engine.addWorker({ id: "small", resources: { CPU: 1 } });
    engine.addWorker({ id: "large", resources: { CPU: 4 } });
    return Engine.restore(engine.snapshot(), options).place({ resources: { CPU: 2 } })?.worker;
  }`;

/** Gives "large" too. An ordered plan makes engines in two places. */
const PLAN = `
  function plan(options = {}) {
    const tasks = [{ resources: { CPU: 2 }, spread: { group: "g", maxSkew: 1 } }];
    const types = [{ id: "small", resources: { CPU: 1 } }, { id: "large", resources: { CPU: 4 } }];
    return planCapacity(tasks, types, { ...options, ordered: true }).workers[0].type;
  }`;

const IMPORTING = `import { Engine } from "taskfit"; ${PLACE} console.log(place());`;
const REQUIRING = `const { Engine } = require("taskfit"); ${PLACE} console.log(place());`;

const COMPARING = `
  import assert from "node:assert/strict";
  import { createRequire } from "node:module";
  const require = createRequire(import.meta.url);
  for (const entry of ${JSON.stringify(ENTRIES)}) {
    const required = require(entry);
    const imported = await import(entry);
    for (const name of Object.keys(required)) assert.equal(imported[name], required[name], name);
  }
  const { TaskfitError } = await import("taskfit");
  assert.throws(() => require("taskfit/ray").toSelector({ zone: 1 }), TaskfitError);
  console.log("same");`;

const REALMS = `
  import { readFileSync } from "node:fs";
  import { runInNewContext } from "node:vm";
  import { Engine, planCapacity } from "taskfit";
  ${PLACE} ${PLAN}
  const bytes = readFileSync(new URL(import.meta.resolve("taskfit/taskfit.wasm")));
  const [module, Module] = runInNewContext("[new WebAssembly.Module(bytes), WebAssembly.Module]", { bytes });
  console.log(place({ module }), plan({ module }), module instanceof Module);`;

const NODES = [
  { name: "this Node", command: process.execPath, flags: [], isHere: true },
  {
    name: "this Node, with no require of ES modules",
    command: process.execPath,
    flags: ["--no-experimental-require-module"],
    isHere: Boolean(process.features.require_module),
  },
  {
    name: "the early Node 20 that TASKFIT_OLD_NODE names",
    command: process.env.TASKFIT_OLD_NODE,
    flags: [],
    isHere: Boolean(process.env.TASKFIT_OLD_NODE),
  },
];

function testNode(project, { command, flags }) {
  function outputOfProgram(name, code) {
    writeFiles(project, { [name]: code });
    return outputOf(project, command, [...flags, name]);
  }

  it("import places a task", () => {
    expect(outputOfProgram("import.mjs", IMPORTING)).toBe("large\n");
  });

  it("require places a task", () => {
    expect(outputOfProgram("require.cjs", REQUIRING)).toBe("large\n");
  });

  it("import and require give the same classes", () => {
    expect(outputOfProgram("both.mjs", COMPARING)).toBe("same\n");
  });
}

function testRealms(project) {
  it("a module from another realm places and plans, and is left as it was", () => {
    writeFiles(project, { "realms.mjs": REALMS });
    expect(outputOf(project, process.execPath, ["realms.mjs"])).toBe("large large true\n");
  });
}

const JEST_TEST = `
  const { Engine } = require("taskfit");
  ${PLACE}
  test("places a task", () => expect(place()).toBe("large"));`;

/** As docs/install.md has it. */
const JSDOM_SETUP = `
  const { TextDecoder, TextEncoder } = require("node:util");
  Object.assign(globalThis, { TextDecoder, TextEncoder });`;

function testJest(project, tools) {
  it.each([
    ["as it comes", []],
    ["in jsdom, given the text codecs that jsdom lacks", ["--env=jsdom", "--setupFiles=./setup.cjs"]],
  ])("places a task %s", (_, flags) => {
    writeFiles(project, { "place.test.cjs": JEST_TEST, "setup.cjs": JSDOM_SETUP });
    const args = ["--json", `--cacheDirectory=${join(tools, "cache")}`, ...flags];
    const report = JSON.parse(outputOf(project, join(tools, "node_modules/.bin/jest"), args));
    expect(report.numPassedTests).toBe(1);
  });
}

const TYPESCRIPT_FILES = {
  "package.json": { type: "commonjs" },
  "tsconfig.json": { compilerOptions: { module: "node16", strict: true, types: [], outDir: "out" } },
  "place.ts": `
    import { Engine } from "taskfit";
    export const engine: Engine = new Engine();
    ${PLACE}
    console.log(place());
    // @ts-expect-error There is no such policy.
    export const mistaken = () => new Engine({ policy: "fastest" });`,
  "queue.mts": `
    import { Queue } from "taskfit";
    import { engine } from "./place.js";
    console.log(new Queue(engine).engine === engine);`,
};

function testTypeScript(project) {
  it("compiles CommonJS that places a task, and whose Engine an ES module accepts", () => {
    const folder = join(project, "typescript");
    writeFiles(folder, TYPESCRIPT_FILES);
    outputOf(folder, join(ROOT, "node_modules/.bin/tsc"), []);
    expect(readFileSync(join(folder, "out/place.js"), "utf8")).toContain('require("taskfit")');
    expect(outputOf(folder, process.execPath, ["out/queue.mjs"])).toBe("large\ntrue\n");
  });
}

/** At the first date workerd compiles no bytes at all. At the second it does so while a Worker starts. */
const [OLD_DATE, RECENT_DATE] = ["2024-01-01", "2026-11-01"];

/** What a bundler that lacks the `workerd` condition would choose. */
const DEFAULT_BUILD = "./node_modules/taskfit/dist/index.js";

/** A Worker that prints an expression's value, or its error, once it has started. */
function workerOf(source, expression, atStart = "") {
  return `
    import { Engine, planCapacity } from "${source}";
    import module from "taskfit/taskfit.wasm";
    ${PLACE} ${PLAN} ${atStart}
    export default {
      test() {
        try {
          console.log(String(${expression}));
        } catch (error) {
          console.log(String(error));
        }
      },
    };`;
}

function testWorkerd(project, tools) {
  /** `workerd test` opens no socket. It bundles the Worker itself, with the esbuild that it is given. */
  function outputOfWorker(date, code) {
    writeFiles(project, { "worker.js": code, "wrangler.json": { main: "worker.js", compatibility_date: date } });
    const variables = { WORKERD_ESBUILD: join(ROOT, "node_modules/.bin/esbuild") };
    return outputOf(project, join(tools, "node_modules/.bin/workerd"), ["test", "wrangler.json"], variables);
  }

  function bundleFor(condition) {
    const stdin = { contents: 'export * from "taskfit";', resolveDir: project };
    const options = { bundle: true, format: "esm", external: ["*.wasm"], write: false } as const;
    return buildSync({ ...options, stdin, conditions: [condition] }).outputFiles[0].text;
  }

  it.each([OLD_DATE, RECENT_DATE])("places and plans at %s, with a module and without", (date) => {
    const worker = workerOf(
      "taskfit",
      "[first, place(), place({ module }), plan(), plan({ module })]",
      "const first = place();",
    );
    expect(outputOfWorker(date, worker)).toBe("large,large,large,large,large\n");
  });

  it("runs LAPIS at a recent date", () => {
    const atStart = 'import { CondorJobScheduler } from "taskfit/lapis"; const scheduler = new CondorJobScheduler();';
    const worker = workerOf("taskfit", "scheduler.scheduleJob({ cores: 1 })", atStart);
    expect(outputOfWorker(RECENT_DATE, worker)).toBe("null\n");
  });

  it("has the default build say what to pass, and run once it is passed", () => {
    const advice = "import taskfit/taskfit.wasm and pass it as { module }";
    expect(outputOfWorker(OLD_DATE, workerOf(DEFAULT_BUILD, "place()"))).toContain(advice);
    const worker = workerOf(DEFAULT_BUILD, "[place({ module }), plan({ module })]");
    expect(outputOfWorker(OLD_DATE, worker)).toBe("large,large\n");
  });

  it("gets a bundle without the inlined core", async () => {
    const { packed } = await import(pathToFileURL(join(project, "node_modules/taskfit/dist/core-binary.js")).href);
    // A stretch with nothing that a bundler might escape.
    const [sample] = packed.instructions.text.match(/[\w !#:|]{20}/);
    expect(bundleFor("browser").includes(sample)).toBe(true);
    expect(bundleFor("workerd").includes(sample)).toBe(false);
  });
}

/** `tools` is a folder with HOST_TOOLS. In the project, their dependencies could hide one that the package lacks. */
export function testHosts(project, tools) {
  for (const node of NODES) describe.runIf(node.isHere)(node.name, () => testNode(project, node));
  describe("node:vm", () => testRealms(project));
  describe("Jest", () => testJest(project, tools));
  describe("TypeScript with node16", () => testTypeScript(project));
  describe("workerd", () => testWorkerd(project, tools));
}
