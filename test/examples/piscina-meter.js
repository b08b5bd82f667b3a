// What tasks really hold, in memory that all threads share. It knows nothing of the pool's own accounts.

export const RESOURCES = ["threads", "memory", "gpu0", "gpu1"];
export const MAX_TASKS = 100;

/** Each task has a row: the thread that it is in (0 if none), whether it ever began, and its amounts. */
const THREAD = 0;
const BEGAN = 1;
const AMOUNTS = 2;
const ROW = AMOUNTS + RESOURCES.length;
const PEAKS = MAX_TASKS * ROW;

export class Meter {
  constructor(buffer = new SharedArrayBuffer(4 * (PEAKS + RESOURCES.length))) {
    this.buffer = buffer;
    this.cells = new Int32Array(buffer);
  }

  enter(task, threadId, amounts) {
    this.cells.set(amounts, task * ROW + AMOUNTS);
    Atomics.store(this.cells, task * ROW + BEGAN, 1);
    Atomics.store(this.cells, task * ROW + THREAD, threadId);
    for (const resource of RESOURCES.keys()) this.#raisePeak(resource, this.#inUse(resource));
  }

  leave(task) {
    Atomics.store(this.cells, task * ROW + THREAD, 0);
  }

  /** A task that is stopped cannot leave, so it counts until its thread has exited. */
  threadExited(threadId) {
    for (let task = 0; task < MAX_TASKS; task++) Atomics.compareExchange(this.cells, task * ROW + THREAD, threadId, 0);
  }

  began(task) {
    return Atomics.load(this.cells, task * ROW + BEGAN) === 1;
  }

  peaks() {
    return Object.fromEntries(RESOURCES.map((name, resource) => [name, Atomics.load(this.cells, PEAKS + resource)]));
  }

  #tasksInside() {
    return [...Array(MAX_TASKS).keys()].filter((task) => Atomics.load(this.cells, task * ROW + THREAD) !== 0);
  }

  /** One scan could see a task that leaves and also its successor. Those in two scans were inside together. */
  #inUse(resource) {
    const earlier = this.#tasksInside();
    const together = this.#tasksInside().filter((task) => earlier.includes(task));
    return together.reduce((sum, task) => sum + this.cells[task * ROW + AMOUNTS + resource], 0);
  }

  #raisePeak(resource, amount) {
    let peak = 0;
    while (peak < amount) {
      const found = Atomics.compareExchange(this.cells, PEAKS + resource, peak, amount);
      peak = found === peak ? amount : found;
    }
  }
}
