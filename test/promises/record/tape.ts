// Writes down calls and their answers, and draws the arguments of the next call from what the pool now holds.

import type { Engine, Placement, TaskSpec } from "taskfit";
import { type Library, Player } from "../player.js";
import { decode, encode, type Step, type Transcript } from "../transcript.js";
import { Dice } from "./dice.js";
import { taskShape, workerFields } from "./specs.js";

export type Action = (tape: Tape) => unknown;
/** Actions, each with how often it is taken. */
export type Mix = readonly (readonly [weight: number, action: Action])[];
export type Run = [title: string, record: (tape: Tape) => void | Promise<void>];

const SHAPES = 24;

export class Tape {
  readonly dice: Dice;
  /** Tasks repeat, as real ones do, which also keeps the files small. */
  readonly shapes: TaskSpec[];
  readonly prepared: unknown[] = [];
  readonly #library: Library;
  #player: Player;
  readonly #steps: Step[] = [];
  #names = 0;
  #time = 0;

  constructor(library: Library, seed: number) {
    this.dice = new Dice(seed);
    this.shapes = Array.from({ length: SHAPES }, () => taskShape(this.dice));
    this.#library = library;
    this.#player = new Player(library);
  }

  /** For looking only: what is done to it is not written down. */
  get engine(): Engine {
    return this.#player.engine;
  }

  call<T>(name: string, ...args: unknown[]): T {
    const written = decode<unknown[]>(encode(args.filter((argument) => argument !== undefined)));
    const answer = this.#player.perform(name, written);
    this.#steps.push([name, written, answer]);
    return answer as T;
  }

  /** Lets an AsyncQueue dispatch. */
  async settle(): Promise<void> {
    this.#steps.push(["settle", [], await this.#player.perform("settle", [])]);
  }

  play(mix: Mix, times: number): void {
    for (let count = 0; count < times; count++) this.dice.weighted(mix)(this);
  }

  /** Forgets the calls so far, and goes on from a snapshot. */
  startFrom(snapshot: string, restore: "restore" | "restoreQueue" = "restore"): void {
    this.#steps.length = 0;
    this.prepared.length = 0;
    this.#player = new Player(this.#library);
    this.call(restore, snapshot);
  }

  copyOfEngine(): Engine {
    return this.#library.Engine.restore(this.engine.snapshot());
  }

  snapshot(): string {
    return Buffer.from(this.engine.snapshot()).toString("base64");
  }

  queueSnapshot(): string {
    return this.#player.saveQueue();
  }

  passTime(): void {
    this.#time += this.dice.below(20);
    this.call("setTime", this.#time);
  }

  finish(title: string): Transcript {
    return { title, steps: [...this.#steps] };
  }

  newName(prefix: string): string {
    return `${prefix}${this.#names++}`;
  }

  newWorker(): object {
    return { id: this.newName("w"), ...workerFields(this.dice) };
  }

  someWorker(): string {
    const workers = this.engine.workers();
    return workers.length === 0 || this.dice.chance(0.02) ? "gone" : this.dice.pick(workers).id;
  }

  someTask(): TaskSpec {
    const id = this.dice.chance(0.3) ? this.newName("t") : undefined;
    const worker = this.dice.chance(0.05) ? this.someWorker() : undefined;
    return { ...this.dice.pick(this.shapes), id, worker };
  }

  /** A lease or an id, which is nearly always held. */
  someHandle(among: Placement[] = this.engine.placements()): number | string {
    if (among.length === 0 || this.dice.chance(0.05)) return this.dice.pick([1e6, "nobody"]);
    const { lease, task } = this.dice.pick(among);
    return task !== undefined && this.dice.chance(0.5) ? task : lease;
  }
}
