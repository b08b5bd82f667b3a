// What a job in sacct's output asked for.

import type { Condition, TaskSpec } from "taskfit";
import { setOwn } from "../../support/objects.js";
import type { SlurmColumns } from "./columns.js";
import { Hostlist } from "./hostlist.js";
import {
  type Gres,
  namesIn,
  parseCount,
  parseGres,
  parseMemory,
  parseTres,
  partitionLabel,
  resourceOf,
  typeLabel,
} from "./values.js";

export interface Request {
  /** Its amounts are the whole job's. */
  spec: TaskSpec;
  nodes: number | undefined;
  /** It has a constraint that a selector cannot express. */
  isUnchecked: boolean;
}

/** The titles that a request is read from. */
export const REQUEST_TITLES = [
  ..."AllocCPUS NCPUS ReqCPUS NNodes AllocNodes ReqNodes NodeList ReqMem AllocTRES ReqTRES AllocGRES ReqGRES".split(
    " ",
  ),
  ..."Partition Constraints Account User Priority".split(" "),
];

/** These measure use, and are not held. */
const MEASURES = ["gpumem", "gpuutil"];
/** "a&b" or "a|b". Slurm also has counts and brackets, which say how a job's nodes relate to each other. */
const SIMPLE_CONSTRAINT = /^[\w.:=+-]+(([&,][\w.:=+-]+)*|(\|[\w.:=+-]+)*)$/;

/** A job that has not started has 0 allocated. */
function positive(text: string | undefined): number | undefined {
  return (text !== undefined && parseCount(text)) || undefined;
}

interface Tres {
  cpus: number | undefined;
  nodes: number | undefined;
  memory: number | undefined;
  gres: Gres[];
}

function tresOf(text: string): Tres {
  const tres = parseTres(text);
  const memory = tres.get("mem");
  const gres = [...tres].flatMap(([key, count]) => {
    const [, name, type] = /^gres\/([^:]+)(?::(.+))?$/.exec(key) ?? [];
    return name === undefined || MEASURES.includes(name) ? [] : { name, type, count: parseCount(count) };
  });
  return {
    cpus: positive(tres.get("cpu")),
    nodes: positive(tres.get("node")),
    memory: memory ? parseMemory(memory) : undefined,
    gres,
  };
}

/** Before Slurm 21.08, a last "c" or "n" says that it is for each CPU or each node. "0?" is unknown. */
function requestedMemory(text: string): { bytes: number; per: string } {
  const per = /[cn?]$/.exec(text)?.[0] ?? "";
  return { bytes: parseMemory(text.slice(0, text.length - per.length)), per };
}

/** Slurm lists a resource's total, and again each of its types. */
function totalsOf(gres: readonly Gres[]): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const { name } of gres) {
    const named = gres.filter((each) => each.name === name);
    const total =
      named.find(({ type }) => type === undefined)?.count ?? named.reduce((sum, { count }) => sum + count, 0);
    if (total > 0) setOwn(totals, resourceOf({ name }), total);
  }
  return totals;
}

/** Each of `choices` lists alternatives, and each alternative the labels that it needs. */
function selectorOf(choices: readonly string[][][]): Record<string, Condition>[] | undefined {
  const terms = choices
    .filter((alternatives) => alternatives.length > 0)
    .reduce<string[][]>(
      (all, alternatives) => all.flatMap((keys) => alternatives.map((more) => [...keys, ...more])),
      [[]],
    );
  if (terms[0]?.length === 0) return undefined;
  return terms.map((keys) => Object.fromEntries(keys.map((key) => [key, { exists: true }])));
}

/** What was allocated comes before what was requested, since it is what the job held. */
export function requestReader(columns: SlurmColumns): (cells: readonly string[], row: number) => Request {
  const allocatedOf = columns.reader(["AllocTRES"], tresOf);
  const requestedOf = columns.reader(["ReqTRES"], tresOf);
  const cpusOf = columns.reader(["AllocCPUS", "NCPUS", "ReqCPUS"], positive);
  const nodesOf = columns.reader(["NNodes", "AllocNodes", "ReqNodes"], positive);
  const hostsOf = columns.reader(["NodeList"], (text) => (/^None/.test(text) ? undefined : new Hostlist(text).count));
  const memoryOf = columns.reader(["ReqMem"], requestedMemory);
  const allocatedGresOf = columns.reader(["AllocGRES"], parseGres);
  const gresPerNodeOf = columns.reader(["ReqGRES"], (text) => parseGres(text.replace(/PER_\w+:/g, "")));
  const partitionsOf = columns.text("Partition");
  const constraintOf = columns.text("Constraints");
  const tenantOf = columns.text("Account", "User");
  const priorityOf = columns.reader(["Priority"], parseCount);

  return (cells, row) => {
    const allocated = allocatedOf(cells, row);
    const requested = requestedOf(cells, row);
    const cpus = allocated?.cpus ?? cpusOf(cells, row) ?? requested?.cpus;
    const nodes = allocated?.nodes ?? nodesOf(cells, row) ?? requested?.nodes ?? hostsOf(cells, row);
    const { bytes = 0, per } = memoryOf(cells, row) ?? {};
    const memory = allocated?.memory ?? requested?.memory ?? bytes * ((per === "c" ? cpus : per === "n" && nodes) || 1);
    const perNode = gresPerNodeOf(cells, row)?.map((each) => ({ ...each, count: each.count * (nodes ?? 1) }));
    const gres = [allocated?.gres, requested?.gres, allocatedGresOf(cells, row), perNode].find((list) => list?.length);
    const constraint = constraintOf(cells, row) ?? "";
    const isUnchecked = constraint !== "" && !SIMPLE_CONSTRAINT.test(constraint);
    const types = (requested?.gres ?? perNode ?? []).filter(({ type }) => type !== undefined).map(typeLabel);
    const selector = selectorOf([
      namesIn(partitionsOf(cells, row)).map((partition) => [partitionLabel(partition)]),
      isUnchecked || constraint === "" ? [] : constraint.split("|").map((features) => features.split(/[&,]/)),
      [types],
    ]);
    const resources = { ...(cpus ? { CPU: cpus } : {}), ...(memory ? { memory } : {}), ...totalsOf(gres ?? []) };
    const spec = { resources, selector, tenant: tenantOf(cells, row), priority: priorityOf(cells, row) };
    return { spec, nodes, isUnchecked };
  };
}
