import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readTasks } from "../apps/files/index.js";
import { readWorkers } from "./read-specs.js";
import type { Trace } from "./workloads.js";

const NODES = "openb_node_list_all_node.csv";
const PODS = "openb_pod_list_default.csv";

/** Alibaba's openb trace, from the folder of its CSV files. */
export function readTrace(folder: string): Trace {
  const workers = readWorkers(join(folder, NODES));
  const pods = join(folder, PODS);
  const { specs, durations } = readTasks(readFileSync(pods), pods, { times: true });
  return { workers, tasks: specs.map(({ resources }) => ({ resources })), durations };
}
