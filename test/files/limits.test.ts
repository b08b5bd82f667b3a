// A small file may stand for far more than memory holds. The command refuses it before making any of that.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import { expect, it } from "vitest";
import { ROOT, run, temporaryFolder, writeFiles } from "../support/programs.js";

const folder = temporaryFolder();
const CLI = join(ROOT, "dist/cli.js");
const MAX_HEAP_MEBIBYTES = 64;
const MAX_MEBIBYTES = 300;
const PRINT_PEAK = 'process.on("exit", () => console.log(process.resourceUsage().maxRSS / 1024))';

const deployment = (name: string, replicas: number): string =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: ${name} }\n` +
  `spec: { replicas: ${replicas}, template: { spec: { containers: [{ name: a }] } } }\n`;

function workbook(): Uint8Array {
  const parts = unzipSync(readFileSync(join(ROOT, "test/files/workbooks/cluster.xlsx")));
  return zipSync({ ...parts, "xl/worksheets/sheet1.xml": new Uint8Array(40e6) }, { level: 1 });
}

it.each([
  ["gzip", "tasks", () => Buffer.concat(Array(120).fill(gzipSync(Buffer.alloc(5e6))))],
  ["a workbook", "tasks", workbook],
  ["replicas", "tasks", () => `${deployment("a", 3e6)}---\n${deployment("b", 3e6)}`],
  ["an array of jobs", "tasks", () => "JobID|NCPUS\n9_[1-999999999]|1\n"],
  ["slurm.conf's ranges", "workers", () => "NodeName=a[1-3000000]\nNodeName=b[1-3000000]\n"],
  ["sinfo's ranges", "workers", () => "NODELIST CPUS\na[1-3000000] 1\nb[1-3000000] 1\n"],
])("refuses %s past the limit, in little memory", (_, name, make) => {
  writeFiles(folder, { workers: "id\nw\n", tasks: "id\nt\n", [name]: make() });
  const flags = [`--max-old-space-size=${MAX_HEAP_MEBIBYTES}`, `--import=data:text/javascript,${PRINT_PEAK}`];
  const { status, stdout, stderr } = run(folder, process.execPath, [...flags, CLI, "place", "workers", "tasks"]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^taskfit: ${name}: .*the limit`))]);
  expect(Number.parseFloat(stdout)).toBeLessThan(MAX_MEBIBYTES);
});
