// slurm.conf, and what `scontrol show nodes` prints. Both are records of Key=Value, in which case does not count.

import { show } from "../../support/text.js";
import type { Collector } from "../collector.js";
import { inputError, inside } from "../errors.js";
import { linesOf } from "../text.js";
import { Hostlist } from "./hostlist.js";
import { addNodes, checkIsForWorkers, type SlurmNode } from "./nodes.js";
import { isNothing, namesIn, parseCount, parseGres, parseMemory } from "./values.js";

interface Entry {
  line: number;
  /** The first key, which says what it describes. */
  kind: string;
  /** By key, in lower case. */
  values: Map<string, string>;
}

const CONFIG = /^[ \t]*(NodeName|ClusterName|SlurmctldHost|ControlMachine)[ \t]*=/im;
const SCONTROL = /\bCPUTot=/;
const PAIR = /(?<=^|\s)(\w+)(?:=|\s+=\s*)(?:"([^"]*)"|(\S*))/g;
/** scontrol ends a node with free text, in which anything may look like a pair. */
const FREE_TEXT = /(?<=^|\s)(Reason|Comment|Extra)=.*/;

export function isSlurmConfig(text: string): boolean {
  return CONFIG.test(text);
}

function pairsIn(text: string): [key: string, value: string][] {
  return Array.from(text.matchAll(PAIR), ([, key = "", quoted, bare]) => [key.toLowerCase(), quoted ?? bare ?? ""]);
}

