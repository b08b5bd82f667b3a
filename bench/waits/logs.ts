// Job logs in the Standard Workload Format of the Parallel Workloads Archive, cleaned as by Gaussier, Glesser, Reis and
// Trystram, "Improving backfilling by using machine learning to predict running times" (SC15).

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Random } from "../../apps/support/random.js";
import type { Job } from "./replay.js";

export interface ParallelJob extends Job {
  /** How many processors it takes. */
  width: number;
}

export interface Log {
  name: string;
  processors: number;
  /** In the order submitted. */
  jobs: ParallelJob[];
}

const EXTENSION = /\.swf(\.gz)?$/;
/** The format numbers its fields from 1. */
const FIELDS = { submitted: 2, run: 4, allocated: 5, requested: 8, estimate: 9 };

const GENERATED = { jobs: 20_000, processors: 128, load: 0.75 };
const GENERATED_ESTIMATES = [300, 900, 3600, 4 * 3600, 12 * 3600, 24 * 3600];

/** Undefined for a job that the method drops. */
function parseJob(line: string, processors: number): ParallelJob | undefined {
  const values = line.trim().split(/\s+/);
  const field = (name: keyof typeof FIELDS): number => Number(values[FIELDS[name] - 1]);
  const width = field("requested") > 0 ? field("requested") : field("allocated");
  const submitted = field("submitted");
  const estimate = field("estimate");
  const run = Math.min(field("run"), estimate);
  const fits = Math.max(field("allocated"), field("requested")) <= processors;
  return fits && width > 0 && run > 0 && submitted >= 0 ? { submitted, estimate, run, width } : undefined;
}

export function parseLog(name: string, text: string): Log {
  const processors = Number(/^;\s*MaxProcs:\s*(\d+)/m.exec(text)?.[1]);
  if (!(processors > 0)) throw new Error(`The log ${name} has no MaxProcs in its header.`);
  const lines = text.split("\n").filter((line) => !line.startsWith(";"));
  const jobs = lines.flatMap((line) => parseJob(line, processors) ?? []);
  if (jobs.length === 0) throw new Error(`The log ${name} has no job with a width, a run time and an estimate.`);
  return { name, processors, jobs: jobs.sort((a, b) => a.submitted - b.submitted) };
}

function readLog(folder: string, file: string): Log {
  const bytes = readFileSync(join(folder, file));
  return parseLog(file.replace(EXTENSION, ""), String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes));
}

export function readLogs(folder: string): Log[] {
  const files = readdirSync(folder).filter((file) => EXTENSION.test(file));
  if (files.length === 0) throw new Error(`--logs: ${folder} has no .swf or .swf.gz file.`);
  return files.sort().map((file) => readLog(folder, file));
}

/** As in real logs, most jobs are narrow, widths are mostly powers of two, and estimates are round and too long. */
function generateJob(random: Random): Omit<ParallelJob, "submitted"> {
  const power = 2 ** Math.floor(random.next() ** 2 * (Math.log2(GENERATED.processors) + 1));
  const width = random.chance(0.75) ? power : random.between(Math.ceil(power / 2), power);
  const estimate = random.pick(GENERATED_ESTIMATES);
  return { width, estimate, run: Math.max(1, Math.ceil(estimate * random.next() ** 2)) };
}

export function generateLog(): Log {
  const random = new Random(1);
  const { processors, load } = GENERATED;
  const drawn = Array.from({ length: GENERATED.jobs }, () => generateJob(random));
  const work = drawn.reduce((sum, { width, run }) => sum + width * run, 0);
  const span = work / (processors * load);
  const jobs = drawn.map((job) => ({ ...job, submitted: Math.floor(random.next() * span) }));
  return { name: "generated", processors, jobs: jobs.sort((a, b) => a.submitted - b.submitted) };
}
