// A log of jobs describes its own cluster. This fits it to the workers at hand, which may be another.

import { type Selector, TaskfitError, type TaskSpec, type WorkerSpec } from "taskfit";
import { fold } from "../files/fold.js";
import type { SpecFile, TaskFile, Width } from "../files/index.js";
import { commonResourceOf, namesIn } from "../files/resources.js";
import { totalOf } from "../support/amounts.js";
import { describeExcess } from "../support/errors.js";
import { formatList, plural } from "../support/format.js";
import { MAX_GROUP_SIZE } from "../support/limits.js";
import { getOwn } from "../support/objects.js";
import { showName } from "../support/text.js";
import { type Gang, type Jobs, mapSpecs, withNotes } from "./tasks.js";

type Workers = SpecFile<WorkerSpec>;
type Term = Extract<Selector, readonly unknown[]>[number];

const MAX_LISTED = 8;

/** The alternatives that the workers could meet. Failing those, all of them without the labels that no worker has. */
function knownTerms(
  terms: readonly Term[],
  isKnown: (key: string) => boolean,
  ignored: Set<string>,
): Term[] | undefined {
  const possible = terms.filter((term) => Object.keys(term).every(isKnown));
  if (possible.length > 0) return possible;
  for (const key of terms.flatMap((term) => Object.keys(term))) {
    if (!isKnown(key)) ignored.add(key);
  }
  const rest = terms.map((term) => Object.fromEntries(Object.entries(term).filter(([key]) => isKnown(key))));
  return rest.some((term) => Object.keys(term).length === 0) ? undefined : rest;
}

/** Drops the partitions, features and memory that the workers' file does not describe at all. */
export function withoutUndescribed(workers: Workers, tasks: TaskFile): TaskFile {
  if (tasks.format !== "slurm" && tasks.format !== "swf") return tasks;
  const labels = new Set(Array.from(namesIn(workers.specs, "labels"), fold));
  const hasMemory = [...namesIn(workers.specs, "resources")].some((name) => commonResourceOf(name) === "memory");
  const ignored = new Set<string>();
  const fitted = mapSpecs(tasks, (spec) => {
    const { memory, ...others } = spec.resources ?? {};
    if (memory !== undefined && !hasMemory) ignored.add("memory");
    const selector = spec.selector && knownTerms([spec.selector].flat(), (key) => labels.has(fold(key)), ignored);
    return { ...spec, resources: hasMemory ? spec.resources : others, selector };
  });
  const names = formatList([...ignored].slice(0, MAX_LISTED).map(showName), ignored.size);
  return withNotes(
    fitted,
    ignored.size > 0 ? [`ignored what jobs ask of ${names}, since nothing in ${workers.name} has that`] : [],
  );
}

/** Divides a job's whole amounts in the given proportions. What is left over goes to the first members. */
function membersOf(job: TaskSpec, parts: readonly number[]): TaskSpec[] {
  const whole = parts.reduce((sum, part) => sum + part, 0);
  const columns = Object.entries(job.resources ?? {}).map(([name, amount]) => {
    const total = totalOf(amount);
    const shares = parts.map((part) => Math.floor((total * part) / whole));
    const left = shares.reduce((rest, share) => rest - share, total);
    return { name, shares: shares.map((share, member) => share + (member < left ? 1 : 0)) };
  });
  const members: TaskSpec[] = [];
  for (const member of parts.keys()) {
    const isLikeLast = member > 0 && columns.every(({ shares }) => shares[member] === shares[member - 1]);
    const resources = (): TaskSpec["resources"] =>
      Object.fromEntries(columns.map(({ name, shares }) => [name, shares[member] as number]));
    members.push(isLikeLast ? (members.at(-1) as TaskSpec) : { ...job, resources: resources() });
  }
  return members;
}

/** Each worker's whole CPUs, the most first. */
function cpusOf(workers: readonly WorkerSpec[], name: string): number[] {
  const usable = workers.filter(({ draining }) => !draining);
  const cpus = usable.map(({ resources }) => Math.floor(totalOf(getOwn(resources, name))));
  return cpus.filter((count) => count > 0).sort((a, b) => b - a);
}

/** Fills the largest workers in turn, so that the parts fit an empty pool. A job larger than the pool stays whole. */
function partsFor(cpus: number, sizes: readonly number[], isEndless: boolean): number[] {
  const parts: number[] = [];
  for (let left = cpus; left > 0; left -= parts.at(-1) as number) {
    const size = sizes[isEndless ? 0 : parts.length];
    if (size === undefined || parts.length === MAX_GROUP_SIZE) return [cpus];
    parts.push(Math.min(left, size));
  }
  return parts;
}

/** `isEndless` says that the workers are types, of which there can be any number. They must have been checked. */
export function withGangs(workers: Workers, tasks: TaskFile, isEndless = false): Jobs {
  const gangs = new Map<number, Gang>();
  if (tasks.widths.size === 0) return { ...tasks, gangs };
  const cpu = [...namesIn(workers.specs, "resources")].find((name) => commonResourceOf(name) === "CPU") ?? "";
  const sizes = cpusOf(workers.specs, cpu);
  const made = new Map<TaskSpec, Gang>();
  const specs = [...tasks.specs];

  function gangOf(job: TaskSpec, width: Width, index: number): Gang {
    if (width === "any")
      return {
        members: membersOf(job, partsFor(totalOf(getOwn(job.resources, cpu)) || 1, sizes, isEndless)),
        strategy: "pack",
      };
    if (width <= MAX_GROUP_SIZE)
      return { members: membersOf(job, new Array(width).fill(1)), strategy: "strict-spread" };
    throw new TaskfitError(
      "limit",
      `${tasks.name}: ${tasks.placeOf(index)}: ${describeExcess(width, MAX_GROUP_SIZE, "nodes")}`,
    );
  }

  for (const [index, width] of tasks.widths) {
    const job = specs[index] as TaskSpec;
    const gang = made.get(job) ?? gangOf(job, width, index);
    made.set(job, gang);
    if (gang.members.length === 1) continue;
    gangs.set(index, gang);
    specs[index] = gang.members[0] as TaskSpec;
  }
  const notes =
    gangs.size > 0
      ? [`divided ${plural(gangs.size, "job")} among several workers, where all the parts run at once`]
      : [];
  return withNotes({ ...tasks, specs, gangs }, notes);
}
