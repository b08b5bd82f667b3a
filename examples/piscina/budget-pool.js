// A Piscina pool that keeps its tasks within a budget of threads, memory and GPUs. Copy it into your project.

import { Piscina } from "piscina";
import { AsyncQueue, Engine } from "taskfit";

export class BudgetPool {
  /** For its events and figures. Run and close only through this class. */
  piscina;
  #engine = new Engine();
  #queue = new AsyncQueue(this.#engine);
  /** The runs that have not settled. */
  #runs = new Set();
  /** A promise for each thread that Piscina has told to stop, until it has. */
  #exits = new Set();
  #closed;

  /** `budget` has `threads`, and any other resources. The other options are Piscina's. */
  constructor({ budget, ...options }) {
    if (!Number.isInteger(budget?.threads)) throw new TypeError("budget.threads: expected a whole number");
    this.#engine.addWorker({ id: "pool", resources: budget });
    // Stopping a task stops its thread, so no two tasks may share one.
    this.piscina = new Piscina({ ...options, maxThreads: budget.threads, concurrentTasksPerWorker: 1 });
    this.piscina.on("workerDestroy", ({ id }) => this.#watchExit(id));
    // If the worker's file does not load, Piscina starts no more threads, and would keep its tasks for ever.
    this.piscina.on("error", (error) => this.piscina.threads.length === 0 && this.#abort(this.#runs, error));
  }

  /** Waits for room, and calls the worker with `{ data, gpus }`. The other options are those of Piscina's `run`. */
  async run(data, { needs = {}, priority, signal, ...options } = {}) {
    if (this.#closed) throw new Error("The pool is closed");
    const task = { resources: { ...needs, threads: needs.threads ?? 1 }, priority };
    const { verdict, message } = this.#engine.explain(task);
    if (verdict === "infeasible") throw new RangeError(`The task can never fit: ${message}`);
    signal?.throwIfAborted();

    const run = { controller: new AbortController(), isWaiting: true };
    // `AbortSignal.any` would let a timeout's signal be collected before it fires.
    const abort = () => run.controller.abort(signal.reason);
    signal?.addEventListener("abort", abort);
    run.result = this.#runWhenRoom(run, task, data, { ...options, signal: run.controller.signal });
    this.#runs.add(run);
    return run.result.finally(() => {
      this.#runs.delete(run);
      signal?.removeEventListener("abort", abort);
    });
  }

  /** Refuses new tasks, and finishes the rest. With `force`, it rejects those that still wait for room. */
  close({ force = false } = {}) {
    this.#closed ??= this.#closeWhenIdle();
    if (force) this.#abort([...this.#runs].filter((run) => run.isWaiting));
    return this.#closed;
  }

  /** Rejects every task, whether it waits or runs. */
  destroy() {
    const closed = this.close();
    this.#abort(this.#runs);
    return closed;
  }

  async #runWhenRoom(run, task, data, options) {
    const { signal } = options;
    const grant = await this.#queue.acquire(task, { signal });
    run.isWaiting = false;
    try {
      return await this.piscina.run({ data, gpus: grant.devices?.GPU ?? [] }, options);
    } catch (error) {
      const reason = signal.aborted ? signal.reason : error;
      // Piscina rejects while the thread still has its memory and its GPU. It does not say which thread that is.
      await Promise.all(this.#exits);
      throw reason;
    } finally {
      grant.release();
    }
  }

  #watchExit(threadId) {
    // Node gives this id to a thread that has already gone.
    if (threadId === -1) return;
    const thread = this.piscina.threads.find((each) => each.threadId === threadId);
    const exit = new Promise((resolve) => thread.once("exit", resolve));
    this.#exits.add(exit);
    exit.then(() => this.#exits.delete(exit));
  }

  #abort(runs, reason = new Error("The pool is closed")) {
    for (const { controller } of runs) controller.abort(reason);
  }

  async #closeWhenIdle() {
    await Promise.allSettled([...this.#runs].map((run) => run.result));
    // Piscina would start new threads on seeing one exit after it has closed.
    while (this.#exits.size > 0) await Promise.all(this.#exits);
    await this.piscina.close();
  }
}
