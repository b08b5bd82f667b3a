// What `sacct` prints, with --parsable2 or in columns: a row for each job, and one for each of its steps.

import { plural } from "../../support/format.js";
import { show } from "../../support/text.js";
import type { Collector, Entry, Remark } from "../collector.js";
import { expected, inputError } from "../errors.js";
import { fold } from "../fold.js";
import { commonResourceOf, foldedResourcesOf } from "../resources.js";
import { idColumnsOf } from "../table/header.js";
import { Numbers } from "../table/numbers.js";
import { sharedByColumns } from "../table/sharing.js";
import type { Sheet } from "../table/sheet.js";
import { timelineOf } from "../table/time-columns.js";
import { isSerialDate } from "../times.js";
import { SlurmColumns } from "./columns.js";
import { REQUEST_TITLES, requestReader } from "./requests.js";
import { parseCount, parseSpan } from "./values.js";

type Times = Pick<Entry, "arrival" | "duration" | "estimate">;

const ADVICE = "Export it with sacct --parsable2";
const IDS = ["JobID", "JobIDRaw"];
/** No other table has these. */
const OWN_TITLES = ["AllocCPUS", "ReqCPUS", "ReqMem", "AllocTRES", "ReqTRES"].map(fold);
/** These are Slurm's if a job's id is beside them. */
const LIKELY_TITLES = ["NCPUS", "NNodes", "AllocNodes", "ExitCode", "MaxRSS", "ElapsedRaw", "Timelimit"].map(fold);
const PLAIN_TITLES = ["id", "arrival", "duration", "walltime"];
/** An array's jobs that have yet to start share a row: "12_[3-9,15%4]". */
const WAITING_ARRAY = /^(\d+_)\[([^\]%]*)(?:%\d+)?\]$/;
const ARRAY_RANGE = /^(\d{1,9})(?:-(\d{1,9})(?::([1-9]\d*))?)?$/;

const STEPS: Remark = (count) => `left out ${plural(count, "job step")}`;
const NEVER_RAN: Remark = (count) => `left out ${plural(count, "job")} that never ran`;
const UNSIZED: Remark = (count) => `left out ${plural(count, "waiting job")} with no amounts. Export ReqTRES too`;
const RUNNING: Remark = (count) => `took the time so far as the duration of ${plural(count, "running job")}`;
const REPEATED: Remark = (count) => `read ${plural(count, "repeated id")} as further runs`;
const COMPONENTS: Remark = (count) => `placing ${plural(count, "component")} of heterogeneous jobs each on its own`;
const UNCHECKED: Remark = (count) => `not checked: the constraints of ${plural(count, "job")}`;

export function isSacct(header: readonly string[]): boolean {
  const titles = header.map(fold);
  const has = (wanted: readonly string[]): boolean => titles.some((title) => wanted.includes(title));
  if (has(PLAIN_TITLES)) return false;
  if (has(OWN_TITLES)) return true;
  const hasPlainResource = titles.some((title) => title !== "ncpus" && commonResourceOf(title));
  return has(IDS.map(fold)) && has(LIKELY_TITLES) && !hasPlainResource;
}

/** A table of one's own may have such titles. It then has no ids like Slurm's, or workers have its resources. */
export function isOwnTable(sheet: Sheet, { kind, options }: Collector): boolean {
  const columns = new SlurmColumns(sheet, ADVICE);
  const hasId = idColumnsOf(sheet.header, kind).length > 0;
  if (!hasId || kind !== "tasks") return hasId && !columns.has(...IDS);
  const offered = foldedResourcesOf(options.pool);
  if (sheet.header.some((title) => offered.has(fold(title)) && !commonResourceOf(title))) return true;
  const id = columns.text(...IDS)(sheet.firstRows(1)[0]?.cells ?? [], 0);
  return id !== undefined && !/^\d/.test(id);
}

/** One id, or all those of an array's range. */
function idsOf(id: string, checkRoom: (count: number) => void): string[] {
  const [, prefix, list] = WAITING_ARRAY.exec(id) ?? [];
  if (list === undefined) return [id];
  const ranges = list.split(",").map((range) => {
    const [, first, last = first, step = 1] = ARRAY_RANGE.exec(range) ?? [];
    const length = Math.floor((Number(last) - Number(first)) / Number(step)) + 1;
    if (!(length > 0)) throw expected('an array such as "12_[3-9]"', id, "Export it with SLURM_BITSTR_LEN=0");
    return { first: Number(first), step: Number(step), length };
  });
  checkRoom(ranges.reduce((sum, { length }) => sum + length, 0));
  return ranges.flatMap(({ first, step, length }) =>
    Array.from({ length }, (_, index) => `${prefix}${first + index * step}`),
  );
}

