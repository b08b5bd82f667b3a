// Plants imports in an empty project that has our biome.json, and checks which of them the linter refuses.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { ROOT, run, temporaryFolder, writeFiles } from "./support/programs.js";

/** Lowest first. A folder may import the folders of earlier groups, and no other of its own group. */
const LAYERS: Record<string, string[][]> = {
  assembly: [
    ["support"],
    ["model"],
    ["ledger"],
    ["match"],
    ["search"],
    ["plan", "queue"],
    ["snapshot"],
    ["wire"],
    ["debug"],
  ],
  bindings: [["core"], ["engine"], ["queue", "compat"]],
  apps: [["support"], ["manifests"], ["files"], ["analysis"], ["kubernetes", "serve"], ["cli"]],
};

type Import = [folder: string, specifier: string, isAllowed: boolean];

function importsBetweenLayers(root: string, groups: string[][]): Import[] {
  const ranked = groups.flatMap((group, rank) => group.map((name) => ({ name, rank })));
  return ranked.flatMap((from) =>
    ranked.flatMap((to): Import[] => {
      const isAllowed = to === from || to.rank < from.rank;
      const direct: Import = [`${root}/${from.name}`, `../${to.name}/a`, isAllowed];
      return [direct, [`${root}/${from.name}/inner`, `../../${to.name}/inner/a`, isAllowed]];
    }),
  );
}

const OTHER_IMPORTS: Import[] = [
  ["assembly/support", "../protocol", true],
  ["assembly/ledger", "../search", false],
  ["assembly/match/policies", "../index/tree", true],
  ["assembly/wire", "../index", false],
  ["assembly/debug", "../index", true],
  ["assembly/wire", "../../bindings/index", false],
  ["assembly/wire", "../lapis/a", false],
  ["assembly/lapis", "../support/a", true],
  ["assembly/lapis", "../protocol", true],
  ["assembly/lapis", "../model/a", false],
  ["bindings/core", "../../assembly/protocol.js", true],
  ["bindings/core", "../../assembly/ledger/a.js", false],
  ["bindings/queue", "../index.js", false],
  ["bindings/queue", "taskfit", false],
  ["bindings/compat/ray", "../../../apps/support/a.js", false],
  ["bindings", "../apps/support/a.js", false],
  ["apps/playground/page", "../../analysis/a.js", true],
  ["apps/playground/page", "../../cli/a.js", false],
  ["apps/playground/page", "../../kubernetes/a.js", false],
  ["apps/cli", "../playground/a.js", false],
  ["apps/cli", "../bullmq/a.js", false],
  ["apps/serve", "../bullmq/a.js", false],
  ["apps/bullmq/runner", "../../support/a.js", true],
  ["apps/bullmq/runner", "../../files/a.js", false],
  ["apps/files", "../playground/a.js", false],
];

function importsOfLibrary(app: string): Import[] {
  const refused = [
    "../../bindings/index.js",
    "../../bindings/core/errors.js",
    "../../assembly/protocol.js",
    "#core-binary",
  ];
  return [[`apps/${app}`, "taskfit", true], ...refused.map((specifier): Import => [`apps/${app}`, specifier, false])];
}

const APPS = [...LAYERS.apps.flat(), "bullmq", "playground"];
const IMPORTS = [
  ...Object.entries(LAYERS).flatMap(([root, groups]) => importsBetweenLayers(root, groups)),
  ...[...APPS, "new"].flatMap(importsOfLibrary),
  ...OTHER_IMPORTS,
];

const CYCLES = {
  "assembly/match/one.ts": 'import { b } from "./other";\nexport const a = () => b;',
  "assembly/match/other.ts": 'import { a } from "./one";\nexport const b = () => a;',
  "apps/cli/one.ts": 'import type { B } from "./other.js";\nexport type A = B[];',
  "apps/cli/other.ts": 'import type { A } from "./one.js";\nexport type B = A[];',
};

const fileOf = ([folder]: Import, index: number): string => `${folder}/planted-${index}.ts`;

describe("the linter", () => {
  const project = temporaryFolder();
  let report: string[];

  const breaks = (rule: string, file: string): boolean =>
    report.some((line) => line.includes(`/${rule},`) && line.includes(`${file},`));

  beforeAll(() => {
    const planted = IMPORTS.map((each, index) => [fileOf(each, index), `export { a } from "${each[1]}";`]);
    writeFiles(project, {
      "biome.json": readFileSync(join(ROOT, "biome.json")),
      ...Object.fromEntries(planted),
      ...CYCLES,
    });
    const flags = ["--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
    report = run(project, join(ROOT, "node_modules/.bin/biome"), ["lint", ...flags]).stdout.split("\n");
  });

  it("allows the imports that point down, and no others", () => {
    const misjudged = IMPORTS.filter((each, index) => breaks("noRestrictedImports", fileOf(each, index)) === each[2]);
    expect(misjudged).toEqual([]);
  });

  it("refuses a cycle, even of types alone", () => {
    expect(Object.keys(CYCLES).filter((file) => !breaks("noImportCycles", file))).toEqual([]);
  });

  it("has rules for every folder of apps/", () => {
    expect(readdirSync(join(ROOT, "apps")).sort()).toEqual(APPS.toSorted());
  });
});
