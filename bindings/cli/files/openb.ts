// Alibaba's GPU cluster trace, as published at github.com/hkust-adsl/kubernetes-scheduler-simulator.

import { invalid } from "../../core/errors.js";
import type { TaskSpec, WorkerSpec } from "../../engine/types.js";

export type Row = Readonly<Record<string, string | undefined>>;

export const NODE_COLUMNS = ["sn", "cpu_milli", "memory_mib", "gpu"];
export const POD_COLUMNS = ["name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"];

function whole(row: Row, column: string): number {
  const text = row[column];
  if (!/^\d+$/.test(text ?? "")) throw invalid(column, "a whole number", text);
  return Number(text);
}

function cpuAndMemory(row: Row): { CPU: number; memory: number } {
  return { CPU: whole(row, "cpu_milli") / 1000, memory: whole(row, "memory_mib") * 2 ** 20 };
}

export function nodeToWorker(row: Row): WorkerSpec {
  const devices = whole(row, "gpu");
  const resources = devices > 0 ? { ...cpuAndMemory(row), GPU: { devices } } : cpuAndMemory(row);
  return { id: row.sn ?? "", resources, ...(row.model && { labels: { model: row.model } }) };
}

export function podToTask(row: Row): TaskSpec {
  const devices = whole(row, "num_gpu");
  const share = whole(row, "gpu_milli") / 1000;
  const GPU = devices <= 1 || share === 1 ? devices * share : { devices, size: share };
  const resources = devices > 0 ? { ...cpuAndMemory(row), GPU } : cpuAndMemory(row);
  return { id: row.name ?? "", resources, ...(row.gpu_spec && { selector: { model: row.gpu_spec.split("|") } }) };
}
