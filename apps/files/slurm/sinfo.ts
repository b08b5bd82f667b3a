// What `sinfo -N` prints: a row for each node in each of its partitions.

import type { Collector } from "../collector.js";
import { expected, inputError } from "../errors.js";
import { fold } from "../fold.js";
import { idColumnsOf } from "../table/header.js";
import type { Sheet } from "../table/sheet.js";
import { type CellReader, SlurmColumns } from "./columns.js";
import { Hostlist } from "./hostlist.js";
import { addNodes, checkIsForWorkers, type SlurmNode } from "./nodes.js";
import { namesIn, parseCount, parseGres, parseMemory } from "./values.js";

const ADVICE = 'Export it with sinfo -N -o "%N|%c|%m|%G|%f|%P|%t"';
const NAMES = ["NODELIST", "HOSTNAMES"];

export function isSinfo(header: readonly string[]): boolean {
  const titles = header.map(fold);
  return (
    NAMES.some((title) => titles.includes(fold(title))) &&
    idColumnsOf(header, "workers").length === 0 &&
    !titles.some((title) => /^job(id(raw)?)?$/.test(title))
  );
}

function productOf(text: string): number {
  return text.split(":").reduce((product, count) => product * parseCount(count), 1);
}

/** "allocated/idle/other/total" */
function totalOf(text: string): number {
  return parseCount(text.slice(text.lastIndexOf("/") + 1));
}

/** Before any name is made. A range that comes again for another partition counts once. */
function checkRoomForNodes(columns: SlurmColumns, hostsOf: CellReader<Hostlist>, collector: Collector): void {
  const textOf = columns.text(...NAMES);
  const seen = new Set<string | undefined>();
  let total = 0;
  columns.sheet.forEachRow((cells, row) => {
    if (seen.has(textOf(cells, row))) return;
    seen.add(textOf(cells, row));
    total += hostsOf(cells, row)?.count ?? 0;
    collector.checkRoom(total, row);
  });
}

export function readSinfo(sheet: Sheet, collector: Collector): void {
  checkIsForWorkers(collector);
  const columns = new SlurmColumns(sheet, ADVICE);
  if (!columns.has("CPUS", "CPUS(A/I/O/T)", "S:C:T"))
    throw inputError(`row ${sheet.headerRow}: this looks like sinfo's output, but has no column CPUS. ${ADVICE}`);
  const hostsOf = columns.reader(NAMES, (text) => new Hostlist(text));
  const cpusOf = columns.reader(["CPUS"], parseCount);
  const totalCpusOf = columns.reader(["CPUS(A/I/O/T)"], totalOf);
  const threadsOf = columns.reader(["S:C:T"], productOf);
  const memoryOf = columns.reader(["MEMORY"], parseMemory);
  const gresOf = columns.reader(["GRES"], parseGres);
  const featuresOf = columns.text("AVAIL_FEATURES", "ACTIVE_FEATURES", "FEATURES");
  const partitionOf = columns.text("PARTITION");
  const stateOf = columns.text("STATE");
  const nodes = new Map<string, SlurmNode>();
  checkRoomForNodes(columns, hostsOf, collector);

  sheet.forEachRow((cells, row) => {
    const hosts = hostsOf(cells, row);
    // A partition that has no nodes.
    if (!hosts) return;
    const cpus = cpusOf(cells, row) ?? threadsOf(cells, row) ?? (totalCpusOf(cells, row) ?? Number.NaN) / hosts.count;
    if (!Number.isInteger(cpus))
      throw inputError(`row ${row}: ${expected("each node's CPUs", cells.join(" "), ADVICE).message}`);
    const facts = {
      origin: row,
      cpus,
      memory: memoryOf(cells, row),
      gres: gresOf(cells, row) ?? [],
      features: namesIn(featuresOf(cells, row)),
      state: stateOf(cells, row) ?? "",
    };
    // A star marks the default partition.
    const partitions = namesIn(partitionOf(cells, row)?.replaceAll("*", ""));
    for (const name of hosts.names()) {
      const node = nodes.get(name) ?? { name, ...facts, partitions: [] };
      node.partitions.push(...partitions);
      nodes.set(name, node);
    }
  });
  if (!columns.has("GRES")) collector.notes.push("it has no column GRES, so no node has GPUs");
  addNodes(nodes.values(), collector);
}
