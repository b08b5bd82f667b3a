// The Standard Workload Format of the Parallel Workloads Archive: a line of 18 numbers for each job.

import { plural } from "../support/format.js";
import type { Fields } from "../support/objects.js";
import { show } from "../support/text.js";
import type { Collector, Remark } from "./collector.js";
import { inputError } from "./errors.js";
import { linesOf } from "./text.js";

const FIELD_COUNT = 18;
/** Positions in a line. A value of -1 is unknown. */
const FIELD = {
  job: 0,
  submit: 1,
  run: 3,
  processors: 4,
  requestedProcessors: 7,
  requestedTime: 8,
  requestedMemory: 9,
  status: 10,
};
/** A job that was checkpointed or swapped out has a line with one of these for each part, and one for the whole. */
const PARTIAL_STATUSES = [2, 3, 4];
const CANCELLED = 5;
const KIBIBYTE = 1024;
const NUMBER = /^-?\d+(\.\d*)?(e[+-]?\d+)?$/i;
const HEADER = /^[ \t]*;[ \t]*(Version|Computer|MaxJobs|MaxProcs|MaxNodes|UnixStartTime):/im;
const FIRST_JOB = /^\s*-?\d+([ \t]+-?[\d.]+){17}[ \t]*\n/;

const NEVER_RAN: Remark = (count) => `left out ${plural(count, "job")} with no run time or no processors`;
const PARTS: Remark = (count) => `left out ${plural(count, "line")} for parts of jobs`;

/** `start` is the start of the text. */
export function isSwf(start: string, name: string): boolean {
  if (/\.swf(\.gz)?$/i.test(name) || (/^\s*;/.test(start) && HEADER.test(start))) return true;
  return FIRST_JOB.test(`${start.replace(/^[ \t]*;.*/gm, "").trimStart()}\n`);
}

/** The log's own machine, as one worker. */
function readMachine(text: string, collector: Collector): void {
  const processors = (/^[ \t]*;[ \t]*MaxProcs:\s*(\d+)/im.exec(text) ??
    /^[ \t]*;[ \t]*MaxNodes:\s*(\d+)/im.exec(text))?.[1];
  if (processors === undefined)
    throw inputError(`expected ${collector.kind}, but this is a log of jobs with no MaxProcs. Are the files swapped?`);
  collector.notes.push(`took the log's machine as one worker of ${plural(Number(processors), "CPU")}`);
  collector.describe = () => "MaxProcs";
  collector.add({ id: "machine", spec: { resources: { CPU: Number(processors) } } }, 0);
}

function fieldsOf(line: string, number: number): string[] {
  const fields = line.split(/\s+/);
  if (fields.length !== FIELD_COUNT)
    throw inputError(
      `line ${number}: expected the ${FIELD_COUNT} fields of a job, got ${fields.length}: ${show(line)}`,
    );
  const bad = fields.findIndex((field) => !NUMBER.test(field));
  if (bad >= 0) throw inputError(`line ${number}, field ${bad + 1}: expected a number, got ${show(fields[bad])}`);
  return fields;
}

function readJobs(text: string, collector: Collector): void {
  const shapes = new Map<string, Fields>();
  const specOf = (CPU: number, kibibytesEach: number): Fields => {
    const key = `${CPU} ${kibibytesEach}`;
    const memory = Math.round(CPU * kibibytesEach * KIBIBYTE);
    if (!shapes.has(key)) shapes.set(key, { resources: memory > 0 ? { CPU, memory } : { CPU } });
    return shapes.get(key) as Fields;
  };
  collector.describe = (line) => `line ${line}`;
  for (const [written, line] of linesOf(text)) {
    const trimmed = written.trim();
    if (trimmed === "" || trimmed.startsWith(";")) continue;
    const fields = fieldsOf(trimmed, line);
    const value = (name: keyof typeof FIELD): number => Number(fields[FIELD[name]]);
    const known = (name: keyof typeof FIELD): number | undefined => (value(name) > 0 ? value(name) : undefined);
    const id = fields[FIELD.job] as string;
    const processors = known("requestedProcessors") ?? known("processors");
    const hasRun = value("run") > 0 || (value("run") === 0 && value("status") !== CANCELLED);
    if (PARTIAL_STATUSES.includes(value("status"))) collector.tally(PARTS, id);
    else if (processors === undefined || !hasRun) collector.tally(NEVER_RAN, id);
    else {
      if (value("submit") < 0) throw inputError(`line ${line}, field ${FIELD.submit + 1}: the job has no submit time`);
      const spec = specOf(processors, known("requestedMemory") ?? 0);
      const times = { arrival: value("submit"), duration: value("run"), estimate: known("requestedTime") };
      collector.add({ id, spec, width: processors > 1 ? "any" : undefined, ...times }, line);
    }
  }
}

export function readSwf(text: string, collector: Collector): void {
  collector.format = "swf";
  if (collector.kind === "tasks") readJobs(text, collector);
  else readMachine(text, collector);
}