function timesReader(columns: SlurmColumns): (cells: readonly string[], row: number) => Times {
  const { sheet } = columns;
  const timeline = timelineOf(
    sheet,
    new Numbers(sheet),
    columns.indicesOf(["Submit", "Eligible", "Start", "End"]),
    columns.dateOrder,
  );
  const moment = (text: string): number => {
    const seconds = timeline.moment(text);
    if (isSerialDate(seconds)) throw expected("a date", text, "If a spreadsheet saved it, format the column as dates");
    return seconds;
  };
  const arrivalOf = columns.reader(["Submit", "Eligible", "Start"], moment);
  const startOf = columns.reader(["Start"], moment);
  const endOf = columns.reader(["End"], moment);
  const elapsedOf = columns.reader(["Elapsed"], parseSpan);
  const rawElapsedOf = columns.reader(["ElapsedRaw"], parseCount);
  // A limit may also be UNLIMITED, Partition_Limit or INVALID.
  const limitOf = columns.text("Timelimit");
  const spanOfLimit = columns.reader(["Timelimit"], parseSpan);
  const minutesOf = columns.reader(["TimelimitRaw"], (text) => (/^\d/.test(text) ? parseCount(text) * 60 : undefined));

  function ranFor(cells: readonly string[], row: number): number | undefined {
    const start = startOf(cells, row);
    const end = endOf(cells, row);
    if (start === undefined || end === undefined) return undefined;
    if (end < start)
      throw inputError(`row ${row}: it ends ${start - end} seconds before it starts. Export Elapsed too`);
    return end - start;
  }

  return (cells, row) => ({
    arrival: arrivalOf(cells, row),
    duration: rawElapsedOf(cells, row) ?? elapsedOf(cells, row) ?? ranFor(cells, row),
    estimate: /^\d/.test(limitOf(cells, row) ?? "") ? spanOfLimit(cells, row) : minutesOf(cells, row),
  });
}

/** By whichever columns there are to tell. */
function neverRanTest(columns: SlurmColumns): (cells: readonly string[], row: number) => boolean {
  const startOf = columns.text("Start");
  const stateOf = columns.text("State");
  const elapsedOf = columns.text("Elapsed", "ElapsedRaw");
  const nodesOf = columns.text("NodeList");
  const cpusOf = columns.text("AllocCPUS");
  const hasStarts = columns.has("Start");
  return (cells, row) => {
    const state = stateOf(cells, row) ?? "";
    if (/^(PENDING|PD)/i.test(state) || (hasStarts && startOf(cells, row) === undefined)) return true;
    if (cpusOf(cells, row) === "0" || nodesOf(cells, row)?.startsWith("None")) return true;
    return /^CA/i.test(state) && /^[0:]+$/.test(elapsedOf(cells, row) ?? "");
  };
}

function checkColumns(columns: SlurmColumns, { kind }: Collector): void {
  if (kind !== "tasks") throw inputError(`expected ${kind}, but these are Slurm's jobs. Are the files swapped?`);
  const lacks = (title: string): Error =>
    inputError(
      `row ${columns.sheet.headerRow}: this looks like sacct's output, but has no column ${title}. Add it to --format`,
    );
  if (!columns.has(...IDS)) throw lacks("JobID");
  if (!columns.has("AllocTRES", "ReqTRES", "AllocCPUS", "NCPUS", "ReqCPUS", "ReqMem")) throw lacks("AllocTRES");
}

export function readSacct(sheet: Sheet, collector: Collector): void {
  const columns = new SlurmColumns(sheet, ADVICE);
  checkColumns(columns, collector);
  collector.format = "slurm";
  const { times: needsTimes, onProgress } = collector.options;
  const idOf = columns.text(...IDS);
  const stateOf = columns.text("State");
  const [idColumn = 0] = columns.indicesOf(IDS);
  const hasNeverRun = neverRanTest(columns);
  const requestOf = sharedByColumns(columns.indicesOf(REQUEST_TITLES), requestReader(columns));
  const timesOf = timesReader(columns);
  const runs = new Map<string, number>();

  function addJob(id: string, cells: readonly string[], row: number): void {
    const { spec, nodes = "any", isUnchecked } = requestOf(cells, row);
    const run = (runs.get(id) ?? 0) + 1;
    runs.set(id, run);
    if (run > 1) collector.tally(REPEATED, id);
    if (isUnchecked) collector.tally(UNCHECKED, id);
    if (id.includes("+")) collector.tally(COMPONENTS, id);
    if (needsTimes && /^(RUNNING|R$)/i.test(stateOf(cells, row) ?? "")) collector.tally(RUNNING, id);
    const times = needsTimes ? timesOf(cells, row) : undefined;
    const width = nodes === 1 ? undefined : nodes;
    collector.add({ id: run > 1 ? `${id}#${run}` : id, spec: spec as Entry["spec"], width, ...times }, row);
  }

  sheet.forEachRow((cells, row, share) => {
    onProgress?.(share);
    const id = idOf(cells, row);
    const place = (): string => sheet.placeOf(row, idColumn);
    if (id === undefined || !/^\d/.test(id)) throw inputError(`${place()}: expected a job's id, got ${show(id ?? "")}`);
    if (/^[\d_+]+\./.test(id)) return collector.tally(STEPS, id);
    // A job that waits is worth placing, but has no duration to replay.
    const isWanted = !needsTimes && /^(PENDING|PD)/i.test(stateOf(cells, row) ?? "");
    if (hasNeverRun(cells, row) && !isWanted) return collector.tally(NEVER_RAN, id);
    const asksForNothing = isWanted && Object.keys(requestOf(cells, row).spec.resources ?? {}).length === 0;
    if (asksForNothing) return collector.tally(UNSIZED, id);
    if (id.endsWith("+")) throw inputError(`${place()}: ${show(id)} is not the whole id. ${ADVICE}`);
    const ids = sheet.read(cells, row, idColumn, () => idsOf(id, (count) => collector.checkRoom(count, row)));
    for (const each of ids) addJob(each, cells, row);
  });
  if (needsTimes && !columns.has("Submit", "Eligible"))
    collector.notes.push(
      `it has no column Submit, so jobs arrive ${columns.has("Start") ? "when they started" : "all at once"}`,
    );
}
