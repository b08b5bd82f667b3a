// Titles that may mean two things. Where a pair of files worked with 1.0, they mean what they did then.

import { describe, expect, it } from "vitest";
import { readWorkers } from "../../apps/files/index.js";
import { place, plan, traceIn, unclear, workersIn } from "./helpers.js";

const TITLES = [
  ...["estimate", "timelimit", "requested time", "estimate_h", "max_pods", "hourly_tokens"],
  ...["cpu_milli", "disk_bytes", "memoryGB", "MemoryInMB"],
];

describe.each(TITLES)("%s is a resource", (title) => {
  const workers = `id,${title}\nw,4\n`;
  const tasks = `id,count,${title}\nt,3,2\n`;

  it.each([
    ["two tables", workers, tasks],
    ["a table and a list of tasks", workers, [{ id: "t", count: 3, resources: { [title]: 2 } }]],
    ["a list of workers and a table", [{ id: "w", resources: { [title]: 4 } }], tasks],
  ])("in %s", (_, pool, jobs) => {
    expect(place(pool, jobs)).toMatchObject({ placed: 2, workers: [{ capacity: { [title]: 4 } }], notes: "" });
    expect(plan(pool, jobs).buy).toEqual(["w", "w"]);
  });
});

it("takes a time limit for an estimate where no worker has one", () => {
  const file = traceIn("id,CPU,time limit\nt,1,1h\n", { pool: [{ id: "w", resources: { CPU: 1 } }] });
  expect([file.specs, file.estimates]).toEqual([[{ resources: { CPU: 1 } }], [3600]]);
});

it("says that max_pods limits nothing, and suggests it as maxTasks", () => {
  expect(place("id,CPU,max_pods\nw,4,1\n", "id,count,CPU\nt,3,1\n")).toMatchObject({
    placed: 3,
    notes: expect.stringContaining('head it "maxTasks"'),
  });
  expect(unclear(() => workersIn("Asset,cpu_milli,max_pods\na,1,1\n")).columns).toBe(
    "id=Asset,CPU (m)=cpu_milli,maxTasks=max_pods",
  );
});

it.each([
  ["cpu_milli", "4000", "CPU", "2"],
  ["vCPUs", "4", "cpu_milli", "2000"],
  ["disk in bytes", "4096", "disk", "2Ki"],
  ["MemoryInMB", "4", "memory_bytes", "2000000"],
  ["Memory in GiB", "4", "memory", "2Gi"],
])("reads the unit in a name that would otherwise meet nothing: %s %s, %s %s", (offered, has, asked, asks) => {
  expect(place(`id,${offered}\nw,${has}\n`, `id,count,${asked}\nt,3,${asks}\n`)).toMatchObject({
    placed: 2,
    notes: expect.stringMatching(/took .* to be/),
  });
});

it("reads that unit in a type's overhead too", () => {
  expect(plan("id,cpu_milli,overhead:cpu_milli\nw,4000,1000\n", "id,count,CPU\nt,2,2\n").buy).toEqual(["w", "w"]);
});

it("keeps gpu_milli apart from gpu", () => {
  expect(place("id,gpu,gpu_milli\nw,2,10\n", "id,count,gpu\nt,3,1\n")).toMatchObject({
    placed: 2,
    workers: [{ capacity: { gpu: 2, gpu_milli: 10 } }],
  });
});

it("keeps a resource that speaks of cost, beside a price", () => {
  expect(plan("id,cost units,cost\nw,4,3\n", "id,count,cost units\nt,3,2\n").cost).toBe(6);
});

it.each([
  ["id,NCPUS\nw,4\n", "job id,NCPUS\na,2\nb,2\nc,2\n"],
  ["name,AllocCPUS\nw,4\n", "name,AllocCPUS\na,2\nb,2\nc,2\n"],
  ["id,timelimit\nw,4\n", "job id,timelimit\n1,2\n2,2\n3,2\n"],
])("does not take a table of one's own for sacct's: %j", (workers, tasks) => {
  expect(place(workers, tasks)).toMatchObject({ placed: 2, notes: "" });
});

it("does not take a CSV file for slurm.conf by its labels", () => {
  const { specs } = readWorkers(Buffer.from("labels,id\nclustername=a,w\n"), "pool.csv");
  expect(specs).toEqual([{ id: "w", labels: { clustername: "a" } }]);
});

it("does not take a table of one's own for sinfo's", () => {
  expect(workersIn("host,nodelist,CPU\nw,1,4\n").specs).toEqual([{ id: "w", resources: { nodelist: 1, CPU: 4 } }]);
});

it("keeps cores apart from CPU where tasks ask for both", () => {
  expect(place("id,CPU\nw,4\n", "id,CPU,cores\na,1,\nb,1,2\n")).toMatchObject({
    on: { a: "w", b: "" },
    notes: expect.stringContaining("nothing in pool has cores"),
  });
});
