import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { matchNames, readTasks, readTypes, readWorkers } from "../../apps/files/index.js";
import { Random } from "../../apps/support/random.js";
import { node, pod } from "../hosts/kubernetes/objects.js";
import { ENCODINGS, join, LAYOUTS } from "./saved-forms.js";

const GIB = 2 ** 30;
const bytes = (text) => Buffer.from(text);
const readTrace = (content, name) => readTasks(content, name, { times: true });

const WORKERS = [
  { id: "007", resources: { CPU: 7.5, memory: 64 * GIB }, labels: { zone: "zürich" }, maxTasks: 10 },
  { id: "café-€", resources: { CPU: 32, memory: "0.5Ti", GPU: { devices: 4 } }, labels: { zone: "a", ssd: "true" } },
];
const TASKS = {
  ids: ["010", "naïve"],
  specs: [
    { resources: { CPU: 2.5, memory: 8 * GIB }, selector: { zone: "zürich" } },
    { resources: { CPU: 12, GPU: 0.25 }, priority: -2 },
  ],
  arrivals: [0, 90.5],
  durations: [900, Infinity],
};
const TASK_LIST = [
  { id: "010", ...TASKS.specs[0], arrival: 0, duration: "15min" },
  { id: "naïve", ...TASKS.specs[1], arrival: 90.5 },
];

/** A reader, the rows that it is given, and what it must find in them. */
const TABLES = {
  "a table of workers": [
    readWorkers,
    [
      ["id", "CPU", "memory", "GPU", "labels", "max_tasks"],
      ["007", "7.5", "64Gi", "", "zone=zürich", "10"],
      ["café-€", "32", "0.5Ti", "4 devices", "zone=a, ssd", ""],
    ],
    { specs: WORKERS },
  ],
  "a table of tasks": [
    readTrace,
    [
      ["id", "CPU", "memory", "GPU", "selector", "priority", "arrival", "duration"],
      ["010", "2.5", "8Gi", "", "zone=zürich", "", "0", "15min"],
      ["naïve", "12", "", "0.25", "", "-2", "90.5", ""],
    ],
    TASKS,
  ],
  "a table of types": [
    readTypes,
    [
      ["id", "CPU", "cost", "max", "overhead:CPU"],
      ["m5", "16", "0.75 €", "3", "0.5"],
    ],
    { specs: [{ id: "m5", resources: { CPU: 16 }, cost: 0.75, max: 3, overhead: { CPU: 0.5 } }] },
  ],
  "openb's nodes": [
    readWorkers,
    [
      ["sn", "cpu_milli", "memory_mib", "gpu", "model"],
      ["007", "64000", "2048", "2", "T4"],
    ],
    { specs: [{ id: "007", resources: { CPU: 64, memory: 2 * GIB, GPU: { devices: 2 } }, labels: { model: "T4" } }] },
  ],
  "openb's pods": [
    readTrace,
    [
      ["name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli", "gpu_spec", "creation_time", "deletion_time"],
      ["é", "1500", "1024", "1", "460", "T4|A10", "100", "160"],
    ],
    {
      ids: ["é"],
      specs: [{ resources: { CPU: 1.5, memory: GIB, GPU: 0.46 }, selector: { model: ["T4", "A10"] } }],
      arrivals: [100],
      durations: [60],
    },
  ],
};

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const kubectl = (kind, item) => ({ apiVersion: "v1", items: [{ kind, ...item }], kind: "List" });
const NODES = kubectl("Node", node("n1", { cpu: "3500m" }));
const PODS = kubectl("Pod", pod("web", { cpu: "250m" }));
const withCpu = (cpu) => ({ specs: [expect.objectContaining({ resources: expect.objectContaining({ cpu }) })] });

const TEXTS = {
  ...Object.fromEntries(Object.entries(TABLES).map(([kind, [read, rows, found]]) => [kind, [read, join(rows), found]])),
  "workers in JSON": [readWorkers, json(WORKERS), { specs: WORKERS }],
  "workers in JSON Lines": [readWorkers, jsonLines(WORKERS), { specs: WORKERS }],
  "workers in YAML": [readWorkers, dump(WORKERS), { specs: WORKERS }],
  "tasks in JSON": [readTrace, json({ tasks: TASK_LIST }), TASKS],
  "tasks in JSON Lines": [readTrace, jsonLines(TASK_LIST), TASKS],
  "tasks in YAML": [readTrace, dump({ tasks: TASK_LIST }), TASKS],
  "kubectl's nodes": [readWorkers, json(NODES), withCpu(3.5)],
  "kubectl's pods": [readTasks, json(PODS), { ids: ["default/web"], ...withCpu(0.25) }],
};

