// What a Slurm allocation gives one node.

import { fieldOf, invalid } from "../../core/errors.js";
import { readFloat, readInteger } from "../common/python.js";
import { checkHost, type Host, variable } from "./host.js";
import { detectCpus, detectMemory } from "./machine.js";

const MIB = 2 ** 20;
const HEADROOM = "BATCHLET_DASK_CLUSTER__MEMORY_HEADROOM_FRAC";
const MOST_HEADROOM = 0.99;

function wholeVariable(host: Host, name: string, least: number): number | undefined {
  const text = variable(host, name);
  if (text === undefined) return undefined;
  const value = Number(readInteger(text));
  if (!(value >= least && value < Number.POSITIVE_INFINITY))
    throw invalid(name, `a whole number, ${least} or more`, text);
  return value;
}

/** `SLURM_CPUS_ON_NODE`, or else the machine's count. */
export function getUsableCpusPerNode(host: Host = {}): number {
  checkHost(host);
  return wholeVariable(host, "SLURM_CPUS_ON_NODE", 1) ?? host.cpuCount ?? detectCpus();
}

/** 0 where Slurm sets no limit, which is also what its own 0 means. */
function allocatedBytes(host: Host): number {
  const perNode = wholeVariable(host, "SLURM_MEM_PER_NODE", 0);
  if (perNode !== undefined) return perNode * MIB;
  const perCpu = wholeVariable(host, "SLURM_MEM_PER_CPU", 0);
  return perCpu ? perCpu * getUsableCpusPerNode(host) * MIB : 0;
}

function headroom(host: Host): number {
  const text = variable(host, HEADROOM) ?? "0";
  const fraction = readFloat(text);
  if (fraction === undefined) throw invalid(HEADROOM, "a fraction, such as 0.1", text);
  return fraction > 0 ? Math.min(fraction, MOST_HEADROOM) : 0;
}

/** In bytes: what Slurm allocated, or else the machine's memory, less the headroom. */
export function getUsableMemoryPerNode(host: Host = {}): number {
  checkHost(host);
  const bytes = allocatedBytes(host) || (host.memoryLimit ?? detectMemory());
  if (!Number.isFinite(bytes)) throw invalid(fieldOf("host", "env"), "a finite amount of memory", bytes);
  return Math.trunc(bytes * (1 - headroom(host)));
}
