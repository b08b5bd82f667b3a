// The playground as `npm run playground` serves it, used as a person would.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from "vitest";
import { ENCODINGS } from "../files/saved-forms.js";
import { node, pod } from "../hosts/kubernetes/objects.js";
import { outputOf, ROOT, run, taskfit, temporaryFolder, writeFiles } from "../support/programs.js";
import { launchChromium } from "./chromium.js";

const MARKUP = "<img src=x onerror=alert(1)>";
// best-fit puts both small tasks on one worker, which leaves room for the large one. least-loaded does not.
const WORKERS = "id,CPU,GPU (devices)\r\n007,8,2\r\nb,8,2\r\n";
const TASKS = `id;cpu;gpu\nsmall-1;2;0,5\nsmall-2;2;0,25\nlarge;8;2\n${MARKUP};99;\n`;
const TYPES = "id,CPU,GPU (devices),cost\nlittle,4,1,1\nbig,12,3,5\nmedium,8,2,3\n";
const RUNNING = {
  "workers.csv": "id,CPU,labels\na,4,price=1\nb,4,price=3\nc,8,price=2\n",
  "tasks.csv": `id,CPU,worker\n${MARKUP},1,a\ndb,3,b\nweb,1,b\ncache,1,c\ntrain,8,\n`,
};
const PATIENCE = { timeout: 60_000 };

const folder = temporaryFolder();
let server: ReturnType<typeof spawn>;
let url: string;
let browser: Browser;
let page: Page;
/** Errors, refusals by the page's security policy, and requests made after it loaded. */
let surprises: string[];

beforeAll(async () => {
  server = spawn(process.execPath, ["scripts/playground.mjs"], { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] });
  [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(await once(server.stdout, "data"));
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  server?.kill();
});