function fieldsOf(file, expected) {
  return Object.fromEntries(Object.keys(expected).map((field) => [field, file[field]]));
}

describe.each(Object.entries(TEXTS))("%s", (_, [read, text, expected]) => {
  it.each(Object.entries(ENCODINGS))("gives the clean result %s", (_, save) => {
    expect(fieldsOf(read(save(text), "file"), expected)).toEqual(expected);
  });
});

describe.each(Object.entries(TABLES))("%s", (_, [read, rows, expected]) => {
  const pool = readWorkers(bytes(json(WORKERS)), "pool");
  /** A header's letter case is kept, until it meets the other file's. */
  const respelt = (file) => ({
    ...file,
    specs: file.specs.map((spec) => {
      const asPool = (resources) => matchNames(pool, { ...file, specs: [{ resources }] }).specs[0].resources;
      return { ...spec, resources: asPool(spec.resources), overhead: asPool(spec.overhead) };
    }),
  });

  it.each(Object.entries(LAYOUTS))("gives the clean result %s", (_, save) => {
    const file = read(bytes(save(rows)), "file");
    expect(fieldsOf(respelt(file), expected)).toEqual(expected);
    expect(file.notes).toEqual([]);
  });
});

describe("a table's cells", () => {
  const cellOf = (title, cell, read = readWorkers) => read(bytes(`id\t${title}\nx\t${cell}\n`), "file").specs[0];

  it.each([
    ["memory (GiB)", "64", { resources: { memory: 64 * GIB } }],
    ["memory_gb", "64", { resources: { memory: "64gb" } }],
    ["CPU", "500m", { resources: { CPU: "500m" } }],
    ["disk", "1 234 567,5", { resources: { disk: 1234567.5 } }],
    ["disk", "1,234,567.5", { resources: { disk: 1234567.5 } }],
    ["disk", "unlimited", { resources: { disk: Infinity } }],
    ["GPU (devices)", "8", { resources: { GPU: { devices: 8 } } }],
    ["vram", "2 x 80Gi", { resources: { vram: { devices: 2, size: 80 * GIB } } }],
    ["resource:cost", "3", { resources: { cost: 3 } }],
    ["label:rack", "007", { labels: { rack: "007" } }],
    ["taints", "gpu; spot", { taints: ["gpu", "spot"] }],
    ["draining", "Yes", { draining: true }],
    ["#owner", "anything", {}],
    ["GPU", "-", {}],
    ["GPU (devices)", "–", {}],
  ])("of workers: %s as %s", (title, cell, spec) => {
    expect(cellOf(title, cell)).toEqual({ id: "x", ...spec });
  });

  it.each([
    ["selector", "zone=a|b, os!=mac", { selector: { zone: ["a", "b"], os: { not: "mac" } } }],
    ["selector", "cores>=8, cores<64", { selector: { cores: { gte: 8, lt: 64 } } }],
    ["selector", "ssd, !spot", { selector: { ssd: { exists: true }, spot: { exists: false } } }],
    ["selector:zone", "a", { selector: { zone: "a" } }],
    ["prefer", "zone=a", { prefer: [{ selector: { zone: "a" } }] }],
    ["tolerations", "gpu, team/*", { tolerations: ["gpu", { prefix: "team/" }] }],
    ["worker", "007", { worker: "007" }],
  ])("of tasks: %s as %s", (title, cell, spec) => {
    expect(cellOf(title, cell, readTasks)).toEqual(spec);
  });

  it.each([
    ["arrival;duration", "1h30m;1-02:00:30", 5400, 93_630],
    ["arrival (ms);duration (min)", "1500;2", 1.5, 120],
    ["arrival;end", "1970-01-02 01:00+01:00;1970-01-02T00:10:00Z", 86_400, 600],
    ["arrival_ms;Duration in minutes", "1500;2", 1.5, 120],
    ["Submit time;walltime", "1970/1/2 9:05;0:01:00", 86_400 + 9 * 3600 + 300, 60],
    ["arrival (days);duration", "45730,5;1", 45_730.5 * 86_400, 1],
  ])("of times: %s as %s", (titles, cells, arrival, duration) => {
    const file = readTrace(bytes(`id;${titles}\nx;${cells}\n`), "file");
    expect(file).toMatchObject({ arrivals: [arrival], durations: [duration] });
  });

  it.each(["Cost per hour", "hourly_price", "Price ($/hr)", "price_usd", "$/h"])("of prices: %s", (title) => {
    expect(cellOf(title, "0.5", readTypes)).toEqual({ id: "x", cost: 0.5 });
  });

  it("take the meaning of 1,500 from the rest of the table", () => {
    const first = (other) => readWorkers(bytes(`id;disk\na;1,500\nb;${other}\n`), "file").specs[0].resources.disk;
    expect([first("2,5"), first("2.5")]).toEqual([1.5, 1500]);
  });

  it("number the copies that a count makes", () => {
    expect(readTasks(bytes("id,count\na,2\nb,0\nc,1\n"), "file").ids).toEqual(["a-1", "a-2", "c"]);
  });
});

