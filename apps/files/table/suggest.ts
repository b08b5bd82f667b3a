// Guesses which of an unclear table's columns are worth reading, and as what. The user has the last word.

import { formatList } from "../../support/format.js";
import { fold } from "../fold.js";
import { splitUnit } from "../named-units.js";
import { commonResourceOf } from "../resources.js";
import type { Kind } from "../types.js";
import { type Column, headingOf, idColumnsOf, isMisplaced } from "./header.js";
import type { Sample } from "./sample.js";

interface Candidate {
  /** The title that taskfit knows, without a unit. */
  known: string;
  unit: string;
  index: number;
  /** Of the candidates for one title, the highest wins. */
  rank: number;
}

export interface Suggestion {
  /** For `Choices.columns`, or "" if nothing is understood. It is safe between a shell's double quotes. */
  value: string;
  /** The doubts that it settles by a guess. */
  guesses: string[];
}

/** Titles, after `fold`, that are too loose to be read unasked. A title that taskfit knows has the rank 1. */
const HINTS: readonly (readonly [title: RegExp, known: string, rank: number])[] = [
  // Where a trace has both, its "duration" includes the wait.
  [/^(realtime|runtime|runduration|exec(ution)?time|elapsed(time)?)$/, "duration", 2],
  [/duration|walltime|wallclock/, "duration", 0],
  [/^(job)?(submi|arriv|creat|queued|enqueue)/, "arrival", 0],
  [/^(job)?(started|startedat|startdate|begin|begintime)$/, "start", 0],
  [/^(job)?(ended|endedat|enddate|finish|complet)/, "end", 0],
  [/^(req(uested)?(wall|run)?time|estimated?(run)?time)$/, "estimate", 0],
  [/^(user|username|userid|account|team|project|owner|namespace)$/, "tenant", 0],
];
const LABEL_HINT = /^(zone|region|rack|site|cluster|datacenter|pool)$/;
/** In an inventory of virtual machines, these name where each one runs. */
const HOST = /^(host|hostname|server|node)$/;
/** An inventory has dozens of columns of numbers, and few of them are resources. */
const MAX_UNKNOWN_RESOURCES = 3;
/** No shell acts on these between double quotes, and none is part of the option's own syntax. */
const SAFE_TITLE = /^[\p{L}\p{N}][\p{L}\p{N} _.:/()[\]+-]{0,79}$/u;
/** Memory with no unit is taken to be in the first unit that makes it no less than this. */
const MEMORY_UNITS: readonly (readonly [least: number, unit: string])[] = [
  [1e8, ""],
  [4e6, "KiB"],
  [1024, "MiB"],
  [0, "GiB"],
];

function idCandidates(sample: Sample, columns: readonly Column[], kind: Kind): Candidate[] {
  const { header } = sample.sheet;
  const titled = idColumnsOf(header, kind).filter((index) => !HOST.test(fold(header[index] ?? "")));
  const worded = columns.filter((column) => column.role === "id" || sample.isMostlyMisfits(column));
  const index = [...titled, ...worded.map((column) => column.index)].find((each) => sample.isDistinct(each));
  return index === undefined ? [] : [{ known: "id", unit: "", index, rank: 1 }];
}

