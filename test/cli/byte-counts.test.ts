// What the commands print for people has sizes such as 46Gi, however the input wrote them.

import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { linesWithRawBytes } from "../support/byte-counts.js";
import { ROOT, taskfit, temporaryFolder, writeFiles } from "../support/programs.js";

const FOLDER = temporaryFolder();
const example = (name: string): string => join(ROOT, "examples/files", name);
const sample = (name: string): string => join(ROOT, "test/files/samples", name);

function podOf(name: string, memory: string, nodeName?: string) {
  const containers = [{ name: "main", resources: { requests: { cpu: "1", memory } } }];
  return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { nodeName, containers } };
}

writeFiles(FOLDER, {
  "workers.csv": "id,CPU,memory,VRAM\nround,8,34359738368,2 x 25769803776\nodd,8,16654321987,\n",
  "titled.csv": "id,memory (KiB),VRAM (bytes)\nlarge,48234497,\nmodel,1048576,30000000001\n",
  "titled.json": [{ id: "large", resources: { memory_kib: 48234497 } }],
  "no-unit.csv": "id,CPU,memory\nsmall,8,32\n",
  "tasks.csv": [
    "id,count,CPU,memory,VRAM,worker,duration",
    "running,1,1,1073741824,,odd,10",
    "odd,9,1,12345678901,,,10",
    "large,1,1,49392123904,,,10",
    "model,1,1,1073741824,30000000001,,10\n",
  ].join("\n"),
  "pods.json": {
    apiVersion: "v1",
    kind: "List",
    items: [podOf("running", "12345678901", "ash"), podOf("large", "49392123904")],
  },
  "odd-pod.json": podOf("odd", "49392124928"),
  "sacct.txt": "JobID|ReqCPUS|ReqMem|NNodes|Elapsed\n1|1|4194304M|1|00:10:00\n2|1|4294967296K|1|00:10:00\n",
  "jobs.swf": "; Version: 2\n1 0 0 60 1 -1 -1 1 60 4294967296 1 1 1 1 1 1 -1 -1\n",
  "vast.csv": "",
});

const INPUTS = [
  ["the examples", example("workers.csv"), example("tasks.csv")],
  ["tables in bytes", "workers.csv", "tasks.csv"],
  ["a table with units in its titles", "workers.csv", "titled.csv"],
  ["a list with units in its names", "workers.csv", "titled.json"],
  ["a table that lacks a unit", "no-unit.csv", "tasks.csv"],
  ["Kubernetes objects", sample("k8s-nodes.yaml"), "pods.json"],
  ["a pod of many Ki", sample("k8s-nodes.yaml"), "odd-pod.json"],
  ["Slurm's output", sample("sinfo.txt"), "sacct.txt"],
  ["a job log", "workers.csv", "jobs.swf"],
];

/** The output must have some size in it, or it would show nothing. */
function expectReadableSizes(...args: string[]): void {
  const { stdout, stderr } = taskfit(FOLDER, ...args);
  expect(linesWithRawBytes(stdout + stderr)).toEqual([]);
  expect(stdout + stderr).toMatch(/\d[MGT]i?B?\b/);
}

it("the demo shows no raw count of bytes", () => expectReadableSizes("demo"));

it.each(INPUTS)("place shows none for %s", (_, workers, tasks) => expectReadableSizes("place", workers, tasks));

it.each(["simulate", "plan"])("%s shows none", (command) => expectReadableSizes(command, "workers.csv", "tasks.csv"));

it("rebalance shows none", () => {
  const { status, stdout, stderr } = taskfit(FOLDER, "rebalance", "workers.csv", "tasks.csv", "--goal", "fit");
  expect(status).toBe(0);
  expect(linesWithRawBytes(stdout + stderr)).toEqual([]);
});

it("a file that is too large is refused with none", () => {
  truncateSync(join(FOLDER, "vast.csv"), 2 ** 29);
  expectReadableSizes("place", "vast.csv", "tasks.csv");
});
