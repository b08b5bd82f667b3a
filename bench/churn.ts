// Steady churn on a pool whose tasks ask for 85% of it. One decision ends a random task and places a new one.
// A task that is refused leaves its seat empty, so a policy that refuses some holds less than that.

import { Engine, type Policy, type Task } from "taskfit";
import { totalOf } from "../apps/support/amounts.js";
import { Random } from "../apps/support/random.js";
import type { Picks } from "./figure.js";
import type { Workload } from "./workloads.js";

const FULLNESS = 0.85;
/** The script repeats after this many decisions. */
export const SCRIPT_LENGTH = 2 ** 20;
/** Each contender keeps this many of its first picks, to be compared. */
export const PICKS_KEPT = 100_000;

/** Anything that can make the script's decisions. */
export interface Contender {
  name: string;
  advance(decisions: number): void;
  /** The first that it made. */
  picks(): Picks;
}

/** Running tasks sit in numbered seats. This ends the task in one, seats a new task, and returns the id of its worker. */
type Decide = (seat: number, task: number) => string | null;

/** How far along the script a pool is, and the first picks that were made on it. */
interface Progress {
  step: number;
  picks: Picks;
}

function seatsToFill({ workers, tasks, scarce }: Workload): number {
  const capacity = workers.reduce((sum, worker) => sum + totalOf(worker.resources?.[scarce]), 0);
  const meanTask = tasks.reduce((sum, task) => sum + totalOf(task.resources?.[scarce]), 0) / tasks.length;
  return Math.ceil((FULLNESS * capacity) / meanTask);
}

/** An engine in steady state, and the script of decisions that every contender then follows. */
export class Churn {
  readonly engine: Engine;
  readonly workload: Workload;
  readonly policy: Policy;
  readonly seatCount: number;
  readonly departures: Uint32Array;
  readonly arrivals: Uint32Array;
  /** For each seat, or 0. */
  readonly leases: Float64Array;
  /** For each seat, if tasks have ids. They are then released by id. */
  readonly #ids: string[] | undefined;
  /** The engine's contenders share it, as they share the pool. */
  readonly #progress: Progress = { step: 0, picks: [] };
  readonly #seatedTasks: Uint32Array;
  #startingSeats: Int32Array | undefined;

  constructor(workload: Workload, policy: Policy, { hasIds = false } = {}) {
    this.workload = workload;
    this.policy = policy;
    this.seatCount = seatsToFill(workload);
    this.engine = new Engine({ policy });
    this.leases = new Float64Array(this.seatCount);
    this.#ids = hasIds ? Array.from(this.leases, (_, seat) => `task-${seat}`) : undefined;
    this.#seatedTasks = new Uint32Array(this.seatCount);
    for (const worker of workload.workers) this.engine.addWorker(worker);

    const random = new Random(3);
    const anySeat = (): number => random.between(0, this.seatCount - 1);
    const anyTask = (): number => random.between(0, workload.tasks.length - 1);
    const decide = this.#decider(workload.tasks);
    for (let step = 0; step < 2 * this.seatCount; step++) {
      const seat = step < this.seatCount ? step : anySeat();
      this.#seatedTasks[seat] = anyTask();
      decide(seat, this.#seatedTasks[seat] as number);
    }
    this.departures = Uint32Array.from({ length: SCRIPT_LENGTH }, anySeat);
    this.arrivals = Uint32Array.from({ length: SCRIPT_LENGTH }, anyTask);
  }

  /** For each seat, the position of its worker (or -1), its task, and its set of devices. Ask before the script starts. */
  get startingSeats(): Int32Array {
    this.#startingSeats ??= this.#readSeats();
    return this.#startingSeats;
  }

  contender(): Contender {
    return this.follower("taskfit", this.#decider(this.workload.tasks), this.#progress);
  }

  preparedContender(): Contender {
    const { tasks } = this.workload;
    const prepared = new Map([...new Set(tasks)].map((task) => [task, this.engine.prepare(task)]));
    const decide = this.#decider(tasks.map((task) => prepared.get(task) as Task));
    return this.follower("taskfit, prepared", decide, this.#progress);
  }

  follower(name: string, decide: Decide, progress: Progress = { step: 0, picks: [] }): Contender {
    const { departures, arrivals } = this;
    const { picks } = progress;
    const advance = (decisions: number): void => {
      const end = progress.step + decisions;
      for (let step = progress.step; step < end; step++) {
        const at = step % SCRIPT_LENGTH;
        const pick = decide(departures[at] as number, arrivals[at] as number);
        if (step < PICKS_KEPT) picks.push(pick);
      }
      progress.step = end;
    };
    return { name, advance, picks: () => picks };
  }

  #deciderByIds(ids: readonly string[]): Decide {
    const { engine } = this;
    const { tasks } = this.workload;
    return (seat, task) => {
      const id = ids[seat] as string;
      engine.release(id);
      return engine.place({ id, resources: tasks[task]?.resources })?.worker ?? null;
    };
  }

  #decider(tasks: readonly Task[]): Decide {
    if (this.#ids) return this.#deciderByIds(this.#ids);
    const { engine, leases } = this;
    return (seat, task) => {
      engine.release(leases[seat] as number);
      const placement = engine.place(tasks[task] as Task);
      leases[seat] = placement ? placement.lease : 0;
      return placement ? placement.worker : null;
    };
  }

  #readSeats(): Int32Array {
    const positions = new Map(this.workload.workers.map((worker, position) => [worker.id, position]));
    const seats = new Int32Array(this.seatCount * 3).fill(-1);
    for (const [seat, lease] of this.leases.entries()) {
      const placement = this.engine.placement(lease);
      if (!placement) continue;
      const [devices = []] = Object.values(placement.devices ?? {});
      seats[seat * 3] = positions.get(placement.worker) as number;
      seats[seat * 3 + 1] = this.#seatedTasks[seat] as number;
      seats[seat * 3 + 2] = devices.reduce((set, device) => set | (1 << device), 0);
    }
    return seats;
  }
}

/** The engine's own best-fit decisions, for a case that has no rival. */
export function deciding(workload: Workload): Contender {
  return new Churn(workload, "best-fit").contender();
}
