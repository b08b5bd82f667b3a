import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import type { Row } from "../case.js";
import { costOf, type Figure } from "../figure.js";
import { inRounds } from "../turns.js";

/** Of the commit that is being measured. */
const CHECKOUT = dirname(fileURLToPath(import.meta.resolve("taskfit/package.json")));
const PROCESSES = 15;
const FIRST_ENGINE = `
  import { Engine } from "taskfit";
  const start = performance.now();
  new Engine();
  console.log(performance.now() - start);`;

function gzippedKilobytes(parts: Uint8Array[]): Figure {
  return costOf([gzipSync(Buffer.concat(parts), { level: 9 }).length / 1000]);
}

function firstEngineMilliseconds(): number {
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", FIRST_ENGINE], { cwd: CHECKOUT }));
}

export async function startUp(): Promise<Row[]> {
  const options = {
    absWorkingDir: CHECKOUT,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    metafile: true,
    logLevel: "error",
  } as const;
  const { outputFiles, metafile } = await build({ entryPoints: ["dist/index.js"], ...options });
  const shipped = Object.keys(metafile.inputs).filter((file) => file.startsWith("dist/"));
  return [
    {
      "as shipped, gzipped KB": gzippedKilobytes(shipped.map((file) => readFileSync(join(CHECKOUT, file)))),
      "bundled with the loader KB": gzippedKilobytes(outputFiles.map((file) => file.contents)),
      "first Engine ms": costOf(inRounds(PROCESSES, firstEngineMilliseconds)),
    },
  ];
}
