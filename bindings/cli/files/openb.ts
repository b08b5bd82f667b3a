// Alibaba's GPU cluster trace, as published at github.com/hkust-adsl/kubernetes-scheduler-simulator.

import { invalid } from "../../core/errors.js";
import type { Amount, Resources, TaskSpec, WorkerSpec } from "../../engine/types.js";

export type Row = Readonly<Record<string, string | undefined>>;

export const NODE_COLUMNS = ["sn", "cpu_milli", "memory_mib", "gpu"];
export const POD_COLUMNS = ["name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"];

function whole(row: Row, column: string): number {
  const text = row[column];
  if (!/^\d+$/.test(text ?? "")) throw invalid(column, "a whole number", text);
  return Number(text);
}

function resourcesOf(row: Row, GPU: Amount): Resources {
  const CPU = whole(row, "cpu_milli") / 1000;
  const memory = whole(row, "memory_mib") * 2 ** 20;
  return GPU === 0 ? { CPU, memory } : { CPU, memory, GPU };
}

export function nodeToWorker(row: Row): WorkerSpec {
  const devices = whole(row, "gpu");
  const id = row.sn ?? "";
  const resources = resourcesOf(row, devices && { devices });
  return row.model ? { id, resources, labels: { model: row.model } } : { id, resources };
}

export function podToTask(row: Row): TaskSpec {
  const devices = whole(row, "num_gpu");
  const share = whole(row, "gpu_milli") / 1000;
  const id = row.name ?? "";
  const resources = resourcesOf(row, devices <= 1 || share === 1 ? devices * share : { devices, size: share });
  return row.gpu_spec ? { id, resources, selector: { model: row.gpu_spec.split("|") } } : { id, resources };
}