beforeEach(async () => {
  surprises = [];
  page = await browser.newPage({ viewport: { width: 1360, height: 900 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE.timeout);
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("console", (message) => surprises.push(message.text()));
  await page.goto(url);
  page.on("request", (request) => request.url().startsWith("blob:") || surprises.push(request.url()));
  await idle();
});

afterEach(async () => {
  await page.close();
  expect(surprises).toEqual([]);
});

const idle = () => page.waitForSelector("[aria-busy=true]", { state: "detached" });
const shows = (selector, text) => expect.poll(() => page.locator(selector).innerText(), PATIENCE).toMatch(text);

async function drop(selector, files) {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(files));
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}

async function dropExample() {
  await drop("h1", { "workers.csv": WORKERS, "tasks.csv": TASKS });
  await shows("#offered", /^4 of 4 tasks/);
  await idle();
}

async function figuresOf(selector) {
  const texts = await page.locator(`${selector} .figures :is(dt, dd)`).allInnerTexts();
  return Object.fromEntries(texts.flatMap((text, index) => (index % 2 ? [] : [[text, texts[index + 1]]])));
}

function pixelsOf(selector, variable) {
  return page.locator(`${selector} canvas`).evaluate((canvas, name) => {
    const wanted = Number.parseInt(getComputedStyle(canvas).getPropertyValue(name).trim().slice(1), 16);
    const { buffer } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    const view = new DataView(buffer);
    return new Uint32Array(buffer).filter((_, index) => view.getUint32(index * 4) >>> 8 === wanted).length;
  }, variable);
}

it("compares two policies on dropped files, and explains a refusal", async () => {
  await dropExample();
  await page.selectOption("#right select", "least-loaded");
  await idle();
  expect(await figuresOf("#left")).toMatchObject({ Placed: "3", Refused: "1" });
  expect(await figuresOf("#right")).toMatchObject({ Placed: "2", Refused: "2" });
  await shows("#left .meters", /CPU\s+75\.0%[\s\S]*GPU\s+68\.8%\s+6\.3% in slivers/);
  await shows("#right .meters", /CPU\s+25\.0%[\s\S]*GPU\s+18\.8%\s+31\.3% in slivers/);
  // 0.25 of a device on the left, and 1.25 on the right.
  expect((await pixelsOf("#right", "--sliver")) / (await pixelsOf("#left", "--sliver"))).toBeCloseTo(5, 0);

  await page.click("#right .refused button:has-text('large')");
  await shows("#right .reason", /large must wait for room\s+0 of 2 workers fit now: 2 have under 8 CPU free/);
  await shows("#right .reason", "best-fit placed it on b.");
  await page.click("#left .refused li button");
  await shows("#left .reason", `${MARKUP} fits no worker, even an empty one`);
  expect(await page.locator("img").count()).toBe(0);

  await page.click("#left canvas", { position: { x: 20, y: 20 } });
  await shows("#left .worker", "007 holds 2 tasks. Free: 4 of 8 CPU · 1.25 of 2 GPU (0.25, 1)");
  await shows("#right .worker", "007 holds 1 task. Free: 6 of 8 CPU · 1.5 of 2 GPU (0.5, 1)");
});

it("agrees with the command line on the sample files", async () => {
  const [workers, tasks, types] = ["workers", "tasks", "types"].map((name) => join(ROOT, `examples/files/${name}.csv`));
  const { placements, unplaced } = JSON.parse(taskfit(ROOT, "place", workers, tasks, "--json").stdout);
  const plan = JSON.parse(taskfit(ROOT, "plan", types, tasks, "--json").stdout);
  for (const [kind, path] of Object.entries({ workers, tasks, types })) {
    await page.getByLabel(`Open file of ${kind}`).setInputFiles(path);
    await shows(`[data-kind=${kind}]`, `${kind}.csv`);
  }
  await idle();
  expect((await figuresOf("#left")).Placed).toBe(String(placements.length));
  expect(await page.locator("#left .refused b").allInnerTexts()).toEqual(unplaced.map(({ task }) => task));
  await page.click("#plan-tab");
  await idle();
  const figures = await figuresOf("#plan");
  expect(figures["Workers to buy"]).toBe(String(plan.workers.length));
  expect(Number(figures.Cost)).toBeCloseTo(plan.cost);
});

it("plans what to buy, and again when a cost changes", async () => {
  await dropExample();
  await page.click("#plan-tab");
  await drop("[data-kind=types]", { "offer.csv": TYPES });
  await shows("#plan tbody", "little");
  await idle();
  expect(await figuresOf("#plan")).toMatchObject({ "Workers to buy": "2", Cost: "4", "Limited by": "CPU" });
  await shows("#plan .caption", "Runs 3 tasks at once, and leaves out 1 task");
  await page.click("#bought .refused li button");
  await shows("#bought .reason", /fits no type\s+.*3 have under 99 CPU in all/);

  await page.getByLabel("Cost of one big").fill("2.5");
  await page.keyboard.press("Enter");
  await idle();
  expect(await figuresOf("#plan")).toMatchObject({ "Workers to buy": "1", Cost: "2.5" });
  expect(await page.locator("#plan td.count").allInnerTexts()).toEqual(["0", "0", "1"]);
});

it.each([
  ["a bad cell", "h1", { "tasks.csv": "id,CPU\na,1\nb,lots\n" }, /^tasks\.csv: row 3.*CPU.*"lots"/],
  ["a bad spec", "h1", { "jobs.json": '[{ "id": "a", "CPU": 1 }]' }, /^jobs\.json: tasks\[0\].*CPU/],
  ["a bad worker", "h1", { "nodes.json": '[{ "id": "a", "resources": { "CPU": -1 } }]' }, /^nodes\.json: .*-1/],
  ["an empty file", "[data-kind=workers]", { "x.csv": "" }, /^x\.csv: the file is empty/],
  ["a name that says nothing", "h1", { "export.csv": WORKERS }, /^export\.csv: .*Drop it on the box/],
  ["two files of tasks", "h1", { "pods.csv": TASKS, "jobs.csv": TASKS }, /both seem to hold tasks/],
])("names %s, and keeps what it had", async (_, target, files, message) => {
  await dropExample();
  await drop(target, files);
  await shows("#error", message);
  await page.selectOption("#left select", "least-loaded");
  await idle();
  expect(await figuresOf("#left")).toMatchObject({ Placed: "2", Refused: "2" });
  expect(await page.locator("#error").innerText()).toBe("");
});

it("shows the readers' notes, and goes back to generated tasks", async () => {
  await drop("[data-kind=tasks]", { "mine.csv": "id,FPGA\na,1\n" });
  await shows("#notes", /mine\.csv: nothing in the generated cluster has FPGA/);
  await page.getByLabel("Remove the file of tasks").click();
  await shows("#offered", /^560 of 560 tasks/);
  expect(await page.locator("#notes li").count()).toBe(0);
});

it("asks about a missing unit, and plans from a file of workers with very large amounts", async () => {
  await drop("h1", {
    "nodes.csv": "Host,memory,disk\na,64Gi,200TB\n",
    "jobs.csv": "id,count,memory,disk\nt,3,4,90TB\n",
  });
  await shows("#notes", /jobs\.csv: row 2 has only 4 memory.*Is a unit missing\?/);
  await page.click("#plan-tab");
  await shows("#plan .caption", "Runs 3 tasks");
  expect(await figuresOf("#plan")).toMatchObject({ "Workers to buy": "2", "Limited by": "disk" });
});

it.each(["memory: 768 gigs } }", "memory: 1 }, cost: -1 }"])(
  "keeps the plan and its edits when types have %s",
  async (end) => {
    await dropExample();
    await page.click("#plan-tab");
    await drop("[data-kind=types]", { "offer.csv": TYPES });
    await page.getByLabel("Cost of one big").fill("2.5");
    await page.keyboard.press("Enter");
    await shows("#plan .figures", /Cost\s+2\.5/);
    await drop("[data-kind=types]", { "bad.yaml": `- { id: x, resources: { ${end}` });
    await shows("#error", /^bad\.yaml: types\[0\]/);
    expect(await page.locator("[data-kind=types] .file-name").innerText()).toBe("offer.csv");
    expect(await page.getByLabel("Cost of one big").inputValue()).toBe("2.5");
    expect(await figuresOf("#plan")).toMatchObject({ Cost: "2.5" });
  },
);

it("plans from alike workers with the command's notes, and marks a cost that it cannot use", async () => {
  await dropExample();
  await page.click("#plan-tab");
  await shows("#plan .notes", /workers\.csv: took 2 workers as 1 type.*\n.*no cost for 1 type/);
  writeFiles(folder, { "workers.csv": WORKERS, "tasks.csv": TASKS });
  const plan = JSON.parse(taskfit(folder, "plan", "workers.csv", "tasks.csv", "--json").stdout);
  expect(await figuresOf("#plan")).toMatchObject({ "Workers to buy": `${plan.workers.length}`, Cost: `${plan.cost}` });
  const cost = page.getByLabel("Cost of one 007");
  for (const [text, isInvalid] of [
    ["", "true"],
    ["-1", "true"],
    ["2", "false"],
  ]) {
    await cost.fill(text);
    expect(await cost.getAttribute("aria-invalid")).toBe(isInvalid);
    await shows("#plan .problem", isInvalid === "true" ? "The plan uses 1" : /^$/);
  }
});

it("keeps running pods where they are", async () => {
  const samples = ["k8s-nodes.yaml", "k8s-static-pods.yaml"].map((name) => [
    name,
    readFileSync(join(ROOT, "test/files/samples", name), "utf8"),
  ]);
  await drop("h1", Object.fromEntries(samples));
  await shows("#notes", "kept 2 pods where they run");
  await shows("#offered", /^2 of 2/);
  expect(await figuresOf("#left")).toMatchObject({ Placed: "2", "Workers in use": "2" });
});

it("counts running pods, a DaemonSet's too, as the command does, though they would not fit afresh", async () => {
  const running = (name, cpu) => ({ kind: "Pod", ...pod(name, { cpu }, { nodeName: "a" }) });
  const daemon = running("logs", "1");
  daemon.metadata.ownerReferences = [{ kind: "DaemonSet", name: "logs" }];
  const files = {
    "nodes.json": JSON.stringify({ kind: "List", items: [{ kind: "Node", ...node("a", { cpu: "4" }) }] }),
    "pods.json": JSON.stringify({ kind: "List", items: [pod("new", { cpu: "1" }), running("web", "4"), daemon] }),
  };
  writeFiles(folder, files);
  await drop("h1", files);
  await shows("#offered", /^3 of 3/);
  expect(taskfit(folder, "place", ...Object.keys(files)).stdout).toMatch(/^Placed 2 of 3/);
  expect(await figuresOf("#left")).toMatchObject({ Placed: "2", Refused: "1" });
  expect(await page.locator("#left .refused b").allInnerTexts()).toEqual(["default/new"]);
});

it("reads Windows-1252 and UTF-16", async () => {
  const open = (kind, buffer) =>
    page.getByLabel(`Open file of ${kind}`).setInputFiles({ name: `${kind}.csv`, mimeType: "text/csv", buffer });
  await open("workers", ENCODINGS["as Windows-1252"]("id,CPU\ncafé-€,1\n"));
  await shows("#notes", "read as Windows-1252");
  await open("tasks", ENCODINGS["as UTF-16BE"]("id,CPU,worker\nnaïve,1,café-€\n"));
  await shows("#offered", /^1 of 1/);
  expect(await figuresOf("#left")).toMatchObject({ Placed: "1" });
});

it("offers a workbook's sheets and a table's columns, and takes columns that are typed", async () => {
  await page.getByLabel("Open file of workers").setInputFiles(join(ROOT, "test/files/workbooks/cluster.xlsx"));
  await page.click("#offers button:has-text('Hosts')");
  await shows("[data-kind=workers] .count", "2 workers");
  const buffer = gzipSync("Ref,State,Cores,Peak\nj,done,8,9\n");
  await page
    .getByLabel("Open file of tasks")
    .setInputFiles({ name: "export.csv.gz", mimeType: "application/gzip", buffer });
  await page.click("#offers button:has-text('Use these columns')");
  await shows("#left .figures", /Placed\s+1\s/);
  await page.click("[data-kind=tasks] summary");
  const columns = page.locator("[data-kind=tasks] [name=columns]");
  expect(await columns.inputValue()).toBe("id=Ref,CPU=Cores");
  await columns.fill("id=Ref,CPU=Peak");
  await columns.press("Enter");
  await shows("#left .figures", /Refused\s+1\s/);
});

it("shuffles the tasks and keeps the workers", async () => {
  const capacities = async () => (await page.locator("#left .meters .detail").allInnerTexts()).slice(0, 2);
  const [before, meters] = [await capacities(), await page.locator("#left .meters").innerText()];
  await page.click("#shuffle");
  await expect.poll(() => page.locator("#left .meters").innerText(), PATIENCE).not.toBe(meters);
  expect(await capacities()).toEqual(before);
});

it.each([390, 320])("shows the meters and all of a reason at %i px", async (width) => {
  await page.setViewportSize({ width, height: 700 });
  await dropExample();
  await page.selectOption("#left select", "least-loaded");
  await idle();
  await page.click("#left .refused button:has-text('large')");
  await shows("#left .reason", "must wait for room");
  await page.locator("#left .reason").evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await page.click("#left .refused li:last-child button");
  await shows("#left .reason", "fits no worker");
  const reason = await page
    .locator("#left .reason")
    .evaluate((box) => [box.scrollTop, box.scrollHeight - box.clientHeight]);
  expect(reason).toEqual([0, 0]);
  expect((await page.locator("#left .track").first().boundingBox()).width).toBeGreaterThan(80);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});

async function dropRunning() {
  await page.click("#moves-tab");
  await drop("h1", RUNNING);
  await shows("#moves .notes", "tasks.csv: left out 1 task on no worker");
  await idle();
}

const listedMoves = async () =>
  (await page.locator("#moves tbody tr").allInnerTexts()).map((row) => row.trim().split("\t"));

it.each([
  ["consolidate", {}, []],
  ["consolidate", { "Cost label": "price", "Most moves": "1" }, ["--cost", "price", "--max-moves", "1"]],
  ["drain", { Workers: "a, b" }, ["--workers", "a,b"]],
  ["fit", {}, []],
  ["balance", {}, []],
])("plans the command's moves to %s, with %j", async (goal, fields, options) => {
  writeFiles(folder, RUNNING);
  const command = (...more) =>
    taskfit(folder, "rebalance", ...Object.keys(RUNNING), "--goal", goal, ...options, ...more);
  const { moves } = JSON.parse(command("--json").stdout);
  await dropRunning();
  await page.selectOption("#goal", goal);
  for (const [name, text] of Object.entries(fields)) {
    await page.locator(".goal").getByLabel(name).fill(text);
    await page.keyboard.press("Enter");
  }
  await idle();
  expect(await page.locator(".gain").innerText()).toBe(command().stdout.split("\n")[0]);
  expect(moves).not.toEqual([]);
  expect(await listedMoves()).toEqual(moves.map(({ task, from, to }) => [task, from, to]));
  expect(await page.locator("img").count()).toBe(0);
});

it.each([1360, 390, 320])("shows the pool before and after the moves at %i px", async (width) => {
  await page.setViewportSize({ width, height: 700 });
  await dropRunning();
  expect([await figuresOf("#before"), await figuresOf("#after")]).toEqual([
    { "workers in use": "3", "empty workers": "0" },
    { "workers in use": "1", "empty workers": "2" },
  ]);
  await page.click("#after canvas", { position: { x: 20, y: 20 } });
  await shows("#before .worker", "a holds 1 task. Free: 3 of 4 CPU");
  await shows("#after .worker", "a holds 0 tasks. Free: 4 of 4 CPU");
  expect(await pixelsOf("#after", "--resource-0")).toBeGreaterThan(0);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
});

it("names a mistake in a goal, shows no plan beside it, and plans again once it is mended", async () => {
  await dropRunning();
  await page.selectOption("#goal", "drain");
  for (const [field, text, message] of [
    ["#drained", "z", 'there is no worker "z"'],
    ["#drained", "a", /^$/],
    ["#max-moves", "-1", "Most moves: expected a whole number"],
    ["#max-moves", "", /^$/],
  ]) {
    await page.fill(field, text);
    await page.press(field, "Enter");
    await idle();
    expect(await page.locator("#moves .error").innerText()).toMatch(message);
    expect(await page.locator("#after").isVisible()).toBe(typeof message !== "string");
  }
});

it("has moves to show for the generated cluster", async () => {
  await page.click("#moves-tab");
  await shows(".gain", /^\d+ moves, in this order/);
  const [before, after] = [await figuresOf("#before"), await figuresOf("#after")];
  expect(Number(after["empty workers"])).toBeGreaterThan(Number(before["empty workers"]));
  expect(await page.locator("#after .meters b").allInnerTexts()).toEqual(
    await page.locator("#before .meters b").allInnerTexts(),
  );
});

it("keeps the focus in view through Show more", async () => {
  await drop("h1", { "workers.csv": WORKERS, "tasks.csv": "id,count,CPU\nt,120,99\n" });
  await shows("#offered", /^120 of 120/);
  for (const first of ["t-51", "t-101"]) {
    await page.press("#left .more", "Enter");
    await shows("#left .refused li button:focus b", first);
    const [item, list] = [
      await page.locator(":focus").boundingBox(),
      await page.locator("#left .refused").boundingBox(),
    ];
    expect(item.y >= list.y - 1 && item.y + item.height <= list.y + list.height + 1).toBe(true);
  }
});

it("answers --help and a busy port with a message", () => {
  const script = (...args) => run(ROOT, process.execPath, ["scripts/playground.mjs", ...args]);
  expect(script("--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("--out <folder>") });
  expect(script("--port", new URL(url).port)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^error: .*another --port\n$/),
  });
});

it("stops serving when it is ended", async () => {
  const other = spawn(process.execPath, ["scripts/playground.mjs"], { cwd: ROOT });
  const [address] = /http:\S+/.exec(await once(other.stdout, "data"));
  other.kill();
  expect(await once(other, "close")).toEqual([0, null]);
  await expect(fetch(address)).rejects.toThrow();
});

it("works by keyboard alone", async () => {
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press("Tab");
    }
  };
  await dropExample();
  await tabTo("#left select");
  await page.keyboard.press("l");
  await shows("#left .about", "The emptiest worker");
  await idle();
  await tabTo("#left .map");
  await page.keyboard.press("End");
  await shows("#left .worker", /^b holds 1 task/);
  await tabTo("#left .refused button");
  await page.keyboard.press("Enter");
  await shows("#left .reason", "large must wait");
  await page.keyboard.press("ArrowDown");
  await shows("#left .reason", "fits no worker");
  await tabTo("#timeline");
  await page.keyboard.press("ArrowLeft");
  await shows("#offered", /^3 of 4/);
  expect(await page.locator("#left .refused b").allInnerTexts()).toEqual(["large"]);
  await tabTo("#compare-tab");
  await page.keyboard.press("ArrowRight");
  await shows("#plan .caption", "Runs 3 tasks");
});

