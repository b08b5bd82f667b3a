// Counts, sizes, generic resources and times, as Slurm writes them. All its suffixes are powers of 1024.

import { expected } from "../errors.js";

export const MEBIBYTE = 2 ** 20;

/** Such as two of "gpu", of the type "a100". */
export interface Gres {
  name: string;
  type: string | undefined;
  count: number;
}

const SUFFIXES = "KMGTP";
const SCALED = /^(\d+(?:[.,]\d{1,2}|\.\d+)?) ?(?:([KMGTP])i?B?)?$/i;
const NOTHING = /^(\(null\)|n\/a|none|unknown|)$/i;
/** After the count, sinfo and scontrol show the sockets or indices: "(S:0-1)". */
const BRACKETS = /\([^)]*\)/g;
const SPAN = /^(?:(\d+)-(?:(\d+):)?|(\d+):)?(\d+):(\d\d(?:\.\d+)?)$/;

export function isNothing(text: string): boolean {
  return NOTHING.test(text);
}

/** `unit` is what a number with no suffix counts. */
function scaled(text: string, unit: number): number | undefined {
  const [, digits, suffix] = SCALED.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const factor = suffix ? 1024 ** (SUFFIXES.indexOf(suffix.toUpperCase()) + 1) : unit;
  return Math.round(Number(digits.replace(",", ".")) * factor);
}

/** sacct writes 2,048 nodes as "2K". */
export function parseCount(text: string): number {
  const count = /^\d+[.,]\d*[1-9]\d*$/.test(text) ? undefined : scaled(text, 1);
  if (count === undefined) throw expected("a whole number", text);
  return count;
}

/** In bytes. A bare number is in mebibytes. */
export function parseMemory(text: string): number {
  const bytes = scaled(text, MEBIBYTE);
  if (bytes === undefined) throw expected('a size such as 4096 or "16G"', text);
  return bytes;
}

/** "gpu:a100:4(S:0-1),nvme:1T". A resource that is never consumed takes no room, and is left out. */
export function parseGres(text: string): Gres[] {
  if (isNothing(text)) return [];
  const items = text
    .replace(BRACKETS, "")
    .replace(/gres[:/]/g, "")
    .split(",");
  return items.flatMap((item) => {
    const [name = "", ...rest] = item.trim().split(/[:=]/);
    const count = scaled(rest.at(-1) ?? "", 1);
    const details = count === undefined ? rest : rest.slice(0, -1);
    if (!/^[\w.-]+$/.test(name) || item.split("(").length !== item.split(")").length || details.length > 2)
      throw expected('generic resources such as "gpu:4" or "gpu:a100:4"', text);
    return details.includes("no_consume") ? [] : { name, type: details[0], count: count ?? 1 };
  });
}

/** "cpu=16,mem=64G,gres/gpu=2", by name. The values stay text. */
export function parseTres(text: string): Map<string, string> {
  const pairs = text.split(",").map((item): [string, string] => {
    const [, name, value] = /^\s*([^=\s]+)=(\S+)\s*$/.exec(item) ?? [];
    if (name === undefined || value === undefined) throw expected('resources such as "cpu=4,mem=16G,node=1"', text);
    return [name.toLowerCase(), value];
  });
  return new Map(pairs);
}

/** "[days-[hours:]]minutes:seconds", in seconds. */
export function parseSpan(text: string): number {
  const [whole, days = 0, hoursAfterDays, hours = hoursAfterDays ?? 0, minutes, seconds] = SPAN.exec(text) ?? [];
  if (whole === undefined) throw expected('a time such as "1-12:00:00" or "30:00"', text);
  return ((Number(days) * 24 + Number(hours)) * 60 + Number(minutes)) * 60 + Number(seconds);
}

export function resourceOf({ name }: Pick<Gres, "name">): string {
  return name.toLowerCase() === "gpu" ? "GPU" : name;
}

/** The labels that a node has, and that a job's selector asks for. A feature is a label by its own name. */
export function partitionLabel(partition: string): string {
  return `partition:${partition}`;
}

export function typeLabel({ name, type }: Gres): string {
  return `${name}:${type}`.toLowerCase();
}

export function namesIn(list: string | undefined): string[] {
  return list === undefined || isNothing(list) ? [] : list.split(",").flatMap((name) => name.trim() || []);
}
