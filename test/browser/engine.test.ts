import { join } from "node:path";
import { build } from "esbuild";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { install, pack } from "../support/install.js";
import { temporaryFolder, writeFiles } from "../support/programs.js";
import { launchChromium, serve } from "./chromium.js";

const IMPORTS = {
  taskfit: "/node_modules/taskfit/dist/index.js",
  "@assemblyscript/loader": "/node_modules/@assemblyscript/loader/index.js",
};

const SCENARIO = `
import { Engine, TaskfitError } from "taskfit";

export function scenario(options) {
  const engine = new Engine(options);
  // Enough workers that the index splits and the memory grows.
  for (let i = 0; i < 5000; i++) engine.addWorker({ id: "cpu-" + i, resources: { CPU: 5000 - i } });
  engine.addWorker({ id: "gpu", resources: { CPU: 64, GPU: { devices: 2 } }, labels: { zone: "a" } });
  const share = { resources: { CPU: "500m", GPU: 0.6 }, selector: { zone: "a" } };
  const placed = [engine.place({ resources: { CPU: 1000 } }), ...engine.placeAll([share, share, share])];
  const picks = placed.map((placement) => placement && [placement.worker, placement.devices?.GPU]);
  engine.release(placed[1].lease);
  try {
    engine.addWorker({ id: "huge", resources: { disk: "1Ei" } });
  } catch (error) {
    return { picks, free: engine.worker("gpu").free, code: error instanceof TaskfitError && error.code };
  }
}`;

const EXPECTED = {
  picks: [["cpu-4000", undefined], ["gpu", [0]], ["gpu", [1]], null],
  free: { CPU: 63.5, GPU: 1.4 },
  code: "limit",
};

const page = (script) => `<!doctype html>
<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>
<script type="module">${script}</script>`;

const SITE = {
  "scenario.js": SCENARIO,
  "worker.js": 'import { scenario } from "./scenario.js"; postMessage(scenario());',
  "import-map.html": page('import { scenario } from "./scenario.js"; report(scenario());'),
  "bundle.html": page('import { scenario } from "./bundled/scenario.js"; report(scenario());'),
  "worker.html": page(`
    const worker = new Worker("bundled/worker.js", { type: "module" });
    worker.onmessage = ({ data }) => report(data);
    worker.onerror = ({ message }) => report(message);`),
  "module.html": page(`
    import { scenario } from "./scenario.js";
    const module = await WebAssembly.compileStreaming(fetch("/node_modules/taskfit/dist/taskfit.wasm"));
    report(scenario({ module }));`),
};

describe("the packed package places tasks in Chromium", () => {
  const folder = temporaryFolder();
  let browser: Browser;
  let server: Awaited<ReturnType<typeof serve>>;

  beforeAll(async () => {
    install(folder, pack(folder));
    writeFiles(folder, SITE);
    const entryPoints = ["scenario.js", "worker.js"].map((file) => join(folder, file));
    await build({ entryPoints, bundle: true, format: "esm", outdir: join(folder, "bundled") });
    server = await serve(folder);
    browser = await launchChromium();
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
  });

  async function reportFrom(file) {
    const tab = await browser.newPage();
    return new Promise((resolve, reject) => {
      tab.on("pageerror", reject);
      tab
        .exposeFunction("report", resolve)
        .then(() => tab.goto(`${server.url}/${file}`))
        .catch(reject);
    });
  }

  it.each([
    ["on the main thread, through an import map", "import-map.html"],
    ["on the main thread, bundled", "bundle.html"],
    ["in a Web Worker", "worker.html"],
    ["from a taskfit.wasm that the page compiled", "module.html"],
  ])("%s", async (_, file) => {
    expect(await reportFrom(file)).toEqual(EXPECTED);
  });
});
