// Files in the shapes of public ones, with the answers worked out on paper.

import { readdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { fold } from "../../apps/files/fold.js";
import { taskfit, temporaryFolder, writeFiles } from "../support/programs.js";
import { GIB, place, plan, SAMPLES, sample, simulate, traceIn, typesIn, unclear, workersIn } from "./helpers.js";
import { ENCODINGS, LAYOUTS } from "./saved-forms.js";

const WORKERS = sample("workers.csv");
const TASKS = sample("tasks.csv");
const NODES = sample("k8s-nodes.yaml");
const MINUTE = 60;

describe("Slurm", () => {
  it("counts a job and not its steps", () => {
    const result = simulate(sample("small-worker.csv"), sample("sacct-steps.txt"));
    expect(result).toMatchObject({ started: 1, wait: { max: 0 }, length: 60 * MINUTE });
  });

  it("reads 17G as 17Gi", () => {
    const { refusals } = place(sample("small-worker.csv"), sample("sacct-units.txt"));
    expect(refusals).toMatchObject([{ reason: expect.stringContaining("under 17Gi memory") }]);
  });

  it("replays a job on two nodes as a gang, and leaves out one that never ran", () => {
    const result = simulate(WORKERS, sample("sacct-full.txt"));
    expect(result).toMatchObject({ started: 2, wait: { median: 0, max: 30 * MINUTE }, length: 90 * MINUTE });
    expect(result.notes).toContain("1 job that never ran: 703");
  });

  it.each(["slurm.conf", "sinfo.txt"])("places on the nodes of %s", (name) => {
    const { placed, workers } = place(sample(name), TASKS);
    const capacity = { CPU: 8, memory: 32 * GIB };
    expect(workers).toMatchObject([
      { id: "frog01", capacity },
      { id: "frog02", capacity },
    ]);
    expect(placed).toBe(4);
  });
});

it("replays a log in the Standard Workload Format", () => {
  expect(simulate(WORKERS, sample("jobs.swf"))).toMatchObject({
    started: 3,
    wait: { median: 0, max: 580 },
    length: 900,
  });
});

describe("Kubernetes", () => {
  it("places the replicas of workloads", () => {
    const { placed, workers, notes } = place(NODES, sample("k8s-workloads.yaml"));
    const used = (name: string): number =>
      workers.reduce((sum, { capacity, free }) => sum + capacity[name] - free[name], 0);
    expect([placed, used("cpu"), used("memory")]).toEqual([7, 6, 11 * GIB]);
    expect(notes).toContain("other kinds: Service");
  });

  it("places a chart's replicas and not its test", () => {
    const { placed, on, notes } = place(NODES, sample("helm-with-test-pod.yaml"));
    expect([placed, Object.keys(on).length]).toEqual([2, 6]);
    expect(notes).toContain("Helm's tests: default/shop-ping");
  });

  it("leaves static pods on their nodes in a repack", () => {
    const { on } = place(NODES, sample("k8s-static-pods.yaml"), { repack: true });
    expect(on).toEqual({ "kube-system/relay-ash": "ash", "kube-system/relay-elm": "elm" });
  });

  it("takes nodes that differ in a serial for one type", () => {
    expect(plan(NODES, sample("k8s-workloads.yaml"))).toMatchObject({ types: [{ id: "ash" }], buy: ["ash", "ash"] });
  });
});

it.each([
  ["prices-empty.csv", 2.4, ["q1.big"], /no price: q2\.huge/],
  ["prices-title.csv", 0.4, Array(4).fill("q1.large"), /^took the prices from "Linux On Demand cost"/],
  ["prices-ec2.csv", 0.4, Array(4).fill("q1.large"), /no price: q2\.large/],
  ["machines-gcp.csv", 2, Array(2).fill("z1-standard-8"), /GB of MEMORY as 10\^9 bytes.*"memory \(GiB\)"/],
])("plans from %s", (name, cost, buy, note) => {
  expect(plan(sample(name), TASKS)).toMatchObject({ cost, buy, unplaceable: [], notes: expect.stringMatching(note) });
});

it.each([
  ["gpu-trace.csv", /"user".*"model_name"/, { wait: { max: 80 }, length: 150 }],
  [
    "nextflow-trace.txt",
    /"hash".*"status".*"%cpu".*"realtime" and "duration"/,
    { length: expect.closeTo(26 * MINUTE + 0.88, 3) },
  ],
])("lists what is unclear in %s, and suggests columns that work", (name, listed, figures) => {
  const { message, columns } = unclear(() => traceIn(sample(name)));
  expect(message).toMatch(listed);
  expect(message).toContain(`--task-columns "${columns}"`);
  expect(simulate(WORKERS, sample(name), { columns })).toMatchObject({ started: 3, ...figures });
});

it("reads dates that can only have the day first", () => {
  expect(simulate(WORKERS, sample("dates-day-first.csv"))).toMatchObject({ wait: { max: 0 }, length: 90 * MINUTE });
});

it("names a toleration and the taint that it misses by case", () => {
  const { notes } = simulate(sample("taint-workers.csv"), sample("taint-case.csv"));
  expect(notes).toBe('row 2 has "Reserved", which does not match the taint "reserved" in pool');
});

describe.each(readdirSync(SAMPLES))("%s", (name) => {
  const text = sample(name);
  const readAs = (content) => {
    if (/prices|machines/.test(name)) return typesIn(content).specs;
    if (/worker|nodes|sinfo|slurm/.test(name)) return workersIn(content).specs;
    const columns = /trace/.test(name) ? unclear(() => traceIn(content)).columns : undefined;
    const { ids, specs, arrivals, durations, widths } = traceIn(content, { columns });
    return ids.map((id, index) => [id, specs[index], arrivals[index], durations[index], widths.get(index)]);
  };

  it("reads the same however it is saved", () => {
    const clean = readAs(text);
    expect(clean).not.toEqual([]);
    for (const [form, save] of Object.entries(ENCODINGS)) expect(readAs(save(text)), form).toEqual(clean);
    expect(readAs(`Here it is:\n\`\`\`text\n${text}\`\`\`\nThanks\n`), "in a fence").toEqual(clean);
  });

  if (!/\.csv$|^sacct|^nextflow/.test(name)) return;

  it("reads the same however a spreadsheet lays it out", () => {
    const rows = Papa.parse(text.trimEnd()).data;
    // Titles keep their case, and give it to their units.
    const sortedFields = (_, value) =>
      value?.constructor === Object
        ? Object.entries(value)
            .map(([key, each]) => [fold(key), each])
            .sort()
        : value;
    const comparable = (content) => JSON.stringify(readAs(content), sortedFields).toLowerCase();
    const sheet = { name: "Sheet1", rows: new Map(rows.map((row, at) => [at + 1, row])), numbers: new Set() };
    for (const [form, save] of Object.entries(LAYOUTS)) expect(comparable(save(rows)), form).toBe(comparable(text));
    expect(comparable({ sheets: [sheet] }), "in a workbook").toBe(comparable(text));
  });
});

describe("the command", () => {
  const folder = temporaryFolder();

  it("takes columns for both files, and gzip", () => {
    writeFiles(folder, {
      "vms.csv.gz": gzipSync("VM,State,CPUs,Memory\ndb,on,4,8192\n"),
      "jobs.csv": "Ref,Need\nj,7\n",
    });
    const columns = [
      "--worker-columns",
      "id=VM,CPU=CPUs,memory (MiB)=Memory",
      "--task-columns",
      "id=Ref,memory (GiB)=Need",
    ];
    const { stdout, stderr } = taskfit(folder, "place", "vms.csv.gz", "jobs.csv", ...columns);
    expect(stdout + stderr).toMatch(/^Placed 1 of 1.*memory +87\.5% +7Gi +8Gi\n$/s);
  });

  it("gives a gang a row for each worker", () => {
    writeFiles(folder, { pool: WORKERS, jobs: "JobID|AllocTRES\n7|cpu=3,gres/gpu=2,node=2\n" });
    expect(taskfit(folder, "place", "pool", "jobs", "--csv").stdout).toBe(
      "task,worker,devices,reason\n7,node-1,GPU:0,\n7,node-2,GPU:0,\n",
    );
  });

  it("prints a cost as it would be added on paper", () => {
    writeFiles(folder, { types: "id,CPU,cost\nw,1,0.1\n", jobs: "id,count,CPU\nt,3,1\n" });
    expect(taskfit(folder, "plan", "types", "jobs", "--json").stdout).toMatch(
      /^\{"cost":0\.3,"lowerBound":0\.3,.*"cost":0\.3,/s,
    );
  });

  it("lines up columns of wide characters", () => {
    writeFiles(folder, { pool: "id\nw\n", jobs: "id\n日本語\nabcdef\n" });
    expect(taskfit(folder, "place", "pool", "jobs").stdout).toContain("task    worker\n日本語  w\nabcdef  w\n");
  });
});
