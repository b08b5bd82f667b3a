// The workers, tasks and worker types: from the user's files, or generated.

import type { WorkerSpec, WorkerType } from "taskfit";
import { type Inputs, inputsOf } from "../../analysis/inputs.js";
import { type PlanInputs, planInputsOf } from "../../analysis/plan/inputs.js";
import { checkTasks } from "../../analysis/pool.js";
import {
  type Content,
  type ReadOptions,
  readTasks,
  readTypes,
  readWorkers,
  type SpecFile,
  type TaskFile,
  type TypeFile,
  UnclearFileError,
  unpack,
  type WorkerFile,
} from "../../files/index.js";
import { totalOf } from "../../support/amounts.js";
import { Random } from "../../support/random.js";
import { generateTask, generateWorkers } from "../../support/sample-cluster.js";
import { type FileKind, Refused, type Source, type Sources } from "../messages.js";
import { withRunningTasks } from "./running-tasks.js";

export interface Loaded {
  /** As `taskfit place` has them. */
  inputs: Inputs;
  /** As `taskfit plan` has them. */
  planInputs: () => PlanInputs;
  /** As `taskfit rebalance` has them. */
  runningInputs: () => Inputs;
}

const POOL_SEED = 1;
const MAX_GENERATED_TASKS = 1_000_000;
/** Made-up prices by the hour, for the generated machines. */
const PRICES = { core: 0.02, gibibyte: 0.002 };
const GPU_PRICES: Record<string, number> = { T4: 0.35, G2: 0.6, P100: 0.7, V100: 1.1, A100: 2 };

function generated<Spec>(name: string, specs: Spec[]): SpecFile<Spec> {
  return { name, format: "table", specs, notes: [], placeOf: (index) => `number ${index}` };
}

function generateTasks(workers: number, { tasksPerWorker, seed }: Sources): TaskFile {
  const random = new Random(-seed);
  const length = Math.min(Math.round(workers * tasksPerWorker), MAX_GENERATED_TASKS);
  const specs = Array.from({ length }, () => generateTask(random));
  const ids = specs.map((_, index) => `task-${index}`);
  const times = { arrivals: [], durations: [], estimates: [] };
  const details = { pods: new Map(), widths: new Map(), devices: new Map() };
  return { ...generated("the generated tasks", specs), ids, ...times, ...details };
}

function priced({ resources = {}, labels = {} }: WorkerSpec): WorkerType {
  const cores = totalOf(resources.CPU);
  const gpus = totalOf(resources.GPU);
  const gibibytes = totalOf(resources.memory) / 2 ** 30;
  const cost = cores * PRICES.core + gibibytes * PRICES.gibibyte + gpus * (GPU_PRICES[String(labels.model)] ?? 0);
  const id = gpus > 0 ? `${labels.model}-x${gpus}` : `cpu-${cores}`;
  return { id, resources, labels, cost: Number(cost.toFixed(2)) };
}

function generateTypes(workers: WorkerFile): TypeFile {
  const types = new Map(workers.specs.map(priced).map((type) => [type.id, type]));
  return generated(workers.name, [...types.values()]);
}

type Read = <File>(read: (content: Content, name: string, options: ReadOptions) => File, options?: ReadOptions) => File;

/** Unpacks a file, which may then be read as any kind. */
async function open(kind: FileKind, source: Source | undefined): Promise<Read | undefined> {
  if (!source) return undefined;
  const { file, ...choices } = source;
  const content = await unpack(new Uint8Array(await file.arrayBuffer()), file.name);
  return (read, options) => {
    try {
      return read(content, file.name, { ...choices, ...options });
    } catch (error) {
      if (!(error instanceof UnclearFileError)) throw error;
      throw new Refused(
        error.message,
        error.offers.map((offer) => ({ kind, choices: { ...choices, ...offer } })),
      );
    }
  };
}

/** Throws for a mistake in any of the files, so that the page takes none of them. */
export async function load(sources: Sources): Promise<Loaded> {
  const { files } = sources;
  const workerFile = await open("workers", files.workers);
  const taskFile = await open("tasks", files.tasks);
  const typeFile = await open("types", files.types);
  const workers =
    workerFile?.(readWorkers) ??
    generated("the generated cluster", generateWorkers(sources.workers, new Random(POOL_SEED)));
  const tasks = taskFile?.(readTasks, { pool: workers.specs }) ?? generateTasks(workers.specs.length, sources);
  const inputs = inputsOf(workers, tasks);
  checkTasks(inputs.tasks);
  const types = typeFile?.(readTypes);
  // What a title of the tasks means may depend on the resources on offer.
  const given = types && planInputsOf(types, taskFile?.(readTasks, { pool: types.specs }) ?? tasks);
  return {
    inputs,
    planInputs: () => given ?? planInputsOf(workerFile?.(readTypes) ?? generateTypes(workers), tasks),
    runningInputs: () => (taskFile ? inputs : withRunningTasks(inputs)),
  };
}
