// Tables that were not written for taskfit.

import { describe, expect, it } from "vitest";
import { formatPercent } from "../../apps/support/format.js";
import { GIB, place, plan, tasksIn, traceIn, typesIn, unclear, workersIn } from "./helpers.js";

describe("chosen columns", () => {
  const TABLE = "Inventory\n\nVM;Size, in MB;Notes;Notes;Host\ndb;2048;x;y;esx1\n";

  it("are the only ones read, by title or by position", () => {
    const { specs } = workersIn(TABLE, { columns: "id=vm, memory (MiB) = Size, in MB,label:note=#4" });
    expect(specs).toEqual([{ id: "db", resources: { memory: 2 * GIB }, labels: { note: "y" } }]);
  });

  it("need no id", () => {
    expect(tasksIn("cores,owner\n2,x\n2,x\n", { columns: "CPU=cores" }).ids).toEqual(["2", "3"]);
  });

  it.each([
    ["id=VM,CPU=Cores", /--worker-columns: there is no column "Cores"\. It has "VM", "Size, in MB"/],
    ["id=VM,label:a=Notes", /two columns are named "Notes".*#3 or #4/],
    ["id=VM,id=Host", /"id" is given twice/],
    ["id=VM,arrival=Host", /"arrival" is not a column of workers/],
    ["VM", /expected pairs/],
  ])("%s is refused", (columns, message) => {
    expect(() => workersIn(TABLE, { columns })).toThrow(message);
  });

  it("are refused for a file that is no table", () => {
    expect(() => tasksIn("[]", { columns: "id=a" })).toThrow("--task-columns is for tables");
    expect(() => tasksIn("id\na\n", { sheet: "Jobs" })).toThrow("--sheet is for workbooks");
  });
});

describe("the suggestion", () => {
  it.each([
    ["VM,Powerstate,CPUs,Memory,Host\ndb,on,4,8192,esx1\nweb,off,2,4096,esx2\n", "id=VM,CPU=CPUs,memory (MiB)=Memory"],
    ["Asset,CPU,Cores,RAM,Rack\nA1,Xeon Gold,32,256,r1\n", "id=Asset,CPU=Cores,memory (GiB)=RAM,label:rack=Rack"],
    ['$(reboot) "x",vCPU\na,1\n', "id=#1,CPU=vCPU"],
  ])("for %j is %s", (text, expected) => {
    const { columns } = unclear(() => workersIn(text));
    expect(columns).toBe(expected);
    expect(workersIn(text, { columns }).specs[0].resources.CPU).toBeGreaterThan(0);
  });

  it("has a task's own resource only if the workers have it", () => {
    const read = () =>
      tasksIn("id,state,licences,epochs\na,done,1,90\n", { pool: [{ id: "w", resources: { Licences: 4 } }] });
    expect(unclear(read).columns).toBe("id=id,licences=licences");
  });
});

describe("a price list", () => {
  it.each([
    ["Instance Type,Spot price,On-Demand price,Windows On-Demand price\na,$0.1,$0.30 per Hour,$0.5", 0.3],
    ["type;usd_per_hour;cpu_milli;memory_mib\na;0,3;940;1392", 0.3],
    ["sku,Monthly cost\na,USD 12/month", 12],
  ])("has its price found: %j", (text, cost) => {
    expect(typesIn(text).specs).toMatchObject([{ id: "a", cost }]);
  });

  it.each([
    ["type,Price in Oslo,Price in Rome\na,1,2", /"Price in Oslo" and "Price in Rome" mean the same/],
    ["type,price\na,$1 hourly\nb,$700 monthly", /row 3.*the same period/],
    ["type,disk,price\na,10 gigs,1", /row 2, column "disk".*"10 gigs"/],
  ])("is refused where it is in doubt: %j", (text, message) => {
    expect(() => typesIn(text)).toThrow(message);
  });

  it("has a type once, though it lists it for each zone", () => {
    const rows = "type,zone,CPU,price,spot price\na,east-b,2,0.1,0.03\na,east-c,2,0.1,0.04\n";
    expect(typesIn(rows).specs).toEqual([{ id: "a", resources: { CPU: 2 }, cost: 0.1 }]);
    expect(typesIn(rows).notes).toContain("left out 1 row whose type is listed already: a");
    expect(() => typesIn(`${rows}a,west-a,2,0.2,0.04\n`)).toThrow(/row 4: .*"a".*row 2.*one region/);
  });

  it("is read in aligned columns, some of which are empty", () => {
    const text =
      "NAME    ZONE        CPUS  MEMORY_GB  DEPRECATED\nsmall   us-east1-b  2     8.00\nlarge   us-east1-b  8     32.00      DEPRECATED\n";
    expect(plan(text, "id,CPU\nt,4\n").buy).toEqual(["large"]);
  });
});

it("takes n/a in an optional amount for none, and says so", () => {
  const { specs, notes } = workersIn("id,CPU,GPU\na,1,N/A\nb,1,n/a\n");
  expect(specs.map(({ resources }) => resources)).toEqual([{ CPU: 1 }, { CPU: 1 }]);
  expect(notes).toEqual([expect.stringContaining('row 2, column "GPU": took "N/A"')]);
});

it("matches the common resources by any of their names", () => {
  const { placed, notes } = place("id,Cores,RAM\nw,2,4Gi\n", "id,count,vCPUs,mem\nt,3,1,1Gi\n");
  expect(placed).toBe(2);
  expect(notes).toContain("took vCPUs to be Cores");
});

it.each([
  ["selector", "zone=EU", /"EU", which does not match the zone "eu"/],
  ["worker", "W-1", /"W-1", which does not match the worker "w1"/],
])("notes a %s that misses by case or spacing", (title, cell, note) => {
  expect(place("id,labels\nw1,zone=eu\n", `id,${title}\nt,${cell}\n`).notes).toMatch(note);
});

describe("dates", () => {
  const FEBRUARY_3 = Date.UTC(2025, 1, 3, 21, 5) / 1000;

  it.each([
    ["arrival", "03/02/2025 21:05", "13/02/2025"],
    ["arrival", "2/3/25 9:05 PM", "2/13/25"],
    ["arrival", "03.02.2025 21:05:00", ""],
    ["arrival (month first)", "02/03/2025 21:05", ""],
    ["arrival", "3-Feb-25 21:05", ""],
    ["arrival", "February 3, 2025 22:05 +01:00", ""],
  ])("under %s: %s, before %j", (title, date, later) => {
    expect(traceIn(`id;${title}\na;${date}\nb;${later}\n`).arrivals[0]).toBe(FEBRUARY_3);
  });

  it("are refused if the file has both orders", () => {
    expect(() => traceIn("id,arrival\na,13/02/2025\nb,02/13/2025\n")).toThrow(/row 3.*"02\/13\/2025"/);
  });

  it("give a duration from the start, and not from the submission", () => {
    expect(traceIn("id,submit,start,end\na,10,100,130\n")).toMatchObject({ arrivals: [10], durations: [30] });
  });
});

it.each([
  ['[\n{"id":"a"},\n]', 3],
  ['[\n{"id":"a"},\n{"id": b}\n]', 3],
  ['{"id":"a"}\n{\n"id": b\n}', 3],
])("gives the line of the mistake in %j", (text, line) => {
  expect(() => tasksIn(text)).toThrow(`line ${line}: not valid JSON`);
});

it("rounds equal shares alike, whatever error their sums have gathered", () => {
  expect([0.41249999999999987, 0.4125, 0.4125000000000001].map((share) => formatPercent(share))).toEqual(
    Array(3).fill("41.3%"),
  );
});

it("reads a plain number exactly as Number does", () => {
  const texts = ["0.1", "7.", "2.675", "00012.50", "0.30000000000001", "999999999999999", "123456789.123456789", "1e3"];
  const { specs } = tasksIn(`id,CPU\n${texts.map((text, index) => `t${index},${text}\n`).join("")}`);
  expect(specs.map(({ resources }) => resources.CPU)).toEqual(texts.map(Number));
});

it("plans from a price list that has many prices, cores beside vCPUs, and remarks on them", () => {
  const header = "API Name,Cores,vCPUs,Network,On Demand,Dedicated Host On Demand,Ubuntu Pro On Demand cost,EMR cost";
  const rows =
    "t.small,1,2 vCPUs for a 4h 48m burst,Up to 5 Gigabit,$0.02 hourly,unavailable,$0.03 hourly,$0.01 hourly";
  expect(plan(`${header}\n${rows}\n`, "id,CPU\nt,2\n")).toMatchObject({ cost: 0.02, unplaceable: [] });
});