it("plays to the same end as it jumps to", async () => {
  const { Placed } = await figuresOf("#right");
  await page.click("#play:text-is('Replay')");
  await shows("#play", "Replay");
  await idle();
  expect(await figuresOf("#right")).toMatchObject({ Placed, "Decisions a second": expect.stringMatching(/^[1-9]/) });
  await shows("#offered", /^560 of 560/);
});

it("reaches the last of 10,000 workers, and paints only those in view", async () => {
  await page.selectOption("#right select", "first-fit");
  await page.selectOption("#size", "10000");
  await shows("#offered", /^56,000 of 56,000/);
  await page.press("#left .map", "End");
  await shows("#right .worker", /^node-9999 holds/);
  const scrolled = await page.locator("#left .map").evaluate((map) => map.scrollTop);
  expect(scrolled).toBeGreaterThan(10_000);
  await expect.poll(() => page.locator("#right .map").evaluate((map) => map.scrollTop), PATIENCE).toBe(scrolled);
  expect(await pixelsOf("#right", "--text")).toBeGreaterThan(0);
  expect(await page.locator("#left canvas").evaluate((canvas) => canvas.height)).toBeLessThan(900);
  await page.click("#left .more");
  await expect.poll(() => page.locator("#left .refused li").count(), PATIENCE).toBe(100);
});

it("works from a folder, with no server", async () => {
  outputOf(folder, "npm", ["run", "--prefix", ROOT, "playground", "--", "--out", "site"]);
  const opened = await browser.newPage({ reducedMotion: "reduce" });
  await opened.goto(pathToFileURL(join(folder, "site/index.html")).href);
  await expect.poll(() => opened.locator("#offered").innerText(), PATIENCE).toMatch(/^560 of 560/);
  await opened.close();
});
