import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { beforeAll, describe, expect, it } from "vitest";
import { install, pack } from "../support/install.js";
import { outputOf, ROOT, run, temporaryFolder, writeFiles } from "../support/programs.js";

const CONSUMER = `
import { Engine, type Placement, type PreparedTask, parseQuantity, TaskfitError, type WorkerSpec } from "taskfit";
import { AsyncQueue, type Grant, Queue, type QueueOptions, type QueueStats, type TenantOptions, type WaitStatus } from "taskfit";
import { type Host, toWorkerSpecs } from "taskfit/dask";
import { CondorJobScheduler } from "taskfit/lapis";
import { type AcquiredResources, FixedResourceManager, toSelector } from "taskfit/ray";
import { SimplePolicy, toTaskSpec } from "taskfit/scaler";
import core from "taskfit/taskfit.wasm";

const worker: WorkerSpec = { id: "w", resources: { memory: "1Gi", GPU: { devices: 2 } }, labels: { ssd: true } };
const engine = new Engine({ policy: "cost-fit", decimals: { memory: 0 } });
engine.addWorker(worker);
const task: PreparedTask = engine.prepare({ resources: { GPU: parseQuantity("500m") }, selector: [{ n: { gt: 1 } }] });
export const placed: (Placement | null)[] = engine.placeAll(Object.freeze([task, { id: "t" }]));
export const isLimit = (error: unknown): boolean => error instanceof TaskfitError && error.code === "limit";
export const precompiled = new Engine({ module: core });

const terms: TenantOptions = { weight: 2, quota: { memory: "1Gi" } };
const rules: QueueOptions = { defaultTenant: terms, order: "shortest", handover: true, clock: Date.now };
const queue: Queue = Queue.restore(new Queue(engine, rules).snapshot(), { module: core, clock: () => 0 });
queue.submit({ id: "waits", duration: 60, preempt: false });
export const pulled: Placement | null = queue.next("w");
const asyncQueue = new AsyncQueue(queue.engine, rules);
export const grant: Grant | undefined = asyncQueue.grant("t");
export function operate(either: Queue | AsyncQueue): [WaitStatus | undefined, QueueStats, boolean] {
  either.setTenant("a", terms);
  return [either.status("waits"), either.stats(), either.setPriority(1, 2)];
}

export const workersOf = (host: Host): WorkerSpec[] => toWorkerSpecs({ resources: "GPU=1" }, host);
export const drone: string | null = new CondorJobScheduler().scheduleJob({ cores: 1 });
export const lease: AcquiredResources | null = new FixedResourceManager({ CPU: 1 }).acquireResources({ bundles: [] });
export const advice: Record<string, string[]> = new SimplePolicy("").balance();
engine.place({ ...toTaskSpec({ taskId: "t", capabilities: {} }), selector: toSelector({ zone: "!a" }) });

// @ts-expect-error Amounts go under resources.
engine.place({ CPU: 1 });
// @ts-expect-error There is no such policy.
new Engine({ policy: "fastest" });
// @ts-expect-error There is no such order.
new Queue(engine, { order: "longest" });
// @ts-expect-error A queue keeps its engine.
queue.engine = engine;
// @ts-expect-error It may be null.
engine.place(task).worker;
`;

const tool = (name) => join(ROOT, "node_modules/.bin", name);

describe("the packed package", () => {
  const project = temporaryFolder();
  const olderPeers = temporaryFolder();
  let tarball: string;

  beforeAll(() => {
    tarball = pack(project);
    install(project, tarball);
  });

  it("holds the build, the README and the licence, and nothing else", () => {
    const folder = join(project, "node_modules/taskfit");
    const files = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
    const others = files.filter((file) => !/^dist\/.*\.(m?js|d\.m?ts|wasm)$/.test(file));
    const markers = ["dist/cjs/package.json", "dist/types/package.json"];
    expect(others.sort()).toEqual(["LICENSE", "README.md", ...markers, "package.json"]);
  });

  it.each(["dist", "dist/cjs", "dist/workerd"])("has one Engine class in %s, for all entries", (build) => {
    const folder = join(project, "node_modules/taskfit", build);
    const files = readdirSync(folder).filter((name) => name.endsWith(".js"));
    const declaring = files.filter((name) =>
      /static\s+name=\s*"Engine"/.test(readFileSync(join(folder, name), "utf8")),
    );
    expect(declaring).toHaveLength(1);
  });

  it("keeps the main entry, bundled with the loader, under 100,000 bytes gzipped", () => {
    const entryPoints = [join(project, "node_modules/taskfit/dist/index.js")];
    const { outputFiles } = buildSync({
      entryPoints,
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
      logLevel: "error",
    });
    expect(gzipSync(outputFiles[0].contents, { level: 9 }).length).toBeLessThan(100_000);
  });

  it("exports the core as taskfit/taskfit.wasm", () => {
    const script = `
      import { readFileSync } from "node:fs";
      import { Engine } from "taskfit";
      const bytes = readFileSync(new URL(import.meta.resolve("taskfit/taskfit.wasm")));
      const engine = new Engine({ module: await WebAssembly.compile(bytes) });
      engine.addWorker({ id: "w" });
      console.log(engine.place({}).worker);`;
    writeFiles(project, { "module.js": script });
    expect(outputOf(project, process.execPath, ["module.js"])).toBe("w\n");
  });

  it("comes without the Kubernetes client, and the command that needs it says what to install", () => {
    expect(readdirSync(join(project, "node_modules"))).not.toContain("@kubernetes");
    const { status, stderr } = run(project, "npx", ["--no", "taskfit", "kubernetes", "--kubeconfig", "missing.yaml"]);
    expect(stderr).toMatch(/is not installed.*npm install @kubernetes\/client-node@1/);
    expect(status).toBe(2);
  });

  it("comes without BullMQ, and installs beside any version of either peer", () => {
    expect(readdirSync(join(project, "node_modules"))).not.toContain("bullmq");
    writeFiles(olderPeers, {
      "bullmq/package.json": { name: "bullmq", version: "1.0.0" },
      "client/package.json": { name: "@kubernetes/client-node", version: "0.22.0" },
    });
    expect(() => install(olderPeers, "./bullmq", "./client", tarball)).not.toThrow();
  });

  it("satisfies publint", () => {
    expect(outputOf(project, tool("publint"), ["--strict", tarball])).toContain("All good!");
  });

  it("satisfies arethetypeswrong", () => {
    const { status, stdout } = run(project, tool("attw"), [tarball, "--profile", "strict", "--no-definitely-typed"]);
    expect(status, stdout).toBe(0);
  });

  it.each([
    ["the DOM's types", { lib: ["es2022", "dom"], types: [], module: "preserve" }],
    ["Node's types alone", { lib: ["es2022"], types: ["node"], module: "nodenext" }],
  ])("compiles in a strict project with %s", (_, options) => {
    const strict = { strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false, noEmit: true };
    const compilerOptions = { ...strict, ...options, typeRoots: [join(ROOT, "node_modules/@types")] };
    writeFiles(project, { "consumer.ts": CONSUMER, "tsconfig.json": { compilerOptions, files: ["consumer.ts"] } });
    expect(run(project, tool("tsc"), [])).toMatchObject({ status: 0, stdout: "" });
  });
});
