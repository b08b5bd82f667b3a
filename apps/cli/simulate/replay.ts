// One trace through one policy's queue, in simulated time.

import FlatQueue from "flatqueue";
import { type Engine, type Placement, type Policy, Queue, type TaskSpec, type WorkerSpec } from "taskfit";
import { poolOf } from "../../analysis/pool.js";
import { getOwn } from "../../support/objects.js";
import { type Interval, Recorder } from "./recorder.js";
import { finiteAmount } from "./resources.js";
import { StrandedMeter } from "./stranded.js";
import type { Trace } from "./trace.js";

/** Each interval reads every worker once, so a large pool gets fewer. */
const MAX_INTERVALS = 120;
const MIN_INTERVALS = 12;
const MAX_WORKERS_SAMPLED = 400_000;

export interface Replayed {
  /** As the last event left it. */
  engine: Engine;
  /** By task, the seconds that it spent in the queue. NaN for one that is still there at the end. */
  waits: Float64Array;
  /** By task, when it last started, or NaN as above. An evicted task starts over. */
  starts: Float64Array;
  evicted: number;
  /** Their means are each resource's use, then the running and waiting tasks. Their samples are stranded capacity. */
  intervals: Interval[];
  peaks: number[];
  /** From the first arrival to the last event. */
  length: number;
  /** The real seconds that the queue and the engine took. */
  decisionSeconds: number;
}

/** A task, or one member of a gang, while it runs. */
interface Run {
  index: number;
  lease: number;
  /** A gang is counted once, by its first member. */
  isFirst: boolean;
  /** Its part in each resource's level. */
  amounts: number[];
}

/** The queue knows a task by its index, and a gang's later members as "7/1", "7/2" and so on. */
function idOf(index: number, member: number): string {
  return member === 0 ? String(index) : `${index}/${member}`;
}

class Replay {
  readonly #trace: Trace;
  readonly #engine: Engine;
  readonly #queue: Queue;
  readonly #recorder: Recorder;
  /** By lease. */
  readonly #runs = new Map<number, Run>();
  /** By when they end. An evicted run stays here until its time, but is no longer in `#runs`. */
  readonly #ends = new FlatQueue<Run>();
  readonly #waits: Float64Array;
  readonly #starts: Float64Array;
  /** By task, when it last joined the queue. */
  readonly #queuedAt: Float64Array;
  readonly #levels: number[];
  readonly #peaks: number[];
  #arrived = 0;
  #started = 0;
  #evicted = 0;
  #running = 0;
  #now = 0;
  #milliseconds = 0;

