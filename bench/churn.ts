// Steady churn on a pool whose tasks ask for 85% of it. One decision ends a random task and places a new one.
// A task that is refused leaves its seat empty, so a policy that refuses some holds less than that.

import { Engine, type Policy, type Task } from "taskfit";
import { totalOf } from "../apps/support/amounts.js";
import { Random } from "../apps/support/random.js";
import type { Picks } from "./figure.js";
import { repeating } from "./repeating.js";
import type { Workload } from "./workloads.js";

const FULLNESS = 0.85;
/** The script repeats after this many decisions. */
const SCRIPT_LENGTH = 2 ** 20;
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
  readonly #leases: Float64Array;
  readonly #seatedTasks: Uint32Array;
  #startingSeats: Int32Array | undefined;

  constructor(workload: Workload, policy: Policy) {
    this.workload = workload;
    this.policy = policy;
    this.seatCount = seatsToFill(workload);
    this.engine = new Engine({ policy });
    this.#leases = new Float64Array(this.seatCount);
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
    return this.follower("taskfit", this.#decider(this.workload.tasks));
  }

  preparedContender(): Contender {
    const prepared = new Map(this.workload.tasks.map((task) => [task, this.engine.prepare(task)]));
    return this.follower(
      "taskfit, prepared",
      this.#decider(this.workload.tasks.map((task) => prepared.get(task) as Task)),
    );
  }

  /** Each task has an id, by which it is released. */
  namedContender(): Contender {
    const { engine } = this;
    const { tasks } = this.workload;
    const ids = Array.from({ length: this.seatCount }, (_, seat) => `task-${seat}`);
    const handles: (number | string)[] = [...this.#leases];
    return this.follower("taskfit, with ids", (seat, task) => {
      const id = ids[seat] as string;
      engine.release(handles[seat] as number | string);
      handles[seat] = id;
      return engine.place({ id, resources: tasks[task]?.resources })?.worker ?? null;
    });
  }

  /** One of its decisions is a whole batch: it ends the oldest so many tasks, and places as many with `placeAll`. */
  batchContender(size: number): Contender {
    const { engine, arrivals, seatCount } = this;
    const { tasks } = this.workload;
    const leases = this.#leases;
    const picks: Picks = [];
    const batch: Task[] = [];
    let first = 0;
    const replaceBatch = (): void => {
      for (let row = 0; row < size; row++) {
        engine.release(leases[(first + row) % seatCount] as number);
        batch[row] = tasks[arrivals[(first + row) % SCRIPT_LENGTH] as number] as Task;
      }
      for (const placement of engine.placeAll(batch)) {
        leases[first++ % seatCount] = placement?.lease ?? 0;
        if (picks.length < PICKS_KEPT) picks.push(placement?.worker ?? null);
      }
    };
    return { name: "taskfit, placeAll", advance: repeating(replaceBatch), picks: () => picks };
  }

  follower(name: string, decide: Decide): Contender {
    const { departures, arrivals } = this;
    const picks: Picks = [];
    let step = 0;
    const advance = (decisions: number): void => {
      for (const end = step + decisions; step < end; step++) {
        const at = step % SCRIPT_LENGTH;
        const pick = decide(departures[at] as number, arrivals[at] as number);
        if (step < PICKS_KEPT) picks.push(pick);
      }
    };
    return { name, advance, picks: () => picks };
  }

  #decider(tasks: readonly Task[]): Decide {
    const engine = this.engine;
    const leases = this.#leases;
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
    for (const [seat, lease] of this.#leases.entries()) {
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
