// Steady churn on a pool that is 85% full. One decision ends a random task and places a new one.

import { Engine, type Placement, type Policy, type Task, type TaskSpec } from "taskfit";
import { Random } from "../bindings/cli/random.js";
import type { Workload } from "./workloads.js";

const FULLNESS = 0.85;
/** The script repeats after this many decisions. */
const SCRIPT_LENGTH = 2 ** 20;

/** Anything that can make the decisions. Running tasks sit in numbered seats. */
export interface Contender {
  name: string;
  /** Ends the task in a seat, if there is one, and seats a new task. Returns the id of its worker, or null. */
  decide(seat: number, task: number): string | null;
}

export interface Seated {
  task: number;
  placement: Placement | null;
}

export function amountOf(resources: TaskSpec["resources"], name: string): number {
  const amount = resources?.[name] ?? 0;
  return typeof amount === "object" ? amount.devices * Number(amount.size ?? 1) : Number(amount);
}

/** An engine in steady state, and the script of decisions that every contender then follows. */
export class Churn {
  readonly engine: Engine;
  readonly workload: Workload;
  readonly seats: Uint32Array;
  readonly arrivals: Uint32Array;
  readonly #leases: Float64Array;
  readonly #seatedTasks: Uint32Array;

  constructor(workload: Workload, policy: Policy) {
    const random = new Random(3);
    const { workers, tasks, scarce } = workload;
    this.workload = workload;
    this.engine = new Engine({ policy });
    for (const worker of workers) this.engine.addWorker(worker);

    const capacity = workers.reduce((sum, worker) => sum + amountOf(worker.resources, scarce), 0);
    const meanTask = tasks.reduce((sum, task) => sum + amountOf(task.resources, scarce), 0) / tasks.length;
    const seatCount = Math.ceil((FULLNESS * capacity) / meanTask);
    const anySeat = (): number => random.between(0, seatCount - 1);
    const anyTask = (): number => random.between(0, tasks.length - 1);
    this.#leases = new Float64Array(seatCount);
    this.#seatedTasks = new Uint32Array(seatCount);
    for (let seat = 0; seat < seatCount; seat++) this.#reseat(seat, anyTask());
    for (let step = 0; step < seatCount; step++) this.#reseat(anySeat(), anyTask());

    this.seats = Uint32Array.from({ length: SCRIPT_LENGTH }, anySeat);
    this.arrivals = Uint32Array.from({ length: SCRIPT_LENGTH }, anyTask);
  }

  get seatCount(): number {
    return this.#leases.length;
  }

  /** What is in a seat before the script starts. */
  seated(seat: number): Seated {
    return {
      task: this.#seatedTasks[seat] as number,
      placement: this.engine.placement(this.#leases[seat] as number) ?? null,
    };
  }

  /** The engine as a contender. `tasks` stand for the workload's, as they are or prepared. */
  contender(name: string, tasks: readonly Task[]): Contender {
    const engine = this.engine;
    const leases = this.#leases;
    const decide = (seat: number, task: number): string | null => {
      engine.release(leases[seat] as number);
      const placement = engine.place(tasks[task] as Task);
      leases[seat] = placement ? placement.lease : 0;
      return placement ? placement.worker : null;
    };
    return { name, decide };
  }

  #reseat(seat: number, task: number): void {
    this.engine.release(this.#leases[seat] as number);
    this.#leases[seat] = this.engine.place(this.workload.tasks[task] as TaskSpec)?.lease ?? 0;
    this.#seatedTasks[seat] = task;
  }
}
