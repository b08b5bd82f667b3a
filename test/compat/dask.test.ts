import { availableParallelism, totalmem } from "node:os";
import { Engine } from "taskfit";
import {
  getUsableCpusPerNode,
  getUsableMemoryPerNode,
  nprocessesNthreads,
  parseBytes,
  parseDaskResourceSpec,
  resolveWorkerConfiguration,
  toWorkerSpecs,
} from "taskfit/dask";
import { afterEach, describe, expect, it, vi } from "vitest";
import { expectError } from "./helpers.js";

const GIB = 2 ** 30;
const RESOURCES = "DASK_DISTRIBUTED__WORKER__RESOURCES";
const NODE = { env: {}, cpuCount: 8, memoryLimit: 16 * GIB };

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

describe("detection", () => {
  const detected = () => [getUsableCpusPerNode({ env: {} }), getUsableMemoryPerNode({ env: {} })];

  /** A machine of 64 CPUs and 256 GiB, which has only these files. */
  function pretend(files) {
    const modules = {
      "node:os": { availableParallelism: () => 64, totalmem: () => 256 * GIB },
      "node:fs": { readFileSync: (path) => `${files[path] ?? expect.fail("no such file")}\n` },
    };
    vi.spyOn(process, "getBuiltinModule").mockImplementation((name) => modules[name]);
  }

  it("finds no more than this machine has", () => {
    const [cpus, memory] = detected();
    expect(cpus).toBeGreaterThanOrEqual(1);
    expect(cpus).toBeLessThanOrEqual(availableParallelism() + 1);
    expect(memory).toBeGreaterThan(0);
    expect(memory).toBeLessThanOrEqual(totalmem());
  });

  it.each([
    ["no limits", {}, [64, 256 * GIB]],
    ["an affinity mask", { "/proc/self/status": "Name:\tnode\nCpus_allowed_list:\t0-3,8,10-11" }, [7, 256 * GIB]],
    ["a hard RSS limit", { "/proc/self/limits": `Max resident set     1024     ${GIB}     bytes` }, [64, GIB]],
    [
      "limits on its own cgroup and one above it",
      {
        "/proc/self/cgroup": "0::/slurm/job_7",
        "/sys/fs/cgroup/slurm/cpu.max": "250000 100000",
        "/sys/fs/cgroup/slurm/memory.max": "max",
        "/sys/fs/cgroup/slurm/job_7/cpu.max": "max 100000",
        "/sys/fs/cgroup/slurm/job_7/memory.max": 8 * GIB,
      },
      [3, 8 * GIB],
    ],
    [
      "cgroups of version 1",
      {
        "/proc/self/cgroup": "4:memory:/job\n3:cpuset:/other\n2:cpu,cpuacct:/job",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us": -1,
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us": 100_000,
        "/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": 50_000,
        "/sys/fs/cgroup/cpu/job/cpu.cfs_period_us": 100_000,
        "/sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712",
        "/sys/fs/cgroup/memory/job/memory.limit_in_bytes": 2 * GIB,
      },
      [1, 2 * GIB],
    ],
  ])("reads %s", (_, files, expected) => {
    pretend(files);
    expect(detected()).toEqual(expected);
  });

  it("reads the process's environment only when given none, and never for nprocessesNthreads", () => {
    pretend({});
    vi.stubEnv("SLURM_CPUS_ON_NODE", "3");
    expect([getUsableCpusPerNode(), getUsableCpusPerNode({ env: {} })]).toEqual([3, 64]);
    expect(nprocessesNthreads()).toEqual([8, 8]);
  });

  it("asks a browser, and throws only for what it needs and cannot get", () => {
    vi.spyOn(process, "getBuiltinModule").mockReturnValue(undefined);
    vi.stubGlobal("navigator", { hardwareConcurrency: 12, deviceMemory: 0.5 });
    expect(detected()).toEqual([12, GIB / 2]);
    vi.stubGlobal("navigator", {});
    expectError(() => getUsableCpusPerNode({ env: {} }), "host.cpuCount");
    expectError(() => getUsableMemoryPerNode({ env: {} }), "host.memoryLimit");
    expect(getUsableMemoryPerNode({ env: { SLURM_MEM_PER_NODE: "1024", SLURM_CPUS_ON_NODE: undefined } })).toBe(GIB);
  });
});

