import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { install, pack } from "../support/install.js";
import { ROOT, temporaryFolder, writeFiles } from "../support/programs.js";
import { launchChromium, serve } from "./chromium.js";

const VECTORS = join(ROOT, "test/compat/vectors");
const SYSTEMS = readdirSync(VECTORS).map((file) => file.replace(".json", ""));
const IMPORTS = {
  ...Object.fromEntries(SYSTEMS.map((name) => [`taskfit/${name}`, `/node_modules/taskfit/dist/${name}.js`])),
  taskfit: "/node_modules/taskfit/dist/index.js",
  "@assemblyscript/loader": "/node_modules/@assemblyscript/loader/index.js",
};

/** Runs in the page. The answers to each case's steps, as JSON. */
const REPLAY = `async (system, cases) => {
  const [{ TaskfitError }, entry] = await Promise.all([import("taskfit"), import("taskfit/" + system)]);
  const answer = (subject, { op, args }) => {
    try {
      return { expect: subject[op](...args) ?? null };
    } catch (error) {
      return { throws: error instanceof TaskfitError };
    }
  };
  return JSON.stringify(cases.map(({ class: name = "FixedResourceManager", construct, steps }) => {
    const subject = construct ? new entry[name](...construct) : entry;
    return steps.map((step) => answer(subject, step));
  }));
}`;

describe("the drop-ins in Chromium", () => {
  const folder = temporaryFolder();
  let browser: Browser;
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    install(folder, pack(folder));
    const map = JSON.stringify({ imports: IMPORTS });
    writeFiles(folder, { "index.html": `<!doctype html><script type="importmap">${map}</script>` });
    server = await serve(folder);
    browser = await launchChromium();
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
  });

  async function evaluate(script) {
    const tab = await browser.newPage();
    await tab.goto(server.url);
    return tab.evaluate(script);
  }

  it.each(SYSTEMS)("taskfit/%s gives the recorded answers", async (system) => {
    const { cases } = JSON.parse(readFileSync(join(VECTORS, `${system}.json`), "utf8"));
    const valid = cases.filter(({ throws }) => !throws);
    const answers = await evaluate(`(${REPLAY})("${system}", JSON.parse(${JSON.stringify(JSON.stringify(valid))}))`);
    const recorded = valid.map(({ steps }) => steps.map(({ expect, throws }) => ({ expect, throws })));
    expect(JSON.parse(answers)).toEqual(recorded);
  });

  it("taskfit/dask sizes by what the browser reports", async () => {
    const { found, reported } = await evaluate(`import("taskfit/dask").then((dask) => ({
      found: [dask.getUsableCpusPerNode(), dask.getUsableMemoryPerNode()],
      reported: [navigator.hardwareConcurrency, navigator.deviceMemory * 2 ** 30],
    }))`);
    expect(found).toEqual(reported);
  });
});