function guessMemoryUnit(sample: Sample, index: number): string {
  const bare = sample.cellsOf(index).filter(({ text }) => /^[\d.,' ]+$/.test(text));
  if (bare.length === 0) return "";
  const sizes = bare
    .map(({ text }) => Number(text.replace(/[.,]\d{1,2}$/, "").replace(/\D/g, "")))
    .sort((a, b) => a - b);
  const median = sizes[sizes.length >> 1] as number;
  return MEMORY_UNITS.find(([least]) => median >= least)?.[1] ?? "";
}

function hintedCandidate(sample: Sample, index: number, kind: Kind): Candidate | undefined {
  const title = fold(sample.sheet.header[index] ?? "");
  if (kind !== "tasks" && title === "maxpods") return { known: "maxTasks", unit: "", index, rank: 0 };
  if (kind !== "tasks")
    return LABEL_HINT.test(title) ? { known: `label:${title}`, unit: "", index, rank: 0 } : undefined;
  const [, known, rank = 0] = HINTS.find(([pattern]) => pattern.test(title)) ?? [];
  if (known === undefined || sample.isMostlyMisfits({ ...headingOf(known, kind), index })) return undefined;
  return { known, unit: /(ms|millis)\)?$/.test(title) ? "ms" : "", index, rank };
}

function titledCandidate(sample: Sample, column: Column, kind: Kind): Candidate | undefined {
  if (!("name" in column) || isMisplaced(column, kind) || sample.isMostlyMisfits(column)) return undefined;
  const { role, name, index } = column;
  const unit = SAFE_TITLE.test(column.unit) && name !== "cost" ? column.unit : "";
  if (role === "field") return { known: name, unit, index, rank: 1 };
  const named = splitUnit(name);
  const common = role === "resource" ? commonResourceOf(named?.name ?? name) : undefined;
  if (common) return { known: common, unit: unit || (named?.unit ?? ""), index, rank: 1 };
  const prefix = role === "condition" ? "selector" : role;
  return role !== "resource" && SAFE_TITLE.test(name)
    ? { known: `${prefix}:${name}`, unit, index, rank: 1 }
    : undefined;
}

/** Of tasks, only those that the workers have, since any other would keep every task from starting. */
function otherResources(
  sample: Sample,
  columns: readonly Column[],
  kind: Kind,
  offered: ReadonlySet<string>,
): Candidate[] {
  const candidates = columns.flatMap((column) => {
    if (column.role !== "resource" || !SAFE_TITLE.test(column.name) || sample.misfitsOf(column).length > 0) return [];
    const isPlain = headingOf(column.name, kind).role === "resource";
    const known = isPlain ? column.name : `resource:${column.name}`;
    return kind !== "tasks" || offered.has(fold(column.name))
      ? { known, unit: column.unit, index: column.index, rank: 0 }
      : [];
  });
  return kind === "tasks" || candidates.length <= MAX_UNKNOWN_RESOURCES ? candidates : [];
}

/** The best candidate for each title. Where there was a choice, a guess says so. */
function choose(sample: Sample, candidates: readonly Candidate[], guesses: string[]): Candidate[] {
  const titles = [...new Set(candidates.map(({ known }) => fold(known)))];
  const chosen = titles.map((title) => {
    const rivals = candidates.filter(({ known }) => fold(known) === title).sort((a, b) => b.rank - a.rank);
    const best = rivals[0] as Candidate;
    const names = formatList(rivals.map(({ index }) => sample.sheet.titleOf(index)));
    if (rivals.length > 1) guesses.push(`the ${best.known} could be any of ${names}`);
    return best;
  });
  const hasDuration = titles.includes("duration");
  return chosen.filter(
    ({ known }) => !(hasDuration && (known === "end" || (known === "start" && titles.includes("arrival")))),
  );
}

function withMemoryUnit(sample: Sample, candidate: Candidate, guesses: string[]): Candidate {
  const unit = candidate.known === "memory" && candidate.unit === "" ? guessMemoryUnit(sample, candidate.index) : "";
  if (unit === "") return candidate;
  guesses.push(`${sample.sheet.titleOf(candidate.index)} has no unit, and ${unit} is a guess`);
  return { ...candidate, unit };
}

function writeChoice(header: readonly string[], { known, unit, index }: Candidate): string {
  const title = header[index] ?? "";
  const isUnique = header.indexOf(title) === header.lastIndexOf(title);
  return `${known}${unit && ` (${unit})`}=${SAFE_TITLE.test(title) && isUnique ? title : `#${index + 1}`}`;
}

export function suggestColumns(
  sample: Sample,
  columns: readonly Column[],
  kind: Kind,
  offered: ReadonlySet<string>,
): Suggestion {
  const ids = idCandidates(sample, columns, kind);
  const rest = columns.filter(({ index }) => index !== ids[0]?.index);
  const understood = rest.flatMap((column) => {
    const hinted = hintedCandidate(sample, column.index, kind);
    const titled = titledCandidate(sample, column, kind);
    return titled ? { ...titled, rank: Math.max(titled.rank, hinted?.rank ?? 0) } : (hinted ?? []);
  });
  const unknown = rest.filter((column) => !understood.some(({ index }) => index === column.index));
  const guesses: string[] = [];
  const chosen = choose(sample, [...ids, ...understood, ...otherResources(sample, unknown, kind, offered)], guesses);
  const choices = chosen.map((candidate) =>
    writeChoice(sample.sheet.header, withMemoryUnit(sample, candidate, guesses)),
  );
  return { value: choices.join(","), guesses };
}
