// The workers, tasks and worker types: from the user's files, or generated.

import type { WorkerSpec, WorkerType } from "taskfit";
import { checkTasks } from "../../analysis/pool.js";
import {
  matchNames,
  readTasks,
  readTypes,
  readWorkers,
  type SpecFile,
  type TaskFile,
  type TypeFile,
  unitNotes,
  type WorkerFile,
} from "../../files/index.js";
import { totalOf } from "../../support/amounts.js";
import { Random } from "../../support/random.js";
import { generateTask, generateWorkers } from "../../support/sample-cluster.js";
import type { Sources } from "../messages.js";

export interface Inputs {
  workers: WorkerFile;
  /** With their names spelt as the workers spell them. */
  tasks: TaskFile;
  types: () => TypeFile;
  notes: string[];
}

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
  return { ...generated("the generated tasks", specs), ids, arrivals: [], durations: [], pods: new Map() };
}

function priced({ resources = {}, labels = {} }: WorkerSpec): WorkerType {
  const cores = totalOf(resources.CPU);
  const gpus = totalOf(resources.GPU);
  const gibibytes = totalOf(resources.memory) / 2 ** 30;
  const cost = cores * PRICES.core + gibibytes * PRICES.gibibyte + gpus * (GPU_PRICES[String(labels.model)] ?? 0);
  const id = gpus > 0 ? `${labels.model}-x${gpus}` : `cpu-${cores}`;
  return { id, resources, labels, cost: Number(cost.toFixed(2)) };
}

/** Workers that differ only in their ids are one type, unless they have a `max`. */
function distinct(file: TypeFile): TypeFile {
  const firsts = new Map<string, number>();
  for (const [index, type] of file.specs.entries()) {
    const shape = JSON.stringify(type.max === undefined ? { ...type, id: undefined } : type);
    if (!firsts.has(shape)) firsts.set(shape, index);
  }
  const kept = [...firsts.values()];
  const specs = kept.map((index) => file.specs[index] as WorkerType);
  return { ...file, specs, placeOf: (index) => file.placeOf(kept[index] as number) };
}

function notesOn(workers: WorkerFile, tasks: TaskFile, types: TypeFile | undefined): string[] {
  const on = (file: WorkerFile | TaskFile, other: WorkerFile | TaskFile): string[] =>
    [...file.notes, ...unitNotes(file, other)].map((note) => `${file.name}: ${note}`);
  const notes = [...on(workers, tasks), ...on(tasks, workers), ...(types ? on(types, tasks) : [])];
  const hasRunningPods = [...tasks.pods.values()].some(({ node }) => node !== undefined);
  return hasRunningPods ? [...notes, `${tasks.name}: pods that already run are placed afresh`] : notes;
}

async function contentsOf(file: File | undefined): Promise<[bytes: Uint8Array, name: string] | undefined> {
  return file && [new Uint8Array(await file.arrayBuffer()), file.name];
}

export async function readInputs(sources: Sources): Promise<Inputs> {
  const { files } = sources;
  const [workerFile, taskFile, typeFile] = await Promise.all([files.workers, files.tasks, files.types].map(contentsOf));
  const workers = workerFile
    ? readWorkers(...workerFile)
    : generated("the generated cluster", generateWorkers(sources.workers, new Random(sources.seed)));
  const tasks = matchNames(workers, taskFile ? readTasks(...taskFile) : generateTasks(workers.specs.length, sources));
  checkTasks(tasks);
  const givenTypes = typeFile && readTypes(...typeFile);
  const types = (): TypeFile =>
    givenTypes ?? distinct(workerFile ? readTypes(...workerFile) : { ...workers, specs: workers.specs.map(priced) });
  return { workers, tasks, types, notes: notesOn(workers, tasks, givenTypes) };
}