function* configEntries(text: string, { notes }: Collector): Generator<Entry> {
  let joined = "";
  let first = 1;
  for (const [line, number] of linesOf(`${text}\n\n`)) {
    const code = line.replace(/(?<!\\)#.*/, "").trimEnd();
    if (joined === "") first = number;
    joined += code.replace(/\\$/, "");
    if (code.endsWith("\\")) continue;
    const included = /^\s*include\s+(.+)/i.exec(joined)?.[1];
    if (included) notes.push(`line ${first}: did not read the included file ${show(included)}`);
    const pairs = pairsIn(joined);
    joined = "";
    if (pairs[0]) yield { line: first, kind: pairs[0][0], values: new Map(pairs) };
  }
}

function scontrolEntries(text: string): Entry[] {
  const entries: Entry[] = [];
  for (const [line, number] of linesOf(text)) {
    const pairs = pairsIn(line.replace(FREE_TEXT, ""));
    if (pairs[0]?.[0] === "nodename") entries.push({ line: number, kind: "nodename", values: new Map() });
    for (const [key, value] of pairs) entries.at(-1)?.values.set(key, value);
  }
  return entries;
}

/** An entry that is named DEFAULT gives its values to the later ones of its kind. */
function withDefaults(entries: Iterable<Entry>): Entry[] {
  const defaults = new Map<string, Entry["values"]>();
  return [...entries].flatMap((entry) => {
    const values = new Map([...(defaults.get(entry.kind) ?? []), ...entry.values]);
    if (values.get(entry.kind)?.toUpperCase() !== "DEFAULT") return { ...entry, values };
    defaults.set(entry.kind, values);
    return [];
  });
}

/** The value of the first of these keys that has one. */
function read<T>({ line, values }: Entry, keys: readonly string[], parse: (text: string) => T): T | undefined {
  const key = keys.find((each) => !isNothing(values.get(each.toLowerCase()) ?? ""));
  if (key === undefined) return undefined;
  return inside(`line ${line}: ${key}`, () => parse(values.get(key.toLowerCase()) as string));
}

function hostsOf(text: string): Hostlist {
  return new Hostlist(text);
}

/** Less the cores that are kept for the system. */
function cpusOf(entry: Entry): number {
  const count = (...keys: string[]): number | undefined => read(entry, keys, parseCount);
  const effective = count("CPUEfctv");
  if (effective !== undefined) return effective;
  const threads = count("ThreadsPerCore") ?? 1;
  const sockets = (count("Boards") ?? 1) * (count("SocketsPerBoard", "Sockets") ?? 1);
  const all = sockets * (count("CoresPerSocket") ?? 1) * threads;
  const cpus = count("CPUTot", "CPUs", "Procs") ?? all;
  // A node whose CPUs are its cores, and not its threads, loses one for each.
  const perCore = cpus * threads === all ? 1 : threads;
  const listed = read(entry, ["CpuSpecList"], (list) => hostsOf(`[${list}]`).count);
  return Math.max(0, cpus - (listed ?? (count("CoreSpecCount") ?? 0) * perCore));
}

function factsOf(entry: Entry): Omit<SlurmNode, "name"> {
  const memory = read(entry, ["RealMemory"], parseMemory);
  const reserved = read(entry, ["MemSpecLimit"], parseMemory) ?? 0;
  return {
    origin: entry.line,
    cpus: cpusOf(entry),
    memory: memory && Math.max(0, memory - reserved),
    gres: read(entry, ["Gres"], parseGres) ?? [],
    features: read(entry, ["AvailableFeatures", "Features", "Feature"], namesIn) ?? [],
    partitions: read(entry, ["Partitions"], namesIn) ?? [],
    state: entry.values.get("state") ?? "",
  };
}

function nodesOf(entries: readonly Entry[], collector: Collector): SlurmNode[] {
  let total = 0;
  const described = entries.map((entry) => {
    const hosts = read(entry, ["NodeName"], hostsOf);
    if (!hosts) throw inputError(`line ${entry.line}: NodeName: expected a name`);
    if (entry.values.has("file")) throw inputError(`line ${entry.line}: this looks like gres.conf. Give slurm.conf`);
    total += hosts.count;
    collector.checkRoom(total, entry.line);
    return { hosts, facts: factsOf(entry) };
  });
  return described.flatMap(({ hosts, facts }) =>
    hosts.names().map((name) => ({ name, ...facts, partitions: [...facts.partitions] })),
  );
}

/** Applies the lines that refer to nodes by name: sets of nodes, partitions, and the nodes that are down. */
function applyGroups(entries: readonly Entry[], nodes: readonly SlurmNode[]): void {
  const groups = new Map(nodes.map((node): [string, readonly SlurmNode[]] => [node.name, [node]]));
  const membersOf = (entry: Entry, key: string): readonly SlurmNode[] => {
    if (entry.values.get(key.toLowerCase())?.toUpperCase() === "ALL") return nodes;
    return (read(entry, [key], hostsOf)?.names() ?? []).flatMap((name) => groups.get(name) ?? []);
  };
  const ofKind = (kind: string): Entry[] => entries.filter((entry) => entry.kind === kind);
  for (const entry of ofKind("nodeset")) {
    const featured = nodes.filter(({ features }) => features.includes(entry.values.get("feature") ?? ""));
    groups.set(entry.values.get("nodeset") as string, [...membersOf(entry, "Nodes"), ...featured]);
  }
  for (const entry of ofKind("partitionname")) {
    for (const node of membersOf(entry, "Nodes")) node.partitions.push(entry.values.get("partitionname") as string);
  }
  for (const entry of ofKind("downnodes")) {
    for (const node of membersOf(entry, "DownNodes")) node.state = entry.values.get("state") ?? "DOWN";
  }
}

export function readSlurmConfig(text: string, collector: Collector): void {
  checkIsForWorkers(collector);
  collector.describe = (line) => `line ${line}`;
  const isLive = SCONTROL.test(text);
  const entries = isLive ? scontrolEntries(text) : withDefaults(configEntries(text, collector));
  const nodes = nodesOf(
    entries.filter(({ kind }) => kind === "nodename"),
    collector,
  );
  if (nodes.length === 0)
    throw inputError("this slurm.conf has no NodeName lines. Give the file that it includes, or `scontrol show nodes`");
  applyGroups(entries, nodes);
  if (isLive && /\bCPUAlloc=[1-9]/.test(text) && collector.kind === "workers")
    collector.notes.push("took every node as empty, whatever runs on it now");
  addNodes(nodes, collector);
}
