import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { node, pod } from "../hosts/kubernetes/objects.js";
import { ROOT, taskfit, temporaryFolder, writeFiles } from "../support/programs.js";

const NODES = `sn,cpu_milli,memory_mib,gpu,model
big,64000,262144,4,V100
small,16000,65536,2,T4
plain,8000,32768,0,
`;

const PODS = `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos
web,7500,1024,0,0,,LS
share,2000,4096,1,460,,BE
pair,4000,8192,2,1000,,LS
picky,1000,1024,1,250,A10|V100,LS
halves,1000,1024,2,500,,BE
huge,1000,1024,8,1000,,LS
`;

const PLACED = {
  placements: [
    { task: "web", worker: "plain" },
    { task: "share", worker: "small", devices: { GPU: [0] } },
    { task: "pair", worker: "big", devices: { GPU: [0, 1] } },
    { task: "picky", worker: "big", devices: { GPU: [2] } },
    { task: "halves", worker: "small", devices: { GPU: [0, 1] } },
  ],
  unplaced: [{ task: "huge" }],
};

const folder = temporaryFolder();

function place(workers, tasks, ...options) {
  writeFiles(folder, { pool: workers, jobs: tasks });
  return taskfit(folder, "place", "pool", "jobs", ...options);
}

function placeAsJson(workers, tasks, ...options) {
  const { status, stdout, stderr } = place(workers, tasks, "--json", ...options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

describe("taskfit place", () => {
  it.each([
    ["as published", (csv) => csv],
    ["with a byte-order mark and CRLF", (csv) => `\ufeff${csv.replaceAll("\n", "\r\n")}`],
    ["with mixed line ends", (csv) => csv.replaceAll("\n", "\r\n").replace("\r", "")],
    ["with empty lines", (csv) => csv.replaceAll("\n", "\n\n")],
    ["with quoted cells", (csv) => csv.replace(/[^,\n]+/g, '"$&"')],
  ])("reads openb files %s", (_, save) => {
    expect(placeAsJson(save(NODES), save(PODS))).toMatchObject(PLACED);
  });

  it("reads pod lists that have only the five main columns, or no rows", () => {
    const header = "name,cpu_milli,memory_mib,num_gpu,gpu_milli\n";
    expect(placeAsJson(NODES, `${header}p,8000,32768,0,0\n`).placements).toEqual([{ task: "p", worker: "plain" }]);
    expect(placeAsJson(NODES, header)).toEqual({ placements: [], unplaced: [] });
  });

  it("prints how many were placed, and how full the pool is", () => {
    const { stdout } = place(NODES, PODS);
    expect(stdout).toContain("Placed 5 of 6 tasks on 3 of 3 workers (best-fit).");
    // 15.5 of 88 CPUs, 15 of 352 GiB, and 3.71 of 6 GPUs.
    expect(stdout).toMatch(/CPU +17\.6% +15\.5 +88\nmemory +4\.3% +15Gi +352Gi\nGPU +61\.8% +3\.71 +6\n/);
  });

  it.each([
    [[], ["small", "small"]],
    [
      ["--policy", "first-fit"],
      ["large", "large"],
    ],
    [
      ["--policy", "least-loaded"],
      ["large", "small"],
    ],
  ])("reads JSON lists, with the options %j", (options, picks) => {
    const workers = [
      { id: "large", resources: { memory: "8Gi" } },
      { id: "small", resources: { memory: "2Gi" } },
    ];
    const tasks = ["1Gi", "9Gi", "1Gi"].map((memory) => ({ resources: { memory } }));
    expect(placeAsJson(workers, tasks, ...options)).toMatchObject({
      placements: [
        { task: "0", worker: picks[0] },
        { task: "2", worker: picks[1] },
      ],
      unplaced: [{ task: "1" }],
    });
  });

  it("places more with --optimize, and keeps the tasks' order", () => {
    const files = ["id,count,CPU\nw,2,10\n", "id,CPU\na,4\nb,4\nc,6\nd,6\n"];
    expect(placeAsJson(...files).unplaced).toMatchObject([{ task: "d" }]);
    expect(placeAsJson(...files, "--optimize").placements.map(({ task }) => task)).toEqual(["a", "b", "c", "d"]);
  });

  it("groups the tasks that do not fit by reason", () => {
    const tasks = "id,count,CPU,selector\nsmall,5,2,\nhuge,2,9,\nhuger,1,10,\npicky,1,1,ssd\n";
    expect(place("id,CPU\nw,2\n", tasks).stdout.match(/^\d+ tasks?: .*/gm)).toEqual([
      "4 tasks: not enough CPU is free",
      "3 tasks: no worker that it may use has enough CPU, even when empty",
      "1 task: no worker passes the selector on ssd",
    ]);
  });

  it("gives a true, brief reason where there are too many shapes to explain", () => {
    const rows = Array.from({ length: 70_000 }, (_, index) => `t${index},${index + 1}\n`);
    const { unplaced } = placeAsJson("id,CPU\nw,69990\n", `id,CPU\nfirst,69990\n${rows.join("")}`);
    expect(unplaced).toHaveLength(70_000);
    expect(unplaced[0].reason).toContain("under 1 CPU free");
    expect(unplaced[69_989].reason).toContain("no worker that could take it has room");
    expect(unplaced[69_990].reason).toContain("even when empty");
  });

  it("knows in a brief reason which of many like workers a task names", () => {
    const rows = Array.from({ length: 70_000 }, (_, index) => `t${index},${index + 1},\n`);
    const tasks = `id,CPU,worker\nfull,70000,\nfuller,70000,\n${rows.join("")}there,1,w-2\ngone,1,w-3\n`;
    const [there, gone] = placeAsJson("id,count,CPU\nw,2,70000\n", tasks).unplaced.slice(-2);
    expect([there.reason, gone.reason]).toEqual([
      expect.stringMatching(/has room/),
      expect.stringMatching(/when empty/),
    ]);
  });

  it("gives sizes in a reason with their unit", () => {
    const { unplaced } = placeAsJson(NODES, "name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,1,307200,0,0\n");
    expect(unplaced[0].reason).toContain("under 300Gi memory");
  });

  it.each([
    ["64Gi", "4", /^taskfit: jobs: note: row 3 has only 4 memory, where others have 64Gi\. Is a unit missing\?\n$/],
    ["64Gi", "512m", /jobs: note: row 3 has only 512m memory.*thousandth/],
    ["64", "4Gi", /pool: note: row 2 has only 64 memory/],
    ["64Gi", "4kB", /^$/],
  ])("with memory of %s, says whether %s lacks a unit", (has, asks, note) => {
    expect(place(`id,memory\nw,${has}\n`, `id,memory\na,1Gi\nb,${asks}\n`).stderr).toMatch(note);
  });

  it("writes many rows with --csv, each of which reads back as it was", () => {
    const ids = Array.from(
      { length: 6000 },
      (_, index) => `${["a b", 'é"', "x,\ny", "web.1/a:b"][index % 4]}-${index}`,
    );
    const { stdout } = place(
      [{ id: "日本" }],
      ids.map((id) => ({ id })),
      "--csv",
    );
    expect(Papa.parse(stdout.trimEnd()).data.slice(1)).toEqual(ids.map((id) => [id, "日本", "", ""]));
  });

  it("writes a row a task with --csv, in which a formula stays text", () => {
    const { stdout } = place("id,CPU\n@w,1\n", 'id,CPU\n=1+1,1\n007,\n"a,""b",2\n', "--csv");
    expect(stdout.split("\n")).toEqual([
      "task,worker,devices,reason",
      `"'=1+1","'@w",,`,
      `007,"'@w",,`,
      '"a,""b",,,0 of 1 worker fit now: 1 has under 2 CPU in all',
      "",
    ]);
  });

  it("keeps running pods where they are, unless told to repack", () => {
    const nodes = { items: [node("small", { cpu: "1" }), node("large")] };
    const pods = { items: [pod("web", { cpu: "1" }, { nodeName: "large" })] };
    expect(place(nodes, pods, "--csv").stdout).toContain("default/web,large");
    expect(place(nodes, pods, "--csv", "--repack").stdout).toContain("default/web,small");
  });

  it("keeps a name's control characters from the terminal", () => {
    const { stdout } = place([{ id: "w", resources: { "\u001b[2Jdisk": 1 } }], []);
    expect(stdout).toContain("disk");
    expect(stdout).not.toContain("\u001b");
  });

  it("ends quietly when its reader goes away", async () => {
    writeFiles(folder, { pool: [{ id: "w" }], jobs: Array(50_000).fill({}) });
    const child = spawn(process.execPath, [join(ROOT, "dist/cli.js"), "place", "pool", "jobs", "--json"], {
      cwd: folder,
    });
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
  });
});

describe("a mistake gets one line and status 2", () => {
  function expectMistake({ status, stdout, stderr }, message) {
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr.trimEnd()).not.toContain("\n");
  }

  it.each([
    ["broken JSON", "[{", [], /pool: line 1: not valid JSON/],
    ["JSON with the wrong list", { tasks: [] }, [], /pool: expected a list of workers/],
    ["a bad worker", [{ id: "w", resources: { CPU: -1 } }], [], /pool: workers\[0\]\.resources\.CPU: .*-1/],
    ["a repeated worker", [{ id: "w" }, { id: "w" }], [], /pool: workers\[1\]: .*"w".*workers\[0\]/],
    ["a bad task", NODES, [{}, { CPU: 1 }], /jobs: tasks\[1\]\.CPU: unknown field/],
    ["a task that is null", NODES, [null], /jobs: tasks\[0\]: .*null/],
    ["files in the wrong order", PODS, NODES, /pool: .*swapped/],
    ["an empty file", NODES, "", /jobs: the file is empty/],
    ["a bad cell", `${NODES}\nbad,lots,1,0,\n`, PODS, /pool: row 6, column "cpu_milli": .*"lots"/],
    ["a short row", `${NODES}bad,1\n`, PODS, /pool: row 5: 2 cells where the header has 5/],
    ["a repeated column", "sn,cpu_milli,memory_mib,gpu,gpu\nw,1,1,1,2\n", PODS, /pool: .*two columns named "gpu"/],
    ["bytes that are not text", Uint8Array.of(0xc3, 0x28, 0), PODS, /pool: .*not UTF-8/],
  ])("for %s", (_, workers, tasks, message) => {
    expectMistake(place(workers, tasks), message);
  });

  it.each([
    [["place", "absent.json", "jobs"], /absent\.json: cannot be read/],
    [["place", "pool"], /missing required argument 'tasks'/],
    [["place", "pool", "jobs", "--policy", "fastest"], /'fastest'.*best-fit/],
    [["unheard-of"], /unknown command/],
  ])("for the arguments %j", (args, message) => {
    expectMistake(taskfit(folder, ...args), message);
  });
});