it.each([
  ["a host name and a quantity", [readWorkers, readTypes], "Hostname,Qty\na,1\n"],
  ["an instance type", [readWorkers, readTypes], "Instance Type,CPU\na,1\n"],
  ["a job's id beside its name", [readTasks], "Job Name,Job ID\nbuild,a\n"],
  ["a Markdown table", [readWorkers], "| id | CPU |\n|:---|---:|\n| a | 1 |\n"],
  ["a fenced Markdown table", [readWorkers], "```\n| id | CPU |\n|---|---|\n| a | 1 |\n```\n"],
  ["a table in a box", [readWorkers], "+----+-----+\n| id | CPU |\n+----+-----+\n| a  |   1 |\n+----+-----+\n"],
  ["psql's table", [readWorkers], " id | CPU\n----+-----\n a  |   1\n"],
  ["YAML that starts with its defaults", [readWorkers], "base: &b\n  maxTasks: 1\nworkers:\n  - <<: *b\n    id: a\n"],
  ["a manifest that starts with its kind", [readWorkers], dump({ kind: "Node", apiVersion: "v1", ...node("a") })],
])("finds the ids in %s", (_, readers, text) => {
  for (const read of readers) {
    const { specs, ids = specs.map(({ id }) => id) } = read(bytes(text), "file");
    expect(ids).toEqual(["a"]);
    expect(specs[0].resources?.Qty).toBeUndefined();
  }
});

it("finds no tasks under an empty key", () => {
  expect(readTasks(bytes("tasks:\n"), "file").ids).toEqual([]);
});

it("reads a long table whose quoted cells span lines, and counts its rows", () => {
  const ids = Array.from({ length: 20_000 }, (_, index) => `a "${index}",\nb`);
  const text = `id,CPU\n${ids.map((id) => `"${id.replaceAll('"', '""')}",1\n`).join("")}`;
  expect(readTasks(bytes(text), "file").ids).toEqual(ids);
  expect(() => readTasks(bytes(`${text}"x"y,1\n`), "file")).toThrow("row 20002: a quote");
});

it("keeps ids and labels that YAML would take for numbers", () => {
  const { specs } = readWorkers(bytes("- id: 007\n  labels: { os: 1.10 }\n- id: 12\n"), "pool.yaml");
  expect(specs).toEqual([{ id: "007", labels: { os: "1.10" } }, { id: "12" }]);
});

it("composes accents in all but ids", () => {
  const apart = "zürich".normalize("NFD");
  const { ids, specs } = readTasks(bytes(`id,selector,worker\n${apart},zone=${apart},${apart}\n`), "file");
  expect({ ids, specs }).toEqual({ ids: [apart], specs: [{ selector: { zone: "zürich" }, worker: apart }] });
});

