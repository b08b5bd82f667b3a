// `taskfit simulate` on files in the format of Alibaba's GPU cluster trace.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { POLICIES } from "taskfit";
import { expect } from "vitest";
import { Random } from "../../apps/support/random.js";
import { taskfit, writeFiles } from "../support/programs.js";

export function openbFiles(data) {
  const names = ["node_list_all_node", "pod_list_default"];
  return names.map((name) => readFileSync(join(data, "openb", `openb_${name}.csv`), "utf8"));
}

export function generatedFiles(seed) {
  const random = new Random(seed);
  const nodes = Array.from({ length: 50 }, (_, index) => `n${index},64000,262144,8,T4`);
  const pods = Array.from({ length: 500 }, (_, index) => {
    const [cpu, end] = [random.between(1, 8000), index * 60 + random.between(0, 2000)];
    return `p${index},${cpu},1024,1,500,,LS,Running,${index * 60},${end}`;
  });
  const podHeader = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time";
  return [["sn,cpu_milli,memory_mib,gpu,model", ...nodes].join("\n"), [podHeader, ...pods].join("\n")];
}

export function checkReplay(folder, files) {
  const [nodes, pods] = files.map((text) => Papa.parse(text.trim(), { header: true, dynamicTyping: true }).data);
  const capacity = nodes.reduce((sum, row) => sum + row.cpu_milli, 0);
  const work = pods.reduce((sum, row) => sum + row.cpu_milli * (row.deletion_time - row.creation_time), 0);
  const lastEvent = Math.max(...pods.map((row) => row.deletion_time));
  const CPU = { used: expect.closeTo(work / capacity / lastEvent, 9) };
  const expected = { started: pods.length, lastEvent, wait: { max: 0 }, resources: { CPU } };
  writeFiles(folder, { pool: files[0], jobs: files[1] });
  const { policies } = JSON.parse(taskfit(folder, "simulate", "pool", "jobs", "--json").stdout);
  expect(policies).toMatchObject(Array(POLICIES.length).fill(expected));
}