describe("warnings", () => {
  function warningsFrom(call, env = {}) {
    const warn = vi.fn();
    call({ ...NODE, env, logger: { warn } });
    return warn.mock.calls.flat();
  }

  it("sizing warns only of a request above the node's memory, and names it", () => {
    const sized = (...args) => warningsFrom((host) => resolveWorkerConfiguration(...args, host));
    expect(sized(2, 1, "20GB")).toEqual(["memoryPerWorker: 18.63 GiB is more than the node's usable 16.00 GiB"]);
    expect([...sized(100, 100, "16GiB"), ...sized(null, null, null), ...sized(0, 0, "1MB")]).toEqual([]);
  });

  it("a setting that Dask drops is reported", () => {
    const warnings = warningsFrom((host) => parseDaskResourceSpec(null, host), { [RESOURCES]: "GPU=2" });
    expect(warnings).toEqual([expect.stringContaining("GPU=2")]);
  });
});

describe("what JSON recordings cannot hold", () => {
  it("undefined memory is auto, and null is no limit", () => {
    expect(resolveWorkerConfiguration(4, undefined, undefined, NODE)).toEqual([4, 2, 4 * GIB]);
    expect(resolveWorkerConfiguration(4, undefined, null, NODE)).toEqual([4, 2, 16 * GIB]);
  });

  it("infinite amounts pass, and an undefined variable is not set", () => {
    expect(parseDaskResourceSpec("a=inf,=-Infinity")).toEqual({ a: Infinity, "": -Infinity });
    expect(parseDaskResourceSpec(undefined, { env: { [`${RESOURCES}__A`]: undefined } })).toEqual({});
  });

  it.each([
    ["size", () => parseBytes(Number.NaN)],
    ["size", () => parseBytes(Number.POSITIVE_INFINITY)],
    ["size", () => parseBytes(true)],
    ["cores", () => nprocessesNthreads(Number.POSITIVE_INFINITY)],
    ["spec.a", () => parseDaskResourceSpec({ a: Number.NaN })],
    ["spec", () => parseDaskResourceSpec(new Map([["a", 1]]))],
    ["memoryPerWorker", () => resolveWorkerConfiguration(1, 1, "AUTO", NODE)],
    ["host.cpus", () => getUsableCpusPerNode({ cpus: 4 })],
    ["host.cpuCount", () => getUsableCpusPerNode({ cpuCount: 0 })],
    ["host.memoryLimit", () => getUsableMemoryPerNode({ memoryLimit: "4GB" })],
    ["host.env.SLURM_CPUS_ON_NODE", () => getUsableCpusPerNode({ env: { SLURM_CPUS_ON_NODE: 4 } })],
    ["host.logger.warn", () => getUsableCpusPerNode({ logger: { warn: true } })],
  ])("a bad %s is named", (field, call) => {
    expectError(call, field);
  });

  it.each(["{GPU: 2}", "{'GPU': 2", "{'GPU': True}", "{'GPU': inf}", "{'a': {'b': 1}}"])(
    "the setting %s throws",
    (text) => {
      expectError(() => parseDaskResourceSpec(null, { env: { [RESOURCES]: text } }), RESOURCES);
    },
  );
});

describe("toWorkerSpecs", () => {
  it("gives workers that hold a task for each thread", () => {
    const workers = toWorkerSpecs({ node: "n", workersPerNode: 2, resources: "GPU=1" }, NODE);
    const resources = { CPU: 4, memory: 8 * GIB, GPU: 1 };
    expect(workers).toEqual(["n-0", "n-1"].map((id) => ({ id, resources, labels: { node: "n" }, maxTasks: 4 })));
    const engine = new Engine();
    for (const worker of workers) engine.addWorker(worker);
    expect(engine.placeAll(Array.from({ length: 9 }, () => ({}))).filter(Boolean)).toHaveLength(8);
  });

  it("takes the node's name and its resources from the environment", () => {
    const env = { SLURMD_NODENAME: "n042", [RESOURCES]: "{'memory': 5}" };
    expect(toWorkerSpecs({ workersPerNode: 1 }, { ...NODE, env })).toMatchObject([
      { id: "n042-0", resources: { CPU: 8, memory: 5 } },
    ]);
  });

  it("refuses what the engine would", () => {
    expectError(() => toWorkerSpecs({ resources: "GPU=-1" }, NODE), "resources.GPU");
    expectError(() => toWorkerSpecs({ resources: "GPU=two" }, NODE), "resources.GPU");
    expectError(() => toWorkerSpecs({ resources: "GPU" }, NODE), "resources");
    expectError(() => toWorkerSpecs({ memoryPerWorker: 1 }, NODE), "workersPerNode", "limit");
    expectError(() => toWorkerSpecs({ workers: 2 }, NODE), "workers");
  });
});