  constructor(trace: Trace, policy: Policy) {
    const { workers, tasks, resources, length } = trace;
    const size = workers.specs.length;
    const names = resources.map(({ name }) => name);
    this.#trace = trace;
    this.#engine = poolOf(workers, policy);
    this.#queue = new Queue(this.#engine, { ...trace.rules, clock: () => this.#now });
    this.#waits = new Float64Array(tasks.specs.length);
    this.#starts = new Float64Array(tasks.specs.length).fill(Number.NaN);
    this.#queuedAt = Float64Array.from(trace.arrivals);
    this.#levels = [...names.map(() => 0), 0, 0];
    this.#peaks = names.map(() => 0);
    const meter = new StrandedMeter(this.#engine, size, tasks.specs, names);
    const intervals = Math.max(MIN_INTERVALS, Math.min(MAX_INTERVALS, Math.floor(MAX_WORKERS_SAMPLED / size)));
    this.#recorder = new Recorder(this.#levels, () => meter.read(), length, intervals);
  }

  run(onProgress: (share: number) => void): Replayed {
    for (let time = this.#nextEvent(); time < Infinity; time = this.#nextEvent()) {
      if (time > this.#now) this.#notePeaks();
      this.#recorder.advanceTo(time);
      this.#now = time;
      this.#step();
      onProgress((this.#arrived + this.#started) / (2 * this.#waits.length));
    }
    this.#notePeaks();
    const intervals = this.#recorder.finish();
    const decisionSeconds = this.#milliseconds / 1000;
    return {
      engine: this.#engine,
      waits: this.#waits.map((wait, index) => (Number.isNaN(this.#starts[index]) ? Number.NaN : wait)),
      starts: this.#starts,
      evicted: this.#evicted,
      intervals,
      peaks: this.#peaks,
      length: this.#now,
      decisionSeconds,
    };
  }

  #nextArrival(): number {
    const index = this.#trace.order[this.#arrived];
    return index === undefined ? Infinity : (this.#trace.arrivals[index] as number);
  }

  #nextEnd(): number {
    while (this.#ends.length > 0 && !this.#runs.has((this.#ends.peek() as Run).lease)) this.#ends.pop();
    return this.#ends.peekValue() ?? Infinity;
  }

  #nextEvent(): number {
    return Math.min(this.#nextArrival(), this.#nextEnd());
  }

  /** All that ends now is released, and all that arrives is submitted, before anything starts. */
  #step(): void {
    const ended: Run[] = [];
    while (this.#nextEnd() === this.#now) ended.push(this.#ends.pop() as Run);
    for (const run of ended) this.#stop(run);
    const arriving: number[] = [];
    while (this.#nextArrival() === this.#now) arriving.push(this.#trace.order[this.#arrived++] as number);

    const before = performance.now();
    for (const { lease } of ended) this.#engine.release(lease);
    for (const index of arriving) this.#submit(index);
    const { started, evicted } = this.#queue.dispatch();
    this.#milliseconds += performance.now() - before;

    for (const { lease } of evicted) this.#evict(lease);
    for (const placement of started) this.#start(placement);
    this.#levels.splice(-2, 2, this.#running, this.#arrived - this.#started);
  }

  #submit(index: number): void {
    const { specs, gangs, estimates } = this.#trace.tasks;
    // A real queue knows only what was expected of a task, and never how long it will turn out to run.
    const estimate = estimates[index] as number;
    const withId = (spec: TaskSpec, member: number): TaskSpec & { id: string } => ({
      id: idOf(index, member),
      ...spec,
      duration: Number.isFinite(estimate) ? estimate : undefined,
    });
    const gang = gangs.get(index);
    if (gang) this.#queue.submitGroup(gang.members.map(withId), gang.strategy);
    else this.#queue.submit(withId(specs[index] as TaskSpec, 0));
  }

  #start({ task = "", lease, worker }: Placement): void {
    const held = this.#engine.task(lease)?.resources;
    // The same dispatch has evicted it again.
    if (!held) return;
    const index = Number.parseInt(task, 10);
    const run = { index, lease, isFirst: task === idOf(index, 0), amounts: this.#amountsOf(held, worker) };
    const duration = this.#trace.tasks.durations[index] as number;
    this.#runs.set(lease, run);
    this.#count(run, 1);
    if (duration < Infinity) this.#ends.push(run, this.#now + duration);
    if (!run.isFirst) return;
    this.#started++;
    this.#starts[index] = this.#now;
    (this.#waits[index] as number) += this.#now - (this.#queuedAt[index] as number);
  }

  #stop(run: Run): void {
    this.#runs.delete(run.lease);
    this.#count(run, -1);
  }

  /** The queue has released it, and has put it back among the waiting. */
  #evict(lease: number): void {
    const run = this.#runs.get(lease);
    if (run) this.#stop(run);
    if (!run?.isFirst) return;
    this.#evicted++;
    this.#started--;
    this.#starts[run.index] = Number.NaN;
    this.#queuedAt[run.index] = this.#now;
  }

  /**
   * `engine.totals()` would not do for the levels: they leave out workers that have an unlimited amount, and one such
   * worker makes a total infinite.
   */
  #amountsOf(held: Record<string, number>, id: string): number[] {
    const worker = this.#trace.workersById.get(id) as WorkerSpec;
    return this.#trace.resources.map(({ name }) => (finiteAmount(worker, name) > 0 ? (getOwn(held, name) ?? 0) : 0));
  }

  #count({ amounts, isFirst }: Run, sign: 1 | -1): void {
    if (isFirst) this.#running += sign;
    // Rounding must not leave an idle pool below 0.
    for (const [index, amount] of amounts.entries())
      this.#levels[index] = Math.max(0, (this.#levels[index] as number) + sign * amount);
  }

  #notePeaks(): void {
    for (const [index, peak] of this.#peaks.entries())
      this.#peaks[index] = Math.max(peak, this.#levels[index] as number);
  }
}

export function replay(trace: Trace, policy: Policy, onProgress: (share: number) => void): Replayed {
  return new Replay(trace, policy).run(onProgress);
}
