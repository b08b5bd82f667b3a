// What this process may use of the machine. Node's modules are asked for at run time, so that this loads anywhere.

import { errorAt, type Field, fieldOf } from "../../core/errors.js";

const CGROUPS = "/sys/fs/cgroup";
const GIB = 2 ** 30;

function nodeOs(): typeof import("node:os") | undefined {
  return globalThis.process?.getBuiltinModule?.("node:os");
}

/** Empty where there is no such file, as on every system but Linux, or where it may not be read. */
function readFile(path: string): string {
  try {
    return process.getBuiltinModule("node:fs").readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** Text such as "max", "unlimited" and "-1" sets no limit. */
function limitIn(text: string | undefined): number {
  return Number(text) > 0 ? Number(text) : Number.POSITIVE_INFINITY;
}

/** The folders of this process's group and all above it, for a controller of version 1 or, given "", for version 2. */
function cgroupFolders(controller: string): string[] {
  const lines = readFile("/proc/self/cgroup").matchAll(/^\d+:([^:]*):(.*)$/gm);
  const [, , path = ""] = [...lines].find(([, names = ""]) => names.split(",").includes(controller)) ?? [];
  const steps = path.split("/").filter((step) => step !== "");
  const root = controller ? `${CGROUPS}/${controller}` : CGROUPS;
  return [root, ...steps.map((_, depth) => [root, ...steps.slice(0, depth + 1)].join("/"))];
}

function cgroupLimits(controller: string, files: readonly string[]): number[] {
  return cgroupFolders(controller).flatMap((folder) => files.map((file) => limitIn(readFile(`${folder}/${file}`))));
}

function cpusInQuota([quota, period]: readonly string[]): number {
  return Number(period) > 0 ? Math.ceil(limitIn(quota) / Number(period)) : Number.POSITIVE_INFINITY;
}

function cgroupCpus(): number[] {
  const quotas = [
    ...cgroupFolders("").map((folder) => readFile(`${folder}/cpu.max`).split(" ")),
    ...cgroupFolders("cpu").map((folder) =>
      ["quota", "period"].map((part) => readFile(`${folder}/cpu.cfs_${part}_us`)),
    ),
  ];
  return quotas.map(cpusInQuota);
}

/** Read here because newer versions of `availableParallelism` apply the quota too, with a rounding of their own. */
function affinityCount(): number | undefined {
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFile("/proc/self/status"))?.[1];
  return ranges?.split(",").reduce((count, range) => {
    const [first, last = first] = range.split("-");
    return count + Number(last) - Number(first) + 1;
  }, 0);
}

function required(figure: number | undefined, field: Field): number {
  if (figure) return figure;
  throw errorAt(field, "invalid-input", "this runtime does not report it, so it must be given");
}

export function detectCpus(): number {
  const os = nodeOs();
  if (!os) return required(globalThis.navigator?.hardwareConcurrency, fieldOf("host", "cpuCount"));
  return Math.min(affinityCount() ?? os.availableParallelism(), ...cgroupCpus());
}

export function detectMemory(): number {
  const os = nodeOs();
  const browser = globalThis.navigator as { deviceMemory?: number } | undefined;
  if (!os) return required(browser?.deviceMemory, fieldOf("host", "memoryLimit")) * GIB;
  return Math.min(
    os.totalmem(),
    limitIn(/^Max resident set +\S+ +(\S+)/m.exec(readFile("/proc/self/limits"))?.[1]),
    ...cgroupLimits("", ["memory.max", "memory.high"]),
    ...cgroupLimits("memory", ["memory.limit_in_bytes", "memory.soft_limit_in_bytes"]),
  );
}
