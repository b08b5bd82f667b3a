// Churn by batches: so many random tasks end, and then as many new ones are placed.

import type { Engine, Task, TaskColumns, TaskSpec } from "taskfit";
import { totalOf } from "../apps/support/amounts.js";
import { Random } from "../apps/support/random.js";
import { type Churn, type Contender, SCRIPT_LENGTH } from "./churn.js";
import type { Picks } from "./figure.js";
import { repeating } from "./repeating.js";

const MOST_ROWS = 256;
/** Each contender makes this many batches as soon as it exists, and only their picks are compared. */
const COMPARED_BATCHES = 40;

/** Ends the tasks whose leases are given, and returns the leases of new tasks of these kinds, with 0 for no fit. */
type Replace = (ended: Float64Array, kinds: Uint32Array) => ArrayLike<number>;

/** Runs of `size` random seats, with none twice in a run. */
function drawSeats(seatCount: number, size: number): Uint32Array {
  const random = new Random(4);
  const seats = new Uint32Array(SCRIPT_LENGTH - (SCRIPT_LENGTH % size));
  for (let start = 0; start < seats.length; start += size) {
    const drawn = new Set<number>();
    while (drawn.size < size) drawn.add(random.between(0, seatCount - 1));
    seats.set([...drawn], start);
  }
  return seats;
}

function byLoop(engine: Engine, tasks: readonly Task[]): Replace {
  return (ended, kinds) => {
    for (const lease of ended) engine.release(lease);
    return Array.from(kinds, (kind) => engine.place(tasks[kind] as Task)?.lease ?? 0);
  };
}

/** Its contenders share the churn's engine, and one place in the script. One of their decisions is a whole batch. */
export class Batches {
  readonly size: number;
  readonly #churn: Churn;
  /** The workload's tasks, each once. */
  readonly #shapes: TaskSpec[];
  readonly #departures: Uint32Array;
  readonly #arrivals: Uint32Array;
  #position = 0;

  constructor(churn: Churn) {
    const { tasks, workers } = churn.workload;
    this.size = Math.min(MOST_ROWS, workers.length, churn.seatCount);
    this.#churn = churn;
    this.#shapes = [...new Set(tasks)];
    const kinds = new Map(this.#shapes.map((task, kind) => [task, kind]));
    this.#departures = drawSeats(churn.seatCount, this.size);
    this.#arrivals = churn.arrivals.map((task) => kinds.get(tasks[task] as TaskSpec) as number);
  }

  /** `release` in a loop, then `placeAll` of plain objects. */
  ofObjects(): Contender {
    const { engine } = this.#churn;
    const shapes = this.#shapes;
    const batch: Task[] = [];
    const leases = new Float64Array(this.size);
    return this.#contender("taskfit, placeAll", (ended, kinds) => {
      for (let row = 0; row < ended.length; row++) {
        engine.release(ended[row] as number);
        batch[row] = shapes[kinds[row] as number] as Task;
      }
      const placements = engine.placeAll(batch);
      for (let row = 0; row < leases.length; row++) leases[row] = placements[row]?.lease ?? 0;
      return leases;
    });
  }

  /** `releaseAll`, then `placeColumns` with every shape of the workload, prepared. */
  ofShapes(): Contender {
    const shapes = this.#shapes.map((task) => this.#churn.engine.prepare(task));
    return this.#inColumns("taskfit, shapes", (shape) => ({ shapes, shape }));
  }

  /** `releaseAll`, then `placeColumns` with a column for each resource. */
  ofAmounts(): Contender {
    const names = [...new Set(this.#shapes.flatMap((task) => Object.keys(task.resources ?? {})))];
    const columns = names.map((name) => ({
      name,
      byKind: Float64Array.from(this.#shapes, (task) => totalOf(task.resources?.[name])),
      amounts: new Float64Array(this.size),
    }));
    const resources = Object.fromEntries(columns.map(({ name, amounts }) => [name, amounts]));
    return this.#inColumns("taskfit, amounts", (kinds) => {
      for (const { byKind, amounts } of columns) {
        for (let row = 0; row < kinds.length; row++) amounts[row] = byKind[kinds[row] as number] as number;
      }
      return { resources };
    });
  }

  /** A commit that lacks the bulk calls makes the same batches by a loop, so that the picks can be compared. */
  #inColumns(name: string, columnsOf: (kinds: Uint32Array) => TaskColumns): Contender {
    const { engine } = this.#churn;
    if (engine.placeColumns === undefined) return this.#contender(name, byLoop(engine, this.#shapes));
    return this.#contender(name, (ended, kinds) => {
      engine.releaseAll(ended);
      return engine.placeColumns(columnsOf(kinds)).leases;
    });
  }

  #contender(name: string, replace: Replace): Contender {
    const { engine, leases } = this.#churn;
    const { size } = this;
    const departures = this.#departures;
    const arrivals = this.#arrivals;
    const ended = new Float64Array(size);
    const kinds = new Uint32Array(size);
    const replaceBatch = (): ArrayLike<number> => {
      const first = this.#position;
      this.#position = (first + size) % departures.length;
      for (let row = 0; row < size; row++) {
        ended[row] = leases[departures[first + row] as number] as number;
        kinds[row] = arrivals[first + row] as number;
      }
      const started = replace(ended, kinds);
      for (let row = 0; row < size; row++) leases[departures[first + row] as number] = started[row] as number;
      return started;
    };
    const picksOfBatch = (): Picks => Array.from(replaceBatch(), (lease) => engine.placement(lease)?.worker ?? null);
    const picks = Array.from({ length: COMPARED_BATCHES }, picksOfBatch).flat();
    return { name, advance: repeating(replaceBatch), picks: () => picks };
  }
}
