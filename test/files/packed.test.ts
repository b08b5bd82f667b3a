// Workbooks, gzip, and the encodings of text. XlsxWriter wrote the workbook.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import { beforeAll, describe, expect, it } from "vitest";
import { type Content, unpack } from "../../apps/files/index.js";
import { textOf } from "../../apps/files/text.js";
import { ROOT, taskfit } from "../support/programs.js";
import { GIB, tasksIn, traceIn, workersIn } from "./helpers.js";
import { ENCODINGS } from "./saved-forms.js";

const PATH = join(ROOT, "test/files/workbooks/cluster.xlsx");

describe("a workbook", () => {
  let workbook: Content;

  beforeAll(async () => {
    workbook = await unpack(readFileSync(PATH), "book");
  });

  it("gives numbers in full, with the zeros and units of their formats, formulas' results and merged cells", () => {
    expect(workersIn(workbook, { sheet: "hosts" }).specs).toEqual([
      { id: "007", resources: { CPU: 1.125, memory: 64 * GIB }, labels: { zone: "zürich" } },
      { id: "b", resources: { CPU: 8, memory: "0.5Ti" }, labels: { zone: "zürich" } },
    ]);
  });

  it("tells dates from durations", () => {
    const arrivals = [Date.UTC(2025, 1, 3, 9, 5) / 1000];
    expect(traceIn(workbook, { sheet: "Jobs" })).toMatchObject({ arrivals, durations: [30 * 3600] });
  });

  it.each([
    [undefined, 'it has several sheets: "Hosts", "Jobs", "Broken". Choose the one of tasks with --sheet'],
    ["Nodes", 'there is no sheet "Nodes"'],
    ["Empty", "is empty"],
    ["Broken", /^jobs: sheet "Broken": row 2, column "CPU": .*"#DIV\/0!"/],
  ])("is refused with the sheet %s", (sheet, message) => {
    expect(() => tasksIn(workbook, { sheet })).toThrow(message);
  });

  it("needs no choice between a table and a page of remarks", () => {
    const sheetOf = (name: string, ...rows: string[][]) => ({
      name,
      rows: new Map(rows.map((row, at) => [at + 1, row])),
      numbers: new Set(),
    });
    const file = tasksIn({ sheets: [sheetOf("Read me", ["Exported in March"]), sheetOf("Sheet2", ["id"], ["a"])] });
    expect(file).toMatchObject({ ids: ["a"], notes: [expect.stringContaining('read the sheet "Sheet2"')] });
  });

  it("serves as both of a command's files", () => {
    const { stdout } = taskfit(ROOT, "place", PATH, PATH, "--sheet", "Hosts", "--sheet", "Jobs", "--csv");
    expect(stdout).toContain("\nlong,b,,\n");
  });

  it("is the file that lacks the sheet, beside one that is text", () => {
    const { stderr } = taskfit(ROOT, "place", "examples/files/workers.csv", PATH, "--sheet", "Nodes");
    expect(stderr).toContain('cluster.xlsx: there is no sheet "Nodes"');
  });

  it("is refused if it unpacks past the limit", async () => {
    const parts = { ...unzipSync(readFileSync(PATH)), "xl/worksheets/sheet1.xml": new Uint8Array(30_000_001) };
    await expect(unpack(zipSync(parts, { level: 1 }), "book")).rejects.toThrow(
      "book: unpacked, the workbook is past the limit",
    );
  });
});

it("reads gzip", async () => {
  expect(tasksIn(await unpack(gzipSync("id\na\n"), "jobs")).ids).toEqual(["a"]);
});

it.each([
  [
    "gzip that unpacks past the limit",
    () => Buffer.concat(Array(120).fill(gzipSync(Buffer.alloc(5e6)))),
    /^file: unpacked, .*500MB/,
  ],
  ["gzip that is cut short", () => gzipSync("id\na\n").subarray(0, -6), /^file: .*damaged or cut short/],
  ["an archive", () => zipSync({ "a.csv": Uint8Array.of(1) }), /^file: .*Unpack an archive first/],
  ["a workbook that is cut short", () => readFileSync(PATH).subarray(0, 900), /^file: .*damaged/],
  ["an old workbook", () => Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0), /^file: .*Save it as \.xlsx/],
])("refuses %s", async (_, make, message) => {
  await expect(unpack(make(), "file")).rejects.toThrow(message);
});

it.each(Object.entries(ENCODINGS))("reads a long table of digits, whose one accent is at its end, %s", (_, save) => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `${1e9 + index},1\n`);
  expect(tasksIn(save(`id,CPU\n${rows.join("")}café,1\n`)).ids.at(-1)).toBe("café");
});

it.each(["id\n", `id,CPU\n${"1000000,1\n".repeat(300)}`])(
  "finds the byte order of UTF-16 that has no mark: %#",
  (text) => {
    const littleEndian = (): Buffer => Buffer.from(text, "utf16le");
    expect([textOf(littleEndian(), []), textOf(littleEndian().swap16(), [])]).toEqual([text, text]);
  },
);

it("names the line of a character that is damaged", () => {
  const bytes = Buffer.concat([Buffer.from(`id,notes\né,${"x".repeat(300_000)}\n`), Buffer.of(0xe9, 0x2c, 0x0a)]);
  expect(tasksIn(bytes).notes).toEqual([expect.stringContaining("line 3: a character is damaged")]);
});

it.each(["\ufeff", ""])("refuses UTF-16 that ends in half a character: %#", (mark) => {
  const bytes = Buffer.from(`${mark}id,CPU\nw1,4\nw2,16`, "utf16le");
  expect(() => textOf(bytes.subarray(0, -1), [])).toThrow("cut short");
});
