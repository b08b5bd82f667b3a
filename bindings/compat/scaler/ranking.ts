import { pastLimit } from "../../core/errors.js";
import type { Address } from "../../core/exports.js";
import { readLeaseAndSlot } from "../../engine/decode.js";
import { Engine, internalsOf } from "../../engine/engine.js";
import { MAX_LABELS } from "../../engine/limits.js";
import type { PreparedTask } from "../../engine/prepared-task.js";
import type { Task } from "../../engine/types.js";
import { Numbering } from "../common/numbering.js";

function labelsOf(numbers: readonly number[]): Record<string, true> {
  return Object.fromEntries(numbers.map((number) => [`c${number}`, true]));
}

/**
 * Workers in order of fewest tasks, then of longest wait, kept by the engine's index: with no resources to
 * weigh, that is the order of `least-loaded`. Capability names are labels. A worker goes by its slot in the core.
 */
export class Ranking {
  readonly #engine = new Engine({ policy: "least-loaded" });
  readonly #channel = internalsOf(this.#engine);
  readonly #names = new Numbering();
  /** By slot. */
  readonly #addresses: Address[] = [];
  readonly #plainTask = this.#engine.prepare({});
  /** For tasks that need one name, by its number. */
  readonly #simpleTasks: PreparedTask[] = [];

  /** Adds a worker at the back, and returns its slot. It is passed over while it holds `maxTasks`. */
  add(names: readonly string[], maxTasks: number): number {
    if (names.length > MAX_LABELS) throw pastLimit("capabilities", names.length, MAX_LABELS, "names");
    const { workerIds } = this.#channel;
    const slot = workerIds.nextSlot;
    const id = String(slot);
    this.#engine.addWorker({ id, labels: labelsOf(names.map((name) => this.#names.retain(name))), maxTasks });
    this.#addresses[slot] = workerIds.require(id, "id");
    return slot;
  }

  /** `names` are those that it was added with. */
  remove(slot: number, names: readonly string[]): void {
    this.#engine.removeWorker(String(slot));
    for (const name of names) this.#names.release(name);
  }

  /** The first worker that has room and all these names. */
  first(names: readonly string[]): number | undefined {
    const { calls, outbox } = this.#channel.core;
    return this.#send(names) && calls.candidates(1) > 0 ? outbox.read() : undefined;
  }

  /** Counts a task against that same worker. */
  loadFirst(names: readonly string[]): { lease: number; slot: number } | undefined {
    const { calls, outbox } = this.#channel.core;
    if (!this.#send(names)) return undefined;
    calls.place(0);
    return readLeaseAndSlot(outbox);
  }

  /** Counts tasks against a worker for good. */
  preload(slot: number, count: number): void {
    const id = String(slot);
    for (let i = 0; i < count; i++) this.#engine.adopt(this.#plainTask, id);
  }

  unload(lease: number): void {
    this.#engine.release(lease);
  }

  /** Puts a worker behind all others of its load. */
  sendToBack(slot: number): void {
    this.#channel.core.calls.sendToBack(this.#addresses[slot] as Address);
  }

  /** Starts a message with a task that needs these names. False means that no worker has one of them. */
  #send(names: readonly string[]): boolean {
    const task = this.#taskFor(names);
    if (task) this.#channel.send(task);
    return task !== undefined;
  }

  #taskFor(names: readonly string[]): Task | undefined {
    if (names.length === 0) return this.#plainTask;
    if (names.length === 1) return this.#simpleTask(this.#names.find(names[0] as string));
    const numbers = names.map((name) => this.#names.find(name));
    return numbers.every((number) => number !== undefined) ? { selector: labelsOf(numbers) } : undefined;
  }

  #simpleTask(number: number | undefined): Task | undefined {
    if (number === undefined) return undefined;
    this.#simpleTasks[number] ??= this.#engine.prepare({ selector: labelsOf([number]) });
    return this.#simpleTasks[number];
  }
}
