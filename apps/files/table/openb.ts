// Alibaba's GPU cluster trace, as published at github.com/hkust-adsl/kubernetes-scheduler-simulator.

import type { Amount, Resources } from "taskfit";
import { show } from "../../support/text.js";
import { inputError } from "../errors.js";
import { fold } from "../fold.js";
import { durationUntil } from "../times.js";
import type { Kind } from "../types.js";
import { Cells } from "./cells.js";
import type { Layout, Shape, Times } from "./layout.js";
import type { Numbers } from "./numbers.js";
import type { Sheet } from "./sheet.js";
import { timelineOf } from "./time-columns.js";

const NODE_COLUMNS = ["sn", "cpu_milli", "memory_mib", "gpu"];
const POD_COLUMNS = ["name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"];

/** A header that has two of these titles and no `id` or `type` is taken for the trace's. */
const OWN_COLUMNS = new Set(["sn", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"].map(fold));

export function isOpenb(header: readonly string[]): boolean {
  const titles = header.map(fold);
  const isPlain = titles.includes("id") || titles.includes("type");
  return !isPlain && titles.filter((title) => OWN_COLUMNS.has(title)).length >= 2;
}

function checkColumns(titles: readonly string[], kind: Kind): void {
  const [own, other] = kind === "tasks" ? [POD_COLUMNS, NODE_COLUMNS] : [NODE_COLUMNS, POD_COLUMNS];
  const repeated = titles.find((title, column) => /^[^#]/.test(title) && titles.indexOf(title) < column);
  if (repeated !== undefined) throw inputError(`there are two columns named ${show(repeated)}`);
  const missing = own.find((name) => !titles.includes(fold(name)));
  if (missing === undefined) return;
  if (other.every((name) => titles.includes(fold(name))))
    throw inputError(
      `expected ${kind}, but this is an openb list of ${kind === "tasks" ? "nodes" : "pods"}. Are the files swapped?`,
    );
  throw inputError(`this looks like an openb list, but has no column ${missing}. A plain table needs a column "id"`);
}

export function openbLayout(sheet: Sheet, numbers: Numbers, kind: Kind): Layout {
  const titles = sheet.header.map(fold);
  checkColumns(titles, kind);
  const columnOf = (name: string): number => titles.indexOf(fold(name));
  const [id, cpu, memory, gpus, share = -1] = (kind === "tasks" ? POD_COLUMNS : NODE_COLUMNS).map(columnOf) as number[];
  const model = columnOf(kind === "tasks" ? "gpu_spec" : "model");
  const [created, deleted] = [columnOf("creation_time"), columnOf("deletion_time")];
  const amountColumns = [cpu, memory, gpus, share].filter((column) => column !== -1) as number[];
  numbers.columns.push(...amountColumns, created, deleted);
  const { whole } = new Cells(numbers);
  const timeline = timelineOf(sheet, numbers, [created, deleted]);

  function shapeOf(cells: readonly string[], row: number): Shape {
    const [milli = 0, mebibytes = 0, devices = 0, gpuMilli = 0] = amountColumns.map((column) =>
      sheet.read(cells, row, column, whole),
    );
    const resources: Resources = { CPU: milli / 1000, memory: mebibytes * 2 ** 20 };
    const GPU = kind === "tasks" ? gpuRequest(devices, gpuMilli / 1000) : devices && { devices };
    if (GPU !== 0) resources.GPU = GPU;
    const name = cells[model];
    if (!name) return { spec: { resources } };
    if (kind !== "tasks") return { spec: { resources, labels: { model: name } } };
    return { spec: { resources, selector: { model: name.split("|") } } };
  }

  function timesOf(cells: readonly string[], row: number): Times {
    const arrival = cells[created] ? sheet.read(cells, row, created, (text) => timeline.moment(text)) : undefined;
    const until = (text: string): number => durationUntil(timeline.moment(text), arrival, undefined);
    return { arrival, duration: cells[deleted] ? sheet.read(cells, row, deleted, until) : undefined };
  }

  return { idColumn: id as number, shapeColumns: [...amountColumns, model], shapeOf, timesOf };
}

function gpuRequest(devices: number, share: number): Amount {
  return devices <= 1 || share === 1 ? devices * share : { devices, size: share };
}
