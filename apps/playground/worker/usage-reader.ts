import type { TaskSpec, WorkerState } from "taskfit";
import { usageOf } from "../../analysis/usage.js";
import { getOwn } from "../../support/objects.js";
import type { PoolUsage, ResourceUse } from "../messages.js";

/** A tile has room for this many resources. */
const MAX_RESOURCES = 5;
const MAX_WORKERS_WITH_IDS = 100;

function cellCount(worker: WorkerState, name: string): number {
  const capacity = getOwn(worker.capacity, name) ?? 0;
  return capacity > 0 && Number.isFinite(capacity) ? (getOwn(worker.devices, name)?.length ?? 1) : 0;
}

/** Those that the most tasks ask for come first. */
function byDemand(names: readonly string[], tasks: readonly TaskSpec[]): string[] {
  const asked = new Map<string, number>();
  for (const task of tasks) {
    for (const name in task.resources) asked.set(name, (asked.get(name) ?? 0) + 1);
  }
  return names.toSorted((a, b) => (asked.get(b) ?? 0) - (asked.get(a) ?? 0));
}

function sum(values: Float64Array): number {
  return values.reduce((total, value) => total + value, 0);
}

/** All the workers in order, or only these. */
type WorkerSource = (ids?: ReadonlySet<string>) => WorkerState[];

/** Reads each worker's usage, for drawing. `refresh` reads again only the workers that have changed. */
export class UsageReader {
  readonly #source: WorkerSource;
  readonly #ids: string[];
  readonly #positions: Map<string, number>;
  /** `used` and `slivers` are by worker. */
  readonly #columns: {
    name: string;
    capacity: number;
    maxDevices: number;
    used: Float64Array;
    slivers: Float64Array;
  }[];
  readonly #hiddenResources: number;
  readonly #busy = new Set<number>();
  readonly #starts: Uint32Array;
  readonly #isDevices: Uint8Array;
  readonly #cells: Float32Array;

  constructor(source: WorkerSource, tasks: readonly TaskSpec[]) {
    const workers = source();
    const totals = usageOf(workers);
    const names = byDemand([...totals.keys()], tasks).slice(0, MAX_RESOURCES);
    this.#source = source;
    this.#ids = workers.map(({ id }) => id);
    this.#positions = new Map(this.#ids.map((id, position) => [id, position]));
    this.#hiddenResources = totals.size - names.length;
    this.#columns = names.map((name) => ({
      name,
      capacity: totals.get(name)?.capacity ?? 0,
      maxDevices: workers.reduce((most, { devices }) => Math.max(most, getOwn(devices, name)?.length ?? 0), 0),
      used: new Float64Array(workers.length),
      slivers: new Float64Array(workers.length),
    }));
    let end = 0;
    const counts = workers.flatMap((worker) => names.map((name) => cellCount(worker, name)));
    this.#starts = Uint32Array.from([0, ...counts], (count) => {
      end += count;
      return end;
    });
    this.#isDevices = Uint8Array.from(
      workers.flatMap(({ devices }) => names.map((name) => +Object.hasOwn(devices, name))),
    );
    this.#cells = new Float32Array(end);
    for (const worker of workers) this.#record(worker);
  }

  workerAt(position: number | undefined): WorkerState | undefined {
    const id = position === undefined ? undefined : this.#ids[position];
    return id === undefined ? undefined : this.#source(new Set([id]))[0];
  }

  refresh(ids: ReadonlySet<string>): void {
    for (const worker of this.#source(ids)) this.#record(worker);
  }

  usage(): PoolUsage {
    const resources = this.#columns.map(
      (column): ResourceUse => ({ ...column, used: sum(column.used), slivers: sum(column.slivers) }),
    );
    return {
      workers: this.#ids.length,
      busyWorkers: this.#busy.size,
      ids: this.#ids.length <= MAX_WORKERS_WITH_IDS ? this.#ids : [],
      resources,
      hiddenResources: this.#hiddenResources,
      starts: this.#starts,
      isDevices: this.#isDevices,
      cells: this.#cells,
    };
  }

  #record(worker: WorkerState): void {
    const position = this.#positions.get(worker.id) as number;
    if (worker.tasks > 0) this.#busy.add(position);
    for (const [resource, { name, used, slivers }] of this.#columns.entries()) {
      const count = cellCount(worker, name);
      if (count === 0) continue;
      const capacity = worker.capacity[name] as number;
      const free = worker.free[name] as number;
      const devices = getOwn(worker.devices, name);
      // Rounding to the cells' precision hides the error of dividing the capacity.
      const shareUsed = (left: number): number => 1 - Math.fround((left * count) / capacity);
      this.#cells.set((devices ?? [free]).map(shareUsed), this.#starts[position * this.#columns.length + resource]);
      used[position] = capacity - free;
      slivers[position] = devices?.reduce((total, left) => total + (shareUsed(left) > 0 ? left : 0), 0) ?? 0;
    }
  }
}
