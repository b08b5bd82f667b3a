import { build } from "esbuild";
import { launchChromium } from "../test/browser/chromium.js";
import type { Choices, Row } from "./case.js";

/** Runs one of the portable cases in a blank page. */
export async function runInChromium(name: string, choices: Choices): Promise<Row[]> {
  const { outputFiles } = await build({
    entryPoints: ["bench/cases/portable.ts"],
    bundle: true,
    globalName: "bench",
    tsconfigRaw: {},
    write: false,
    logLevel: "error",
  });
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0]?.text });
    return await page.evaluate(`bench.PORTABLE_CASES.get(${JSON.stringify(name)})(${JSON.stringify(choices)})`);
  } finally {
    await browser.close();
  }
}
