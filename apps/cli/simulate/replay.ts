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
  /** By task, in seconds. NaN for one that never started. */
  waits: Float64Array;
  /** Their means are each resource's use, then the running and waiting tasks. Their samples are stranded capacity. */
  intervals: Interval[];
  peaks: number[];
  /** From the first arrival to the last event. */
  length: number;
  /** The real seconds that the queue and the engine took. */
  decisionSeconds: number;
}

class Replay {
  readonly #trace: Trace;
  readonly #engine: Engine;
  readonly #queue: Queue;
  readonly #recorder: Recorder;
  /** The running tasks, by when they end. The queue knows a task by its index. */
  readonly #ends = new FlatQueue<Placement>();
  readonly #waits: Float64Array;
  readonly #levels: number[];
  readonly #peaks: number[];
  #arrived = 0;
  #started = 0;
  #running = 0;
  #now = 0;
  #milliseconds = 0;

  constructor(trace: Trace, policy: Policy) {
    const { workers, tasks, resources, length } = trace;
    const size = workers.specs.length;
    const names = resources.map(({ name }) => name);
    this.#trace = trace;
    this.#engine = poolOf(workers, policy);
    this.#queue = new Queue(this.#engine);
    this.#waits = new Float64Array(tasks.specs.length).fill(Number.NaN);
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
      waits: this.#waits,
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

  #nextEvent(): number {
    return Math.min(this.#nextArrival(), this.#ends.peekValue() ?? Infinity);
  }

  /** All that ends now is released, and all that arrives is submitted, before anything starts. */
  #step(): void {
    const { order, tasks } = this.#trace;
    const ended: Placement[] = [];
    while (this.#ends.peekValue() === this.#now) ended.push(this.#ends.pop() as Placement);
    for (const placement of ended) this.#count(placement, -1);
    const arriving: (TaskSpec & { id: string })[] = [];
    while (this.#nextArrival() === this.#now) {
      const index = order[this.#arrived++] as number;
      arriving.push({ id: String(index), ...tasks.specs[index] });
    }

    const before = performance.now();
    for (const { lease } of ended) this.#engine.release(lease);
    for (const task of arriving) this.#queue.submit(task);
    const { started } = this.#queue.dispatch();
    this.#milliseconds += performance.now() - before;

    for (const placement of started) this.#start(placement);
    this.#running += started.length - ended.length;
    this.#levels.splice(-2, 2, this.#running, this.#arrived - this.#started);
  }

  #start(placement: Placement): void {
    const index = Number(placement.task);
    const duration = this.#trace.tasks.durations[index] as number;
    this.#waits[index] = this.#now - (this.#trace.arrivals[index] as number);
    this.#started++;
    this.#count(placement, 1);
    if (duration < Infinity) this.#ends.push(placement, this.#now + duration);
  }

  /**
   * Adds or subtracts what a held task has. `engine.totals()` would not do here: the levels leave out workers that
   * have an unlimited amount, and one such worker makes a total infinite.
   */
  #count(placement: Placement, sign: 1 | -1): void {
    const { workersById, resources } = this.#trace;
    const held = this.#engine.task(placement.lease)?.resources;
    const worker = workersById.get(placement.worker) as WorkerSpec;
    for (const [index, { name }] of resources.entries()) {
      const amount = finiteAmount(worker, name) > 0 ? (getOwn(held, name) ?? 0) : 0;
      // Rounding must not leave an idle pool below 0.
      this.#levels[index] = Math.max(0, (this.#levels[index] as number) + sign * amount);
    }
  }

  #notePeaks(): void {
    for (const [index, peak] of this.#peaks.entries())
      this.#peaks[index] = Math.max(peak, this.#levels[index] as number);
  }
}

export function replay(trace: Trace, policy: Policy, onProgress: (share: number) => void): Replayed {
  return new Replay(trace, policy).run(onProgress);
}