it.each([
  ["a row of totals", "id,CPU\na,1\nb,2\nTotal,3\n", /left out row 4, "Total"/],
  ["totals with a remark", "id,CPU\na,1\nb,2\nTotal (2 jobs),3\n", /left out row 4/],
  ["totals that are out of date", "id,CPU\na,1\nb,2\nTotal,4\n", /kept "Total" among the tasks/],
  ["totals with a count", "id,count,CPU\na,2,1\nTotal,2,1\n", /kept "Total" among the tasks/],
  ["a # that may mean a number", "id,# of GPUs\na,1\n", /skipped the column "# of GPUs"/],
  ["a footer", "id,CPU\na,1\nExported today,\n", /row 3 has only an id/],
  ["a spreadsheet's serial dates", "id,arrival\na,45730.25\nb,45731.5\n", /arrival \(days\)/],
  ["another encoding", Buffer.from("id\né\n", "latin1"), /Windows-1252/],
])("leaves a note on %s", (_, content, note) => {
  expect(readTrace(bytes(content), "file").notes).toEqual([expect.stringMatching(note)]);
});

it.each([
  ["an ambiguous number", "id;CPU\na;1,500\n", /^jobs: row 2, column "CPU": "1,500" could have a decimal mark/],
  ["a decimal comma with no quotes", "id,CPU\na,1\nb,2,5\n", /^jobs: row 3: 3 cells where the header has 2: "b,2,5"/],
  ["text for an amount", "Title\n\nid,CPU\n\na,n/a\n", /^jobs: row 5, column "CPU": .*"n\/a"/],
  ["a negative amount", "id,CPU\na,-1\n", /^jobs: row 2, column "CPU": .*"-1"/],
  ["a date with the year last", "id,arrival\na,01/02/2025\n", /^jobs: row 2, column "arrival": .*"01\/02\/2025"/],
  ["a date that does not exist", "id,arrival\na,2025-02-30\n", /^jobs: row 2, column "arrival": .*"2025-02-30"/],
  ["dates among numbers", "id,arrival\na,5\nb,2025-02-01\n", /^jobs: row 3, column "arrival": expected a number/],
  ["an end before the arrival", "id,arrival,end\na,5,2\n", /^jobs: row 2, column "end": it ends 3 seconds before/],
  ["a repeated id", "id\na\nb\na\n", /^jobs: row 4: the id "a" is already used by row 2/],
  ["an id twice running", "id\na\na\n", /^jobs: row 3: the id "a" is already used by row 2/],
  ["a missing id", "id,CPU\n,1\n", /^jobs: row 2, column "id": expected an id/],
  ["a column twice", "id,cpu,CPU\na,1,2\n", /^jobs: row 1: there are two columns named "CPU"/],
  ["a column for workers", "id,taints\na,x\n", /^jobs: row 1: .*"taints".*swapped/],
  ["an open quote", 'id,CPU\n"a,1\nb,2\n', /^jobs: row 2: a quote is not closed/],
  ["no header", "a,1\nb,2\n", /^jobs: .*column "id"/],
  ["too many tasks", "id,count\na,4000001\n", /^jobs: row 2: more than the limit of 4,000,000 tasks/],
  ["a broken JSON line", '{"id":"a"}\n{"id":}\n', /^jobs: line 2: not valid JSON/],
  ["a tab in YAML", "- id: a\n\tcount: 2\n", /^jobs: line 2, .*tab/],
  ["nodes for pods", json(NODES), /^jobs: .*swapped/],
])("refuses %s, and says where", (_, text, message) => {
  expect(() => readTrace(bytes(text), "jobs")).toThrow(message);
});

it("splits a table with no quotes as the parser splits one with them", () => {
  const rows = " a ,\u00a01\t,,\n\n,,,\nb,2,é ,\nc,,x,";
  const [plain, quoted] = ["id", '"id"'].map((id) => readTasks(bytes(`${id},CPU,tenant,\n${rows}`), "file"));
  expect([plain.ids, plain.specs, plain.placeOf(2)]).toEqual([["a", "b", "c"], quoted.specs, "row 6"]);
  expect(plain.specs[1]).toEqual({ resources: { CPU: 2 }, tenant: "é" });
});

it("shares no spec between different rows, of so many that some have the same hash", () => {
  const random = new Random(1);
  const amounts = Array.from({ length: 150_000 }, () => random.between(1, 1e9));
  const { specs } = readTasks(bytes(`id,CPU\n${amounts.map((cpu, id) => `${id},${cpu}\n`).join("")}`), "file");
  expect(specs.filter(({ resources }, row) => resources.CPU !== amounts[row])).toEqual([]);
});
