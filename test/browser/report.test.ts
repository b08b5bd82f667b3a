import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ROOT, taskfit, temporaryFolder, writeFiles } from "../support/programs.js";
import { launchChromium } from "./chromium.js";

describe("the report of taskfit simulate, opened from disk in Chromium", () => {
  const folder = temporaryFolder();
  let browser: Browser;

  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(workers, tasks) {
    const { stdout } = taskfit(folder, "simulate", workers, tasks, "--html", "report.html", "--json");
    const page = await browser.newPage();
    const url = pathToFileURL(join(folder, "report.html")).href;
    const events = [];
    page.on("request", (request) => request.url() !== url && events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    await page.goto(url);
    return { page, events, figures: JSON.parse(stdout) };
  }

  const samples = ["workers.csv", "trace.csv"].map((name) => join(ROOT, "examples/files", name));

  it("shows the figures and draws them, with no request and no error", async () => {
    const { page, events, figures } = await open(...samples);
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("70 tasks on 5 workers, over 10 h");
    expect(await page.getByText("did best").innerText()).toContain(figures.best[0]);
    const usage = page.getByRole("region", { name: "Utilisation" });
    const shown = await usage.locator("tbody td:nth-of-type(1)").allInnerTexts();
    expect(shown).toEqual(
      figures.policies.map(({ resources }) => `${(Math.round(resources.CPU.used * 1000) / 10).toFixed(1)}%`),
    );

    expect(await page.getByRole("img").count()).toBe(9);
    const boxes = await page
      .locator("polyline")
      .evaluateAll((lines) =>
        lines.map((line) => line.getBBox()).map(({ x, y, width, height }) => ({ x, y, width, height })),
      );
    expect(boxes).toHaveLength(9 * figures.policies.length);
    for (const { x, y, width, height } of boxes) {
      expect(width > 200 && height > 10, "a line spans its chart").toBe(true);
      expect(x >= 0 && y >= 0 && x + width <= 360 && y + height <= 210, "and stays inside it").toBe(true);
    }
    expect(events).toEqual([]);
  });

  it("hides a policy's lines from the keyboard, and fits a phone", async () => {
    const { page } = await open(...samples);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Space");
    expect(await page.locator("polyline.best-fit:visible").count()).toBe(0);
    expect(await page.locator("polyline.first-fit:visible").count()).toBe(9);
    await page.setViewportSize({ width: 375, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    const rights = await page
      .locator("td")
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    expect(Math.max(...rights)).toBeLessThan(375);
  });

  it("draws lines that are the same so that each shows", async () => {
    const { page } = await open(...samples);
    const drawn = await page
      .locator("svg")
      .first()
      .locator("polyline")
      .evaluateAll((lines) =>
        lines.map((line) => [line.getAttribute("points"), getComputedStyle(line).strokeDashoffset]),
      );
    expect(new Set(drawn.map(([points]) => points)).size).toBeLessThan(drawn.length);
    expect(new Set(drawn.map(String)).size).toBe(drawn.length);
  });

  it("keeps the files' text as text", async () => {
    const [id, resource] = ["<script>console.log(1)</script>", '"><img src=x>'];
    writeFiles(folder, {
      "pool.json": [{ id: "w", resources: { [resource]: 1 } }],
      "jobs&amp;.json": [{ id, resources: { [resource]: 2 }, duration: 5 }, { duration: 5 }],
    });
    const { page, events } = await open("pool.json", "jobs&amp;.json");
    expect(await page.title()).toBe("taskfit: jobs&amp;.json");
    expect(await page.getByRole("region", { name: "Never started" }).innerText()).toContain(id);
    expect(await page.getByRole("img", { name: `${resource} in use` }).count()).toBe(1);
    expect(await page.locator("script, img").count()).toBe(0);
    expect(events).toEqual([]);
  });
});
