import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { copyRepository, install, manualExamples, pack } from "../support/install.js";
import { outputOf, ROOT, run, temporaryFolder, writeFiles } from "../support/programs.js";
import { HOST_TOOLS, testHosts } from "./hosts.js";

const DEMO_ROW = /^best-fit +[\d,]+ /m;
const EXAMPLES = manualExamples();

const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
/** What taskfit/bullmq needs beside it. */
const PEERS = ["bullmq", "ioredis"].map((name) => `${name}@${devDependencies[name]}`);

const tools = temporaryFolder();
beforeAll(() => install(tools, ...HOST_TOOLS));

function gitUrl(folder) {
  copyRepository(folder);
  return `git+${pathToFileURL(folder)}`;
}

it("the main pages each have an example that says what it prints", () => {
  const pages = ["api", "queue", "drop-ins", "planning", "policies"].map((name) => `docs/${name}.md`);
  expect(EXAMPLES.map(({ page }) => page)).toEqual(expect.arrayContaining(["README.md", ...pages]));
});

describe.each([
  ["npm pack", pack],
  ["a git URL", gitUrl],
])("installed from %s", (_, sourceIn) => {
  const [origin, project] = [temporaryFolder(), temporaryFolder()];
  beforeAll(() => install(project, sourceIn(origin), ...PEERS));

  it.each(EXAMPLES)("an example of $page prints what it says", ({ code, printed }) => {
    writeFiles(project, { "example.js": code });
    expect(outputOf(project, process.execPath, ["example.js"])).toBe(printed);
  });

  it("npx taskfit demo runs", () => {
    expect(outputOf(project, "npx", ["--no", "taskfit", "demo"])).toMatch(DEMO_ROW);
  });

  testHosts(project, tools);
});

describe("on a fresh clone, with NODE_ENV=production", () => {
  const clone = temporaryFolder();
  const npm = (...args) => run(clone, "npm", args, { NODE_ENV: "production", npm_config_prefer_offline: "true" });
  beforeAll(() => copyRepository(clone));

  it("npm start installs and builds, and does so again only when a source changes", () => {
    const first = npm("start");
    expect(first.stderr).toMatch(/Installing.*Building/s);
    expect(first.stdout).toMatch(DEMO_ROW);
    expect(npm("run", "prepare").stderr).not.toMatch(/Installing|Building/);
    appendFileSync(join(clone, "bindings/index.ts"), "export const addedLater = 1;\n");
    expect(npm("test", "--", "test/engine/cases.test.ts").status).toBe(0);
    expect(readFileSync(join(clone, "dist/index.js"), "utf8")).toContain("addedLater");
  });
});
