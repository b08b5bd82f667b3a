import { join } from "node:path";
import { readTasks, readWorkers } from "./read-specs.js";
import type { Trace } from "./workloads.js";

const NODES = "openb_node_list_all_node.csv";
const PODS = "openb_pod_list_default.csv";

/** Alibaba's openb trace, from the folder of its CSV files. */
export function readTrace(folder: string): Trace {
  const workers = readWorkers(join(folder, NODES));
  const tasks = readTasks(join(folder, PODS));
  return { workers, tasks: tasks.map(({ resources }) => ({ resources })) };
}
